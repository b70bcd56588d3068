has_emulator = is_variable('cuda_emulator') and cuda_emulator.found()
host_headers = configure_file(input: 'host_headers.h', output: 'host_headers.h', copy: true)
precompiled = custom_target(
  input: host_headers,
  output: 'host_headers.h.gch',
  depfile: 'host_headers.d',
  command: [
    cpp.cmd_array()[-1],
    ['-std=c++17', '-I', meson.project_source_root() / 'runtime/include'],
    ['-MD', '-MF', '@DEPFILE@', '-x', 'c++-header', '@INPUT@', '-o', '@OUTPUT@'],
  ],
)
program_settings = {
  'env': {
    'FRESHET': freshet.full_path(),
    'CXX': cpp.cmd_array()[-1],
    'BACK_ENDS': ','.join(['cpu'] + (opencl.found() ? ['opencl'] : []) + (cudart.found() ? ['cuda'] : [])),
    'RUNTIME': fs.parent(runtime_core.full_path()),
    'RUNTIME_INCLUDE': meson.project_source_root() / 'runtime/include',
    'HOST_HEADERS': meson.current_build_dir() / 'host_headers.h',
    'EMULATOR': has_emulator ? cuda_emulator_library.full_path() : '',
    'EMULATOR_INCLUDE': meson.project_source_root() / 'tests/cuda_emulator/include',
    'NVCC': nvcc.found() ? nvcc.full_path() : '',
    'MPI_LIBS': ' '.join(mpi_libs),
    'CUDA_LIBDIR': cuda_libdir,
  },
  'depends': [precompiled, freshet] + runtime_libraries + mpi_libraries + (has_emulator ? [cuda_emulator_library, hip_emulator_library] : []),
  'timeout': 600,
}
check = find_program('check.sh')
programs = run_command(list_programs, meson.current_source_dir(), meson.project_source_root() / 'examples', check: true)

more_checks = {
  'app_black_scholes': ['split'], # the only one that is over the usual limit
  'app_conjugate_gradient': ['unfused'],
  'app_life': ['mpi'],
  'app_matmul': ['vendors'],
  'app_raycast': ['vendors', 'checked'],
  'collective_filter_sort': ['mpi'],
  'items_of_threads': ['hip'],
  'lang_partial_reductions': ['mpi'],
  'particle_grid': ['hip'],
}

foreach program : programs.stdout().strip().split('\n')
  name = fs.stem(program)
  text = fs.read(program)
  test(name + '-gpu', check, args: ['gpu', program], suite: 'gpu', kwargs: program_settings)

  # The suite `all` holds the checks that only `./dev test --all` runs.
  usual = ['sample'] + more_checks.get(name, [])
  foreach each : ['sample', 'fused', 'unfused', 'checked', 'mpi', 'split', 'vendors', 'portable', 'hip', 'oclgrind']
    if each == 'oclgrind' and text.contains('// not for oclgrind: ')
      continue
    endif
    if each in ['unfused', 'checked', 'split', 'mpi'] and text.contains('// counts its sweeps')
      continue
    endif
    is_usual = usual.contains(each) or text.contains('// always check: ' + each)
    test(name + '-' + each, check, args: [each, program], suite: is_usual ? 'programs' : 'all', kwargs: program_settings)
  endforeach
endforeach
