# What other builds find Freshet by. Paths are relative, so that the installation can be moved.
if meson.is_subproject()
  meson.override_dependency('freshet', runtime)
  if get_option('translator')
    meson.override_find_program('freshet', freshet)
  endif
endif
if host_machine.system() != 'linux'
  subdir_done()
endif

prefix = get_option('prefix')
openmp_flag = openmp.found() ? '-fopenmp' : ''
settings = {
  'version': meson.project_version(),
  'openmp': openmp_flag,
  'cuda_libdir': cuda_libdir,
  'mpi_libs': ' '.join(mpi_libs),
}
pkgconfig_dir = get_option('libdir') / 'pkgconfig'
cmake_dir = get_option('libdir') / 'cmake/Freshet'
foreach from, folder : {'pkgconfig': pkgconfig_dir, 'cmake': cmake_dir}
  foreach to, path : {'bin': get_option('bindir'), 'include': get_option('includedir'), 'lib': runtime_dir}
    way = run_command(path_from, prefix / folder, prefix / path, check: true)
    settings += {from + '_to_' + to: way.stdout().strip()}
  endforeach
endforeach

# `freshet` is for the default targets.
packages = {
  'freshet-cpu': ['', '-lfreshet -pthread ' + openmp_flag],
  'freshet': ['freshet-cpu', opencl.found() ? '-lfreshet-opencl -lOpenCL' : ''],
}
if cudart.found()
  packages += {'freshet-cuda': ['freshet-cpu', '-lfreshet-cuda -L' + cuda_libdir + ' -lcudart_static -ldl -lrt']}
endif
if hip.found()
  packages += {'freshet-hip': ['freshet-cpu', '-lfreshet-hip -lamdhip64']}
endif
if mpi.found()
  packages += {'freshet-mpi': ['freshet-cpu ' + mpi.name(), '-lfreshet-mpi']}
endif
foreach name, package : packages
  configure_file(
    input: 'freshet.pc.in',
    output: name + '.pc',
    configuration: settings + {'name': name, 'requires': package[0], 'libraries': package[1]},
    install_dir: pkgconfig_dir,
  )
endforeach

foreach name : ['FreshetConfig.cmake', 'FreshetConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: settings, format: 'cmake@', install_dir: cmake_dir)
endforeach
install_data('FreshetAddSources.cmake', install_dir: cmake_dir)

if get_option('translator')
  install_man('freshet.1')
  install_data('freshet.bash', rename: 'freshet', install_dir: get_option('datadir') / 'bash-completion/completions')
endif
install_subdir('../docs', install_dir: get_option('datadir') / 'doc/freshet', strip_directory: true)
