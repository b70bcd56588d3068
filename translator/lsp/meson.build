translator_parts += {
  'lsp': files(
    'document.cpp',
    'server.cpp',
  ),
}
