random_programs = executable(
  'random-programs',
  'builder.cpp',
  'edits.cpp',
  'edits_of_kernels.cpp',
  'evaluate.cpp',
  'kernel_draft.cpp',
  'kernel_pool.cpp',
  'main.cpp',
  'make_collective.cpp',
  'make_exception.cpp',
  'make_kernel.cpp',
  'make_local.cpp',
  'make_object.cpp',
  'make_operation.cpp',
  'make_program.cpp',
  'make_reduction.cpp',
  'plan.cpp',
  'print_kernel.cpp',
  'print_program.cpp',
  'reference.cpp',
  'reference_collectives.cpp',
  'reference_kernels.cpp',
  'reference_streams.cpp',
  'reference_variables.cpp',
  'reference_views.cpp',
  'shrink.cpp',
  'trial.cpp',
  'values.cpp',
  cpp_args: [
    '-DRUN_SCRIPT="@0@"'.format(meson.current_source_dir() / 'run.sh'),
    '-DBUILD_FOLDER="@0@"'.format(meson.project_build_root()),
    '-DCOMPILER="@0@"'.format(cpp.cmd_array()[-1]),
  ],
  # For clang-tidy, which checks harness.h with these flags.
  include_directories: runtime_include,
  dependencies: [fmt, threads],
  override_options: joined + lightly_optimised,
)

if opencl.found() and mpi.found() and cuda_emulator.found()
  random_needs = [freshet, cuda_emulator_library] + runtime_libraries + mpi_libraries
  alias_target('random', random_programs, random_needs)
  test('random', random_programs, args: ['--quick', '--jobs', '1'], depends: random_needs, timeout: 900)
  # Fifteen batches, so that each way of translating has its turn on each device.
  test(
    'random-many',
    random_programs,
    args: ['300', '2', '--batch', '20', '--jobs', '1'],
    depends: random_needs,
    suite: 'all',
    timeout: 3600,
  )
endif
