test(
  'kernels',
  executable('kernels-test', 'clean.cpp', 'diagnostics.cpp', 'lockstep.cpp', 'output.cpp', 'parameters.cpp', 'recovery.cpp', 'splitting.cpp', dependencies: [translator, doctest_main], override_options: test_options),
  timeout: 120,
)
