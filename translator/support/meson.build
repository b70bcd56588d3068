support_library = static_library(
  'support',
  ['budget.cpp', 'deep_stack.cpp', 'diagnostics.cpp', 'excerpt.cpp', 'source.cpp', 'suggestion.cpp', 'tuning.cpp'],
  include_directories: translator_include,
  override_options: joined + lightly_optimised,
  implicit_include_directories: false, # limits.h would hide C's
  dependencies: [fmt, dependency('boost', modules: ['context'], include_type: 'system')],
)
support = declare_dependency(include_directories: translator_include, link_with: support_library, dependencies: fmt)
