list_programs = find_program('list-programs')

# The tests' own code takes far longer to optimise than to run.
test_options = joined + 'optimization=0'

doctest = dependency('doctest', required: get_option('tests'))
if doctest.found()
  doctest_main = declare_dependency(
    link_with: static_library('doctest-main', 'doctest_main.cpp', dependencies: doctest, override_options: 'optimization=0'),
    dependencies: doctest,
  )

  subdir('cuda_emulator')
  subdir('runtime')
  if get_option('translator')
    subdir('preprocess')
    subdir('kernels')
    subdir('host')
    subdir('interop')
    subdir('random')
  endif
endif

if get_option('translator')
  subdir('cli')
  subdir('benchmarks')
  subdir('builds')
  subdir('docs')
  subdir('errors')
  subdir('examples')
  subdir('fuzz')
  subdir('inputs')
  subdir('interfaces')
  subdir('programs/hazards')
  subdir('programs')
  script_settings = program_settings + {'env': program_settings['env'] + cli_environment}
  subdir('cluster')
  subdir('faults')
  subdir('learning')
endif
