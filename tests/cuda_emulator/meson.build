boost_context = dependency('boost', modules: ['context'], required: get_option('tests'))
if not boost_context.found()
  cuda_emulator_library = []
  cuda_emulator = boost_context
  subdir_done()
endif

cuda_emulator_include = include_directories('include')

cuda_emulator_library = static_library(
  'freshet-cuda-emulated',
  ['api.cpp', 'block_order.cpp', 'device_memory.cpp', 'grid.cpp', cuda_backend_source],
  include_directories: [cuda_emulator_include, runtime_include, runtime_private],
  dependencies: [boost_context, threads],
  override_options: runtime_options,
)

hip_emulator_library = static_library(
  'freshet-hip-emulated',
  cuda_backend_source,
  cpp_args: '-DFRESHET_HIP',
  include_directories: [cuda_emulator_include, runtime_include, runtime_private],
  override_options: runtime_options,
)

# Linked whole, so that it stands in for the real CUDA back end when `runtime` has one.
cuda_emulator = declare_dependency(
  include_directories: [cuda_emulator_include, runtime_include],
  link_whole: cuda_emulator_library,
  link_with: runtime_core,
  dependencies: [boost_context, openmp, threads],
)

test(
  'cuda-emulator',
  executable(
    'cuda-emulator-test',
    ['grid_test.cpp', 'host_test.cpp', 'kernel_test.cpp'],
    dependencies: [cuda_emulator, doctest_main],
    override_options: runtime_options + test_options,
  ),
)
