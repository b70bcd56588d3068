project(
  'freshet',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['cpp_std=c++20', 'warning_level=2', 'optimization=2', 'debug=false'],
)

cpp = meson.get_compiler('cpp')
fs = import('fs')

subdir('runtime')
if get_option('translator')
  subdir('grammar')
  subdir('translator')
endif
subdir('packaging')
if not meson.is_subproject()
  subdir('benchmarks')
  subdir('tests')
endif
