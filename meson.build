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

# Most of a file's compiling time goes on the standard library's headers, so a target that has
# these options compiles its files several at a time. Their private names must then differ.
joined = ['unity=on', 'unity_size=16']
# For the translator and the tests. It takes a quarter off the build, and adds 4% to a translation.
lightly_optimised = get_option('optimization') == '2' ? ['optimization=1'] : []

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
