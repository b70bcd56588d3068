foreach name : ['checked', 'editors', 'explain_formats', 'profile']
  test(name, find_program(name + '.sh'), suite: 'learning', kwargs: script_settings)
endforeach
test('page', find_program('/usr/bin/python3', 'python3'), args: files('page.py'), suite: 'learning', kwargs: script_settings)

foreach name : ['map', 'gather', 'reduce', 'fusion', 'stencils', 'scan', 'divergence', 'reading']
  test('lesson-' + name, find_program('lesson.sh'), args: name, suite: 'learning', kwargs: script_settings)
endforeach

gallery = {
  'cartoon': '360 by 240 pixels',
  'diffraction': 'the spectrum holds 100.0% of the power',
  'galaxy': '100.0% of the angular momentum remains',
  'heat': '100.0% of the heat remains',
  'mandelbrot': 'the set covers an area of 1.5',
  'potential': 'the residual is 0.0000 of what it was',
  'spheres': '345600 rays from the eye',
}
foreach name, text : gallery
  foreach device, suite : {'cpu': 'learning', 'opencl': 'all'}
    test(f'gallery-@name@-@device@', find_program('gallery.sh'), args: [name, device, text], suite: suite, kwargs: script_settings)
  endforeach
endforeach
