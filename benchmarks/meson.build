benchmark_flags = ['-march=' + get_option('benchmark_arch'), '-fno-math-errno', '-fno-trapping-math']
benchmark_settings = {
  'build_by_default': false,
  'dependencies': [runtime, openmp],
  'override_options': ['optimization=3'],
}

# What it is part of, the Brook source, the name that it is translated under, and the options.
# Generated files are named after their source, so a second translation is of a copy.
variants = [
  ['workloads', 'workloads.br', 'workloads.br', ['-DVARIANT=exact']],
  ['workloads', 'workloads.br', 'fast.br', ['-DVARIANT=fast', '--fast-math']],
  ['workloads', 'workloads.br', 'unfused.br', ['-DVARIANT=unfused', '--no-fuse']],
  ['fusion', 'fusion.br', 'fusion.br', ['-DVARIANT=fused']],
  ['fusion', 'fusion.br', 'apart.br', ['-DVARIANT=unfused', '--no-fuse']],
  ['collectives', 'collectives.br', 'collectives.br', []],
]

targets = []
suffixes = ['.h', '.cpp', '.cpu.cpp']
if opencl.found()
  targets += 'opencl'
  suffixes += '.cl'
endif
if cudart.found()
  targets += 'cuda'
  suffixes += '.cu'
  nvcc_compile = [
    nvcc, '-O3', '-Xcompiler', '-fPIC',
    '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
  ]
  # Without a GPU, nvcc refuses -arch=native or warns about it, depending on its version.
  probe = run_command(nvcc, '-arch=native', '--dryrun', '-x', 'cu', '-c', '/dev/null', check: false)
  has_gpu = probe.returncode() == 0 and not probe.stderr().contains('Cannot find valid GPU')
  gpu_flags = has_gpu ? ['-arch=native'] : []
  message('The benchmarks\' CUDA kernels are for', has_gpu ? 'this GPU' : 'nvcc\'s default GPU')
endif

if not get_option('translator')
  subdir_done()
endif

translations = {}
foreach variant : variants
  name = variant[2]
  outputs = []
  foreach suffix : suffixes
    outputs += name + suffix
  endforeach
  generated = custom_target(
    name + '-sources',
    input: name == variant[1] ? files(name) : fs.copyfile(variant[1], name),
    output: outputs,
    command: [
      freshet, '@INPUT@', variant[3], '-t', targets.length() > 0 ? ','.join(targets) : 'cpu',
      '--opencl-schedule', 'both', '-o', '@OUTDIR@',
    ],
  )
  objects = [generated[1], generated[2]]
  cuda_sources = cudart.found() ? [generated[-1]] : []
  is_fast = variant[3].contains('--fast-math')
  foreach source : cuda_sources
    objects += custom_target(
      name + '-cuda',
      input: source,
      output: name + '-cuda.o',
      depfile: name + '-cuda.d',
      command: [
        nvcc_compile, gpu_flags, '-std=c++17', is_fast ? '-fmad=true' : '-fmad=false',
        '-I', meson.project_source_root() / 'runtime/include',
      ],
    )
  endforeach
  library = static_library(
    'brook-' + fs.stem(name),
    objects,
    # As `freshet build` compiles kernels.
    cpp_args: [benchmark_flags, is_fast ? '-ffp-contract=fast' : '-ffp-contract=off'],
    kwargs: benchmark_settings,
  )
  translations += {variant[0]: translations.get(variant[0], []) + library}
endforeach

subdir('peers')

tuned = []
foreach variant, contraction : {'exact': 'off', 'fast': 'fast'}
  tuned += static_library(
    'tuned-' + variant,
    'workloads/tuned.cpp',
    cpp_args: [benchmark_flags, '-DVARIANT=' + variant, '-ffp-contract=' + contraction],
    kwargs: benchmark_settings,
  )
endforeach

executable(
  'bench',
  'collectives/brook.cpp',
  'collectives/problems.cpp',
  'collectives/radix_sort.cpp',
  'collectives/rows.cpp',
  'collectives/simple.cpp',
  'collectives/tuned.cpp',
  'contest.cpp',
  'host_array.cpp',
  'launch.cpp',
  'main.cpp',
  'report.cpp',
  'timing.cpp',
  'workloads/brook.cpp',
  'workloads/floor.cpp',
  'workloads/plain.cpp',
  'workloads/problems.cpp',
  'workloads/rows.cpp',
  peer_sources,
  cpp_args: [benchmark_flags, '-ffp-contract=fast', peer_flags],
  link_with: [translations['workloads'], translations['collectives'], tuned],
  dependencies: [runtime, openmp, opencl, cudart, peer_dependencies],
  build_by_default: false,
  override_options: benchmark_settings['override_options'],
)
executable('bench-fusion', 'fusion.cpp', 'report.cpp', 'timing.cpp', link_with: translations['fusion'], kwargs: benchmark_settings)
executable('bench-memory', 'memory.cpp', link_with: translations['workloads'], kwargs: benchmark_settings)

# compare.py and the GPU kit build these themselves. Here the linter learns how.
foreach suite : ['applications', 'assorted', 'everyday', 'fields', 'trades', 'crafts']
  static_library(suite + '-baseline', suite / 'baseline.cpp', kwargs: benchmark_settings)
endforeach
if cudart.found()
  static_library('applications-floor', 'applications/floor.cpp', dependencies: cudart, build_by_default: false)
endif
