foreach name : ['debug_view', 'indicator']
  source = {'source': files(name + '.comp')}
  shader_variants += [source + {'name': name}, source + {'name': name + '_typed', 'defines': ['-DTYPED_OUTPUT']}]
endforeach
