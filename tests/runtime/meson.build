runtime_test_sources = ['cpu_kernels.cpp', 'opencl_kernels.cpp', 'program.cpp']
runtime_test_flags = opencl.found() ? ['-DWITH_OPENCL'] : []
if cuda_emulator.found()
  runtime_test_sources += 'cuda_kernels.cpp'
  runtime_test_flags += '-DWITH_CUDA'
endif

runtime_test_settings = {
  'cpp_args': runtime_test_flags,
  'override_options': runtime_options + 'optimization=0',
}
runtime_test_kernels = static_library(
  'runtime-test-kernels',
  runtime_test_sources,
  include_directories: runtime_include,
  dependencies: cuda_emulator.partial_dependency(includes: true),
  kwargs: runtime_test_settings,
)
runtime_probe = executable(
  'runtime-probe',
  'probe.cpp',
  include_directories: runtime_private,
  link_with: runtime_test_kernels,
  dependencies: [cuda_emulator, runtime],
  kwargs: runtime_test_settings,
)
runtime_test = executable(
  'runtime-test',
  [
    'device_test.cpp',
    'error_test.cpp',
    'map_test.cpp',
    'reduction_test.cpp',
    'stream_test.cpp',
    'support.cpp',
  ],
  link_with: runtime_test_kernels,
  dependencies: [cuda_emulator, runtime, doctest_main],
  kwargs: runtime_test_settings,
)

# Every test runs on every device, except for the suites named after another back end.
foreach name, run : {
  'cpu': {'device': 'cpu', 'schedule': '', 'exclude': 'opencl,cuda'},
  'opencl-cpu-schedule': {'device': 'opencl', 'schedule': 'cpu', 'exclude': 'cuda'},
  'opencl-gpu-schedule': {'device': 'opencl', 'schedule': 'gpu', 'exclude': 'cuda'},
  'cuda-emulated': {'device': 'cuda', 'schedule': '', 'exclude': 'opencl'},
}
  test(
    'runtime-' + name,
    runtime_test,
    args: '--test-suite-exclude=' + run['exclude'],
    env: {
      'FRESHET_DEVICE': run['device'],
      'FRESHET_OPENCL_SCHEDULE': run['schedule'],
      'PROBE': runtime_probe.full_path(),
    },
    depends: runtime_probe,
    timeout: 300,
  )
endforeach

instruction_sets = {
  'cpu-kernel': [],
  'cpu-kernel-portable': ['-DFRESHET_PORTABLE'],
  'cpu-kernel-native': ['-march=native'],
}
if cpp.get_define('__AVX2__', args: '-march=native') != ''
  instruction_sets += {'cpu-kernel-avx2': ['-mavx2', '-mfma']}
endif
foreach name, flags : instruction_sets
  test(
    'runtime-' + name,
    executable(
      name + '-test',
      ['cpu_kernel_test.cpp', 'lanes_test.cpp'],
      cpp_args: [flags, '-DFRESHET_ONE_INSTRUCTION_SET'],
      include_directories: runtime_include,
      dependencies: [doctest_main, openmp],
      override_options: runtime_options + 'optimization=0',
    ),
  )
endforeach
