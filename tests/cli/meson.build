cli_back_ends = ['cpu'] + (opencl.found() ? ['opencl'] : []) + (cudart.found() ? ['cuda'] : [])
cli_environment = {
  'FRESHET': freshet.full_path(),
  'FRESHET_BACK_ENDS': ','.join(cli_back_ends),
  'FRESHET_BUILD_DIR': meson.project_build_root(),
  'FRESHET_SOURCE_DIR': meson.project_source_root(),
  'FRESHET_VERSION': meson.project_version(),
  'MESON': find_program('meson').full_path(),
}

foreach name : [
  'build_cuda',
  'build_failures',
  'build_flags',
  'build_interrupted',
  'build_keeps_inputs',
  'build_mixed',
  'cache_concurrent',
  'cache_edit_while_building',
  'cache_keys',
  'cache_upkeep',
  'devices',
  'flags',
  'gpu_schedule',
  'install',
  'limit',
  'odd_paths',
  'opencl_cache',
  'run_cores',
  'run_devices',
  'run_streams',
  'translate_options',
  'translate_outputs',
  'translate_refusals',
  'translate_unchanged',
  'tune',
  'tuning_file',
  'usage',
  'warnings',
]
  test(name, find_program(name + '.sh'), env: cli_environment, depends: freshet, suite: 'cli', timeout: 300)
endforeach
