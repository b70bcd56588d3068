# Nothing here is timed.
foreach name : ['summary', 'translation', 'wrong_answers']
  test(name, find_program(name + '.sh'), env: cli_environment, depends: freshet, suite: 'benchmarks', timeout: 300)
endforeach
