foreach name : ['errors', 'excerpts']
  test(
    name,
    find_program(name + '.sh'),
    env: {'FRESHET': freshet.full_path()},
    depends: freshet,
    suite: 'docs',
    timeout: 120,
  )
endforeach

# A test for each page that prints shell commands, and one in the suite `all` for its slow ones.
commands = files('commands.py')
commands_python = find_program('/usr/bin/python3', 'python3')
commands_settings = {
  'env': cli_environment,
  'depends': [freshet, brcc, brcc_plus, get_variable('cuda_emulator_library', [])],
}
foreach pace, settings : {'usual': {'suite': 'docs', 'timeout': 300}, 'slow': {'suite': 'all', 'timeout': 3600}}
  foreach page : run_command(commands_python, commands, pace, check: true).stdout().split()
    test(f'@pace@-commands-@page@', commands_python, args: [commands, pace, page], kwargs: commands_settings + settings)
  endforeach
endforeach
test(
  'commands-can-fail',
  find_program('commands_can_fail.sh'),
  args: commands_python.full_path(),
  suite: 'docs',
  kwargs: commands_settings,
)

# The manual's command builds this. Here the linter learns how.
from_cpp = meson.project_source_root() / 'examples/from_cpp'
from_cpp_header = custom_target(
  input: from_cpp / 'vectors.br',
  output: 'vectors.br.h',
  command: [freshet, '@INPUT@', '-t', 'cpu', '-o', '@OUTDIR@'],
)
static_library('from-cpp-example', from_cpp / 'main.cpp', from_cpp_header, dependencies: runtime, build_by_default: false)
