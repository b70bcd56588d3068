# Small programs that once gave wrong answers. Each stands for a kind of fault.
faults_run = find_program('run.sh')
cases = run_command('sh', '-c', 'ls -d "$0"/*_*.*', meson.current_source_dir(), check: true)
foreach case : cases.stdout().strip().split('\n')
  name = fs.stem(case)
  text = fs.read(case)
  if case.endswith('.sh')
    test(name, find_program(case), suite: 'faults', kwargs: script_settings)
  elif not case.endswith('.br')
    continue
  elif text.contains('// options:') or text.contains('// environment:') or text.contains('// too large to emulate') or not fs.exists(fs.replace_suffix(case, '.expected'))
    test(name, faults_run, args: case, suite: 'faults', kwargs: script_settings)
  else
    # Some faults show only once the kernels are optimised.
    is_optimised = text.contains('// always check: fused')
    test(name + '-fused', check, args: ['fused', case], suite: is_optimised ? 'faults' : 'all', kwargs: program_settings)
    test(name + '-gpu', check, args: ['gpu', case], suite: 'gpu', kwargs: program_settings)
    if not is_optimised
      test(name + '-sample', check, args: ['sample', case], suite: 'faults', kwargs: program_settings)
    endif
  endif
endforeach
