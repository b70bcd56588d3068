if not opencl.found() or not cuda_emulator.found()
  subdir_done()
endif

interop_sources = custom_target(
  input: 'kernels.br',
  output: ['kernels.br.h', 'kernels.br.cpp', 'kernels.br.cpu.cpp', 'kernels.br.cu'],
  command: [freshet, '@INPUT@', '-t', 'opencl,cuda', '-o', '@OUTDIR@'],
)
interop_emulated = custom_target(input: interop_sources[3], output: 'kernels.br.cu.cpp', command: ['cp', '@INPUT@', '@OUTPUT@'])
interop_test = executable(
  'interop-test',
  ['device_test.cpp', 'host_test.cpp', interop_sources[0], interop_sources[1], interop_sources[2], interop_emulated],
  cpp_args: '-Wno-unknown-pragmas',
  dependencies: [cuda_emulator, runtime, opencl, doctest_main],
  override_options: 'optimization=0',
)
foreach device, others : {'cpu': 'opencl,cuda', 'opencl': 'cpu,cuda', 'cuda': 'cpu,opencl'}
  test(
    'interop-' + device,
    interop_test,
    args: '--test-suite-exclude=' + others,
    env: {'FRESHET_DEVICE': device, 'FRESHET_OPENCL_CACHE': 'off'},
    timeout: 120,
  )
endforeach
