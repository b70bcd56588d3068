foreach version : [1]
  test(f'interface-@version@', find_program('earlier_output.sh'), args: f'@version@', suite: 'compatibility', kwargs: script_settings)
endforeach
