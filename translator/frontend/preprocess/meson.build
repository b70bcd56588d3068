wave = dependency('boost', modules: ['wave', 'filesystem', 'thread'], include_type: 'system')
wave_flags = cpp.get_supported_arguments(
  # Wave's test for the one division that traps, the least integer by -1, relies on wrapping.
  '-fwrapv',
  # g++ warns about Wave's __DATE__, which is not used.
  '-Wno-format-overflow',
  # Wave's lexer starts by moving no bytes from a null pointer.
  '-fno-sanitize=nonnull-attribute',
)

# Alone, because it takes as long to compile as ten other files.
wave_library = static_library('wave', 'wave.cpp', cpp_args: wave_flags, dependencies: [support, parser, wave], override_options: lightly_optimised)

preprocessor_library = static_library(
  'preprocessor',
  'calls.cpp',
  'condition.cpp',
  'disguise.cpp',
  'expansion_budget.cpp',
  'includes.cpp',
  'lookalikes.cpp',
  'macro.cpp',
  'preprocess.cpp',
  'sanitize.cpp',
  'scanner.cpp',
  link_whole: wave_library,
  override_options: joined + lightly_optimised,
  dependencies: [support, parser, wave],
)

preprocessor = declare_dependency(link_with: preprocessor_library, dependencies: support)
