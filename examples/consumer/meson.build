project('smooth', 'cpp', default_options: ['cpp_std=c++17', 'optimization=3'])

freshet = dependency('freshet')

generated = custom_target(
  input: 'smooth.br',
  output: ['smooth.br.h', 'smooth.br.cpp', 'smooth.br.cpu.cpp', 'smooth.br.cl'],
  depfile: 'smooth.br.d',
  command: [
    find_program('freshet'), '@INPUT@', '-o', '@OUTDIR@', '--depfile', '@DEPFILE@', '--line-directives',
  ],
)

executable(
  'smooth',
  ['main.cpp', generated],
  cpp_args: ['-fno-math-errno', '-fno-trapping-math'],
  dependencies: [freshet, dependency('openmp')],
)
