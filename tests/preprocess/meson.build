test(
  'preprocess',
  executable(
    'preprocess-test',
    'conditionals.cpp',
    'includes.cpp',
    'limits.cpp',
    'macros.cpp',
    'standard_examples.cpp',
    'tokens.cpp',
    dependencies: [preprocessor, parser, doctest_main],
    override_options: test_options,
  ),
  timeout: 120,
)
