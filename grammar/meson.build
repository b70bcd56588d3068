antlr_prefix = get_option('antlr_prefix')
antlr = find_program(antlr_prefix / 'bin/antlr4', 'antlr4')
antlr_runtime = declare_dependency(
  dependencies: cpp.find_library('antlr4-runtime', dirs: antlr_prefix == '/usr' ? [] : antlr_prefix / 'lib'),
  compile_args: ['-isystem', antlr_prefix / 'include/antlr4-runtime'],
)

generated_parser = custom_target(
  'parser',
  input: ['BrookLexer.g4', 'BrookParser.g4'],
  output: ['BrookLexer.cpp', 'BrookParser.cpp', 'BrookLexer.h', 'BrookParser.h'],
  command: [
    antlr, '-Dlanguage=Cpp', '-no-listener', '-no-visitor', '-package', 'freshet_grammar',
    '-Werror', '-Xexact-output-dir', '-lib', '@OUTDIR@', '-o', '@OUTDIR@', '@INPUT@',
  ],
)

parser_library = static_library(
  'parser',
  generated_parser,
  dependencies: antlr_runtime,
  # ANTLR 4.7 writes u8"" literals that C++20 gives another type.
  cpp_args: ['-fno-char8_t', '-w'],
  override_options: lightly_optimised,
)

parser = declare_dependency(
  sources: [generated_parser[2], generated_parser[3]],
  compile_args: ['-isystem', meson.current_build_dir()],
  link_with: parser_library,
  dependencies: antlr_runtime,
)
