translator_parts += {
  'explain': files(
    'arithmetic.cpp',
    'as_dot.cpp',
    'as_html.cpp',
    'as_json.cpp',
    'as_text.cpp',
    'describe.cpp',
    'edits.cpp',
    'exchanges.cpp',
    'lanes.cpp',
    'passes.cpp',
    'reduction_passes.cpp',
    'remarks.cpp',
    'symbols.cpp',
  ),
}
