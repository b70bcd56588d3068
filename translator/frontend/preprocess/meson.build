preprocessor_library = static_library(
  'preprocessor',
  'calls.cpp',
  'condition.cpp',
  'expander.cpp',
  'includes.cpp',
  'integers.cpp',
  'lookalikes.cpp',
  'macro.cpp',
  'macro_table.cpp',
  'preprocess.cpp',
  'sanitize.cpp',
  'scanner.cpp',
  'substitution.cpp',
  'workspace.cpp',
  override_options: joined + lightly_optimised,
  dependencies: [support, parser],
)

preprocessor = declare_dependency(link_with: preprocessor_library, dependencies: support)
