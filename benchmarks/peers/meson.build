# Each library that Brook is compared with is built in if it is installed.
peer_sources = []
peer_flags = opencl.found() ? ['-DHAVE_OPENCL'] : []
peer_dependencies = []

if opencl.found() and cpp.has_header('boost/compute/core.hpp')
  peer_sources += files('../collectives/boost_compute.cpp', '../workloads/boost_compute.cpp')
  peer_flags += '-DHAVE_BOOST_COMPUTE'
endif

# The toolkit's Thrust, which moved to cccl/ in CUDA 13, or else the system's.
thrust_flags = []
if cudart.found() and cuda_root != '/usr'
  thrust_flags = ['-isystem' + cuda_root / 'include/cccl', '-isystem' + cuda_root / 'include']
endif
if openmp.found() and cpp.has_header('thrust/version.h', args: thrust_flags)
  peer_sources += files('../collectives/thrust.cpp', '../workloads/thrust.cpp')
  peer_flags += ['-DHAVE_THRUST', thrust_flags]
endif

openblas = dependency('openblas', required: false, include_type: 'system')
if openblas.found()
  peer_sources += files('../workloads/blas.cpp')
  peer_flags += '-DHAVE_OPENBLAS'
  peer_dependencies += openblas
endif

# As Debian names it.
halide = cpp.find_library('Halide14', required: false)
halide_flags = ['-isystem/usr/include/halide14']
if halide.found()
  pipelines = executable(
    'halide-pipelines',
    '../workloads/halide_pipelines.cpp',
    cpp_args: halide_flags,
    dependencies: halide,
    build_by_default: false,
    override_options: ['optimization=0'],
  )
  peer_sources += [
    files('../workloads/halide.cpp'),
    custom_target('halide-object', output: 'halide.o', command: [pipelines, '@OUTPUT@']),
  ]
  peer_flags += ['-DHAVE_HALIDE', halide_flags]
endif

cublas = cudart.found() ? cpp.find_library('cublas', dirs: cuda_libdir, required: false) : cudart
if cublas.found()
  foreach source : ['../collectives/cub.cu', '../workloads/cuda_peers.cu']
    peer_sources += custom_target(
      fs.stem(source),
      input: source,
      output: '@BASENAME@.o',
      depfile: '@BASENAME@.d',
      command: [nvcc_compile, gpu_flags, '-std=c++20'],
    )
  endforeach
  peer_flags += '-DHAVE_CUDA'
  peer_dependencies += cublas
endif
