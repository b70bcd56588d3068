# Not joined, since each dialect has its own meanings for names such as Stream and float4.
brook_support = static_library(
  'brook-support',
  'brook.cpp',
  'choose_device.cpp',
  'runtime_names.cpp',
  'sticky_errors.cpp',
  'typed_stream.cpp',
  'untyped_stream.cpp',
  include_directories: [runtime_include, runtime_private],
  override_options: runtime_options,
)
install_subdir('../include/brook', install_dir: get_option('includedir'))

# Folders that old makefiles can take for BrookGPU's source tree and for AMD's SDK.
brookgpu_tree = get_option('prefix') / runtime_dir / 'brookgpu'
amd_sdk = get_option('prefix') / runtime_dir / 'brook+/sdk'

brook_libraries = []
if host_machine.system() != 'linux'
  subdir_done()
endif

# Paths in the installation are relative, so that it can be moved.
path_from = ['realpath', '--canonicalize-missing', '--no-symlinks', '--relative-to']
foreach folder : [brookgpu_tree, amd_sdk]
  path = run_command(path_from, folder, get_option('prefix') / get_option('includedir'), check: true)
  install_symlink('include', install_dir: folder, pointing_to: path.stdout().strip())
endforeach

# A linker script needs no search path at run time, and a program takes from it only the back ends
# that it was translated for.
archives = ['libfreshet.a']
others = ['-lpthread']
required = ''
if openmp.found()
  others += 'AS_NEEDED(@0@)'.format(cpp.get_id() == 'clang' ? '-lomp' : '-lgomp')
endif
if opencl.found()
  archives += ['libfreshet-opencl.a', 'brook/libbrook-opencl.a']
  required = 'EXTERN(freshet_brook_has_opencl)'
  brook_libraries += static_library(
    'brook-opencl',
    'opencl_streams.cpp',
    include_directories: [runtime_include, runtime_private],
    override_options: runtime_options,
    install: true,
    install_dir: runtime_dir / 'brook',
  )
  others += 'AS_NEEDED(-lOpenCL)'
endif
if cudart.found()
  archives += 'libfreshet-cuda.a'
  others += ['"@0@"'.format(cuda_libdir / 'libcudart_static.a'), '-ldl', '-lrt']
endif

# Each has the way from its folder to the archives. The first is for the build tree.
foreach script : [
  ['libbrook.so', '..', '', []],
  ['installed.ld', 'freshet', get_option('libdir'), ['brook']],
  ['brookgpu.ld', '../..', brookgpu_tree / 'bin', ['brook', 'cpu', 'gpu', 'ogl', 'gles']],
  ['amd.ld', '../../..', amd_sdk / 'lib', ['brook', 'brook_d', 'brook_cal', 'brook_cal_d']],
]
  paths = []
  foreach archive : archives
    paths += script[1] / archive
  endforeach
  file = configure_file(
    input: 'libbrook.so.in',
    output: script[0],
    configuration: {'required': required, 'archives': ' '.join(paths), 'others': ' '.join(others)},
  )
  foreach name : script[3]
    install_data(file, rename: 'lib@0@.so'.format(name), install_dir: script[2])
  endforeach
endforeach
