# Freshet in other projects' builds. The suite `all` has those that build it again, or are slow.
builds_settings = {'env': cli_environment, 'depends': [freshet, brcc, brcc_plus], 'timeout': 1800}
foreach name : [
  'c_interface',
  'check',
  'cmake',
  'cuda_compilers',
  'depfile',
  'failed_writes',
  'instruction_sets',
  'line_directives',
  'make',
  'manifest',
  'meson',
  'package',
  'stable_output',
]
  test(name, find_program(name + '.sh'), suite: 'builds', kwargs: builds_settings)
endforeach

if is_variable('random_programs') and cuda_emulator.found()
  test('gpu_kit', find_program('gpu_kit.sh'), suite: 'builds', kwargs: builds_settings + {'depends': [freshet, random_programs]})
endif

foreach kind : ['cpu', 'arm', 'windows', 'opencl', 'cuda', 'hip', 'mpi']
  suite = kind in ['cpu', 'arm', 'windows'] ? 'builds' : 'all'
  test('exported-' + kind, find_program('exported_runtime.sh'), args: kind, suite: suite, kwargs: builds_settings)
endforeach
test('subproject-runtime', find_program('subproject.sh'), args: 'runtime', suite: 'builds', kwargs: builds_settings)
foreach name : ['from_clone', 'subproject']
  test(name, find_program(name + '.sh'), suite: 'all', kwargs: builds_settings)
endforeach

# For the linter.
if cudart.found()
  static_library('nvrtc-client', 'nvrtc.cpp', dependencies: cudart, build_by_default: false)
endif
consumer = meson.project_source_root() / 'examples/consumer'
consumer_header = custom_target(input: consumer / 'smooth.br', output: 'smooth.br.h', command: [freshet, '@INPUT@', '-t', 'cpu', '-o', '@OUTDIR@'])
static_library('consumer-example', consumer / 'main.cpp', consumer_header, dependencies: runtime, build_by_default: false)
