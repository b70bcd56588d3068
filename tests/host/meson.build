test(
  'host',
  executable(
    'host-test',
    'accesses.cpp',
    'advice.cpp',
    'arithmetic.cpp',
    'fusion.cpp',
    'nests.cpp',
    'outline.cpp',
    'output.cpp',
    'reach.cpp',
    'recompute.cpp',
    'specialise.cpp',
    'stream_ir.cpp',
    'variation.cpp',
    dependencies: [translator, doctest_main],
    override_options: test_options,
  ),
  timeout: 300,
)

test('host-guards', find_program('guards.sh'), args: [freshet, cpp.cmd_array()[-1]], timeout: 120)
