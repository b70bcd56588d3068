test(
  'kernels',
  executable('kernels-test', 'clean.cpp', 'diagnostics.cpp', 'forecast.cpp', 'lanes.cpp', 'output.cpp', 'parameters.cpp', 'recovery.cpp', 'splitting.cpp', dependencies: [translator, doctest_main], override_options: test_options),
  timeout: 120,
)
test(
  'library',
  executable('library-test', 'library.cpp', dependencies: [translator, doctest_main], override_options: test_options),
  env: {'INCLUDE': meson.project_source_root() / 'runtime/include', 'FRESH': meson.current_build_dir()},
)
