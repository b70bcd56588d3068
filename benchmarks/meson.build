benchmark_flags = ['-march=native', '-fno-math-errno', '-fno-trapping-math']
benchmark_settings = {
  'build_by_default': false,
  'dependencies': [runtime, openmp],
  'override_options': ['optimization=3'],
}

# The executable, the Brook source, the name that it is translated under, and the options. Generated
# files are named after their source, so a second translation is of a copy.
variants = [
  ['bench', 'workloads.br', 'workloads.br', []],
  ['bench-no-fuse', 'workloads.br', 'unfused.br', ['--no-fuse']],
  ['bench-fusion', 'fusion.br', 'fusion.br', ['-DVARIANT=fused']],
  ['bench-fusion', 'fusion.br', 'apart.br', ['-DVARIANT=unfused', '--no-fuse']],
  ['bench-collectives', 'collectives.br', 'collectives.br', []],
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
    nvcc, '-std=c++17', '-O3', '-Xcompiler', '-fPIC',
    '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
  ]
  # Without a GPU, nvcc refuses -arch=native or warns about it, depending on its version.
  probe = run_command(nvcc, '-arch=native', '--dryrun', '-x', 'cu', '-c', '/dev/null', check: false)
  has_gpu = probe.returncode() == 0 and not probe.stderr().contains('Cannot find valid GPU')
  gpu_flags = has_gpu ? ['-arch=native'] : []
  message('The benchmarks\' CUDA kernels are for', has_gpu ? 'this GPU' : 'nvcc\'s default GPU')
endif

sources = {}
foreach variant : variants
  name = variant[2]
  if get_option('benchmark_sources') != ''
    stem = get_option('benchmark_sources') / name
    if not fs.exists(stem + '.cpp')
      continue
    endif
    objects = files(stem + '.cpp', stem + '.cpu.cpp')
    cuda_sources = fs.exists(stem + '.cu') ? files(stem + '.cu') : []
  elif get_option('translator')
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
  else
    continue
  endif
  foreach source : cuda_sources
    objects += custom_target(
      name + '-cuda',
      input: source,
      output: name + '-cuda.o',
      depfile: name + '-cuda.d',
      command: [
        nvcc_compile, gpu_flags, '-fmad=false',
        '-I', meson.project_source_root() / 'runtime/include',
      ],
    )
  endforeach
  sources += {variant[0]: sources.get(variant[0], []) + objects}
endforeach

common = static_library('common', 'host_array.cpp', 'timing.cpp', kwargs: benchmark_settings)
fusion_harness = static_library('fusion-harness', 'fusion.cpp', kwargs: benchmark_settings)
harness = static_library(
  'harness',
  'floor.cpp',
  'main.cpp',
  'measure.cpp',
  'tuned.cpp',
  cpp_args: benchmark_flags,
  kwargs: benchmark_settings,
)

subdir('collectives')
harnesses = {'bench-fusion': fusion_harness, 'bench-collectives': collectives_harness}

foreach name, own : sources
  executable(
    name,
    own,
    # As `freshet build` compiles kernels. The hand-tuned code is free to use fused multiply-adds.
    cpp_args: [benchmark_flags, '-ffp-contract=off'],
    link_whole: [harnesses.get(name, harness), common],
    kwargs: benchmark_settings,
  )
endforeach
