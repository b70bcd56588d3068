translator_parts += {
  'stream': files(
    'check_calls.cpp',
    'handles.cpp',
    'inline_calls.cpp',
    'program.cpp',
    'resident_results.cpp',
    'shape.cpp',
    'specialise.cpp',
    'text.cpp',
    'validate.cpp',
  ),
}
