cli_config = configuration_data()
cli_config.set_quoted('FRESHET_VERSION', meson.project_version())
cli_config.set_quoted('FRESHET_BINDIR', get_option('prefix') / get_option('bindir'))
cli_config.set_quoted('FRESHET_INCLUDEDIR', get_option('prefix') / get_option('includedir'))
cli_config.set_quoted('FRESHET_LIBDIR', get_option('prefix') / runtime_dir)
cli_config.set_quoted('FRESHET_SOURCEDIR', get_option('prefix') / runtime_source_dir)
cli_config.set_quoted('FRESHET_NVCC', cudart.found() ? nvcc.full_path() : '')
cli_config.set_quoted('FRESHET_CUDA_LIBDIR', cuda_libdir)
cli_config.set10('FRESHET_HAS_OPENMP', openmp.found())
cli_config.set10('FRESHET_HAS_OPENCL', opencl.found())
cli_config.set10('FRESHET_HAS_CUDA', cudart.found())
cli_config.set10('FRESHET_HAS_HIP', hip.found())
cli_config.set10('FRESHET_HAS_MPI', mpi.found())
foreach name, words : {'CFLAGS': mpi_cflags, 'LIBS': mpi_libs}
  cli_config.set('FRESHET_MPI_' + name, '"' + '", "'.join(words) + '"')
endforeach
configure_file(output: 'cli_config.h', configuration: cli_config)

# Lies beside the executable in the build tree only, so the installed one holds no build path.
configure_file(
  input: 'freshet-uninstalled.in',
  output: 'freshet-uninstalled',
  configuration: {
    'include': meson.project_source_root() / 'runtime/include',
    'libraries': meson.project_build_root() / 'runtime',
  },
)

cli_dependencies = [translator, runtime, fmt, dependency('CLI11', include_type: 'system'), dependency('boost')]
cli = static_library(
  'cli',
  'brcc.cpp',
  'build.cpp',
  'cache.cpp',
  'command_line.cpp',
  'commands.cpp',
  'depfile.cpp',
  'devices.cpp',
  'exit_status.cpp',
  'explain.cpp',
  'files.cpp',
  'fingerprint.cpp',
  'flags.cpp',
  'installation.cpp',
  'outputs.cpp',
  'overwriting.cpp',
  'process.cpp',
  'progress.cpp',
  'runtime_files.cpp',
  'translations.cpp',
  'tune.cpp',
  dependencies: cli_dependencies,
  override_options: joined + lightly_optimised,
)

# Building a command also builds what -lbrook needs.
command_settings = {'link_depends': brook_libraries + hip_libraries + mpi_libraries, 'link_with': cli, 'dependencies': cli_dependencies, 'install': true}
if get_option('antlr_prefix') != '/usr'
  command_settings += {'install_rpath': get_option('antlr_prefix') / 'lib'}
endif
freshet = executable('freshet', 'main.cpp', kwargs: command_settings)
brcc = executable('brcc', 'brcc_main.cpp', cpp_args: '-DFRESHET_API=brookgpu', kwargs: command_settings)
brcc_plus = executable('brcc+', 'brcc_main.cpp', cpp_args: '-DFRESHET_API=brook_plus', kwargs: command_settings)

foreach link, command : {brookgpu_tree / 'bin/brcc': 'brcc', amd_sdk / 'bin/brcc': 'brcc+', amd_sdk / 'bin/brcc_d': 'brcc+'}
  path = run_command(path_from, fs.parent(link), get_option('prefix') / get_option('bindir') / command, check: true)
  install_symlink(fs.name(link), install_dir: fs.parent(link), pointing_to: path.stdout().strip())
endforeach
