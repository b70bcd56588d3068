foreach name, suite : {'blocks': 'cluster', 'builds': 'all', 'failures': 'cluster', 'network': 'cluster', 'traffic': 'cluster', 'long_streams': 'all'}
  test('mpi-' + name, find_program(name + '.sh'), suite: suite, kwargs: script_settings)
endforeach
