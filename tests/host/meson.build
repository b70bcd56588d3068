test(
  'host',
  executable(
    'host-test',
    'accesses.cpp',
    'advice.cpp',
    'arithmetic.cpp',
    'fusion.cpp',
    'outline.cpp',
    'output.cpp',
    'reach.cpp',
    'recompute.cpp',
    'stream_ir.cpp',
    dependencies: [translator, doctest_main],
    override_options: test_options,
  ),
  timeout: 300,
)

test('host-guards', find_program('guards.sh'), args: [freshet, cpp.cmd_array()[-1]], timeout: 120)
