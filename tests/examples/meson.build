foreach name : ['equalise_files', 'lexer_files']
  test(name, find_program(name + '.sh'), env: cli_environment, depends: freshet, suite: 'examples', timeout: 300)
endforeach
