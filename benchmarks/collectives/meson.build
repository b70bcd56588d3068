# Each peer is built if its headers are here. CUB comes with nvcc.
peers = []
peer_flags = []

if opencl.found() and cpp.has_header('boost/compute/core.hpp')
  peers += files('boost_compute.cpp')
  peer_flags += '-DHAVE_BOOST_COMPUTE'
endif

# The toolkit's Thrust, which moved to cccl/ in CUDA 13, or else the system's.
thrust_flags = []
if cudart.found() and cuda_root != '/usr'
  thrust_flags = ['-isystem' + cuda_root / 'include/cccl', '-isystem' + cuda_root / 'include']
endif
if openmp.found() and cpp.has_header('thrust/version.h', args: thrust_flags)
  peers += files('thrust.cpp')
  peer_flags += ['-DHAVE_THRUST', thrust_flags]
endif

if cudart.found()
  peers += custom_target(
    'cub',
    input: 'cub.cu',
    output: 'cub.o',
    depfile: 'cub.d',
    command: [nvcc_compile, gpu_flags],
  )
  peer_flags += '-DHAVE_CUB'
endif

collectives_harness = static_library(
  'collectives-harness',
  'brook.cpp',
  'contenders.cpp',
  'main.cpp',
  'problems.cpp',
  'radix_sort.cpp',
  'simple.cpp',
  'tuned.cpp',
  peers,
  cpp_args: [benchmark_flags, peer_flags],
  build_by_default: false,
  dependencies: [runtime, opencl],
  override_options: benchmark_settings['override_options'],
)
