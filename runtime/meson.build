runtime_include = include_directories('include')
runtime_private = include_directories('.')
runtime_options = ['cpp_std=c++17']
runtime_dir = get_option('libdir') / 'freshet'

openmp = dependency('openmp', required: get_option('openmp'))
opencl = dependency('OpenCL', required: get_option('opencl'))
threads = dependency('threads')

# Found beside nvcc, so that the runtime and the kernels come from one toolkit.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
cuda_libdir = ''
cudart = dependency('', required: false)
if nvcc.found()
  cuda_root = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  cuda_libdir = cuda_root / (fs.is_dir(cuda_root / 'lib64') ? 'lib64' : 'lib')
  cudart_library = cpp.find_library('cudart_static', dirs: cuda_libdir, required: get_option('cuda'))
  if cudart_library.found()
    cudart = declare_dependency(
      compile_args: cuda_root == '/usr' ? [] : ['-isystem', cuda_root / 'include'],
      dependencies: [cudart_library, threads],
      link_args: ['-ldl', '-lrt'],
    )
  endif
endif

hip_flags = ['-D__HIP_PLATFORM_AMD__']
hip = cpp.find_library('amdhip64', has_headers: 'hip/hip_version.h', required: get_option('hip'))

runtime_sources = files(
  'collectives/prepared_call.cpp',
  'collectives/push.cpp',
  'collectives/scan.cpp',
  'collectives/scatter.cpp',
  'collectives/sort.cpp',
  'core/buffer.cpp',
  'core/c_interface.cpp',
  'core/call_checks.cpp',
  'core/callers_stream.cpp',
  'core/check_records.cpp',
  'core/checking.cpp',
  'core/cluster.cpp',
  'core/devices.cpp',
  'core/exports.cpp',
  'core/failure.cpp',
  'core/indexed_ops.cpp',
  'core/interop.cpp',
  'core/host_memory.cpp',
  'core/layer.cpp',
  'core/map.cpp',
  'core/pass.cpp',
  'core/process.cpp',
  'core/profile.cpp',
  'core/profile_report.cpp',
  'core/reduction.cpp',
  'core/reshaping.cpp',
  'core/split.cpp',
  'core/stand_ins.cpp',
  'core/storage.cpp',
  'core/stream.cpp',
  'core/sweep.cpp',
  'core/views.cpp',
  'cpu/cpu_device.cpp',
  'cpu/relay.cpp',
)
subdir('brook')
opencl_sources = files('opencl/binary_cache.cpp', 'opencl/opencl_device.cpp', 'opencl/programs.cpp')
cuda_backend_source = files('cuda/cuda_device.cpp')

library_settings = {
  'include_directories': [runtime_include, runtime_private],
  'override_options': runtime_options + joined,
  'install': true,
  'install_dir': runtime_dir,
}

runtime_core = static_library('freshet', runtime_sources, link_whole: brook_support, dependencies: [openmp, threads], kwargs: library_settings)
runtime_libraries = [runtime_core]
if opencl.found()
  runtime_libraries += static_library('freshet-opencl', opencl_sources, dependencies: opencl, kwargs: library_settings)
endif
if cudart.found()
  runtime_libraries += static_library('freshet-cuda', cuda_backend_source, dependencies: cudart, kwargs: library_settings)
endif

# It is no part of `runtime`, since AMD's library is slow to load.
hip_libraries = []
if hip.found()
  hip_libraries += static_library('freshet-hip', cuda_backend_source, cpp_args: [hip_flags, '-DFRESHET_HIP'], kwargs: library_settings)
endif

# Through pkg-config, since `freshet build` needs the flags themselves.
mpi = dependency('mpi-c', 'ompi', include_type: 'system', required: get_option('mpi'))
mpi_cflags = ['-DOMPI_SKIP_MPICXX']
mpi_libs = []
mpi_libraries = []
if mpi.found()
  mpi_cflags += run_command('pkg-config', '--cflags', mpi.name(), check: true).stdout().split()
  mpi_libs += run_command('pkg-config', '--libs', mpi.name(), check: true).stdout().split()
  mpi_libraries += static_library(
    'freshet-mpi',
    'mpi/agreement.cpp',
    'mpi/blocks.cpp',
    'mpi/changes.cpp',
    'mpi/exchange.cpp',
    'mpi/footprints.cpp',
    'mpi/layer.cpp',
    'mpi/push.cpp',
    'mpi/reduce.cpp',
    'mpi/scan.cpp',
    'mpi/scatter.cpp',
    'mpi/scout.cpp',
    'mpi/sort.cpp',
    'mpi/sweep.cpp',
    'mpi/transfers.cpp',
    'mpi/windows.cpp',
    'mpi/world.cpp',
    cpp_args: '-DOMPI_SKIP_MPICXX',
    dependencies: [mpi, openmp],
    kwargs: library_settings,
  )
endif

runtime = declare_dependency(
  include_directories: runtime_include,
  link_with: runtime_libraries,
  dependencies: [openmp, threads],
)

install_subdir('include/freshet', install_dir: get_option('includedir'))

# For `freshet runtime`.
runtime_source_dir = get_option('datadir') / 'freshet/runtime'
foreach folder : ['brook', 'collectives', 'core', 'cpu', 'cuda', 'mpi', 'opencl']
  install_subdir(folder, install_dir: runtime_source_dir, exclude_files: ['meson.build', 'libbrook.so.in'])
endforeach
install_data('../LICENSE', install_dir: fs.parent(runtime_source_dir))
