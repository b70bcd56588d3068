# The host interfaces of BrookGPU and Brook+.
interfaces_environment = cli_environment + {
  'BRCC': brcc.full_path(),
  'BRCC_PLUS': brcc_plus.full_path(),
  'CXX': cpp.cmd_array()[-1],
  'INCLUDE': meson.project_source_root() / 'runtime/include',
  'NVCC': nvcc.found() ? nvcc.full_path() : '',
}
foreach name : ['brcc_flags', 'cuda', 'fused_errors', 'graphics', 'includes', 'makefiles', 'native_mixed', 'one_file', 'routines']
  test(
    name,
    find_program(name + '.sh'),
    env: interfaces_environment,
    depends: [freshet, brcc, brcc_plus, brook_libraries],
    suite: 'interfaces',
    timeout: 300,
  )
endforeach

test(
  'scatter_op',
  find_program('../faults/run.sh'),
  args: meson.current_source_dir() / 'scatter_op.br',
  env: cli_environment,
  depends: freshet,
  suite: 'interfaces',
)

# The makefiles build these too. Here the linter learns how.
foreach name, command : {'brookgpu': [brcc, 'signals.brh', 'signals.hpp'], 'brook_plus': [brcc_plus, 'ramp.br', 'ramp.h']}
  folder = meson.project_source_root() / 'examples' / name
  header = custom_target(input: folder / command[1], output: command[2], command: [command[0], '-o', '@OUTDIR@/@BASENAME@', '@INPUT@'])
  static_library(name + '-example', folder / 'main.cpp', header, dependencies: runtime, build_by_default: false)
endforeach

if not doctest.found()
  subdir_done()
endif

brookgpu_sources = files('brookgpu/by_value.cpp', 'brookgpu/test.cpp')
foreach input, output : {'shared.brh': 'shared.hpp', 'kernels.br': 'kernels.cpp', 'user.br': 'user.cpp'}
  brookgpu_sources += custom_target(
    input: 'brookgpu' / input,
    output: output,
    depend_files: 'brookgpu/shared.brh',
    command: [brcc, '-o', '@OUTDIR@/@BASENAME@', '@INPUT@'],
  )
endforeach

brook_plus_sources = files('brook_plus/test.cpp') + [custom_target(
  input: 'brook_plus/objects.br',
  output: ['objects.h', 'objects.br.h', 'objects.br.cpp', 'objects.br.cpu.cpp'],
  command: [freshet, '@INPUT@', '--api', 'brook+', '-t', opencl.found() ? 'opencl' : 'cpu', '-o', '@OUTDIR@'],
)]

foreach name, sources : {'brookgpu': brookgpu_sources, 'brook-plus': brook_plus_sources}
  program = executable(name + '-test', sources, dependencies: [runtime, doctest_main], override_options: 'optimization=0')
  foreach device : ['cpu'] + (opencl.found() ? ['opencl'] : [])
    test(name + '-' + device, program, env: {'FRESHET_DEVICE': device}, suite: 'interfaces', timeout: 120)
  endforeach
endforeach
