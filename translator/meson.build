fmt = dependency('fmt')
json = dependency('nlohmann_json', include_type: 'system')
translator_include = include_directories('.')

subdir('support')
subdir('frontend/preprocess')

page = {}
foreach kind : ['html', 'css', 'js']
  page += {kind: fs.read('explain/page/page.' + kind)}
endforeach
configure_file(input: 'explain/page_text.h.in', output: 'page_text.h', configuration: page)

# A library for each folder, so that only files of one folder are ever compiled together.
translator_parts = {'pipeline': files('pipeline.cpp', 'steps.cpp')}
foreach folder : ['analysis', 'emit', 'explain', 'frontend', 'graph', 'ir', 'lsp', 'nest', 'schedule', 'stream']
  subdir(folder)
endforeach

translator_libraries = []
foreach name, sources : translator_parts
  translator_libraries += static_library(
    name,
    sources,
    dependencies: [preprocessor, parser, json],
    override_options: joined + lightly_optimised,
  )
endforeach
translator = declare_dependency(link_with: translator_libraries, dependencies: support)

subdir('cli')
