shader_variants += [
  {'name': 'exposure', 'source': files('exposure.comp')},
  {'name': 'apron', 'source': files('apron.comp'), 'defines': ['-DSTATE_FORMAT=rgba8_snorm']},
  {'name': 'direct_apron', 'source': files('apron.comp'), 'defines': ['-DSTATE_FORMAT=rg8_snorm']},
  {'name': 'mask', 'source': files('mask.comp')},
  {'name': 'mask_typed', 'source': files('mask.comp'), 'defines': ['-DTYPED_OUTPUT']},
  {'name': 'input', 'source': files('input.comp'), 'forms': shader_forms.keys()},
  {'name': 'table_input', 'source': files('table_input.comp'), 'forms': ['floats', 'halves']},
]
foreach name, forms : {
  'reconstruct': shader_forms.keys(),
  'fused_reconstruct': shader_forms.keys(),
  'table_reconstruct': ['floats', 'halves'],
  'direct': ['floats', 'halves'],
}
  kernel = {'source': files(name + '.comp'), 'forms': forms}
  shader_variants += [kernel + {'name': name}, kernel + {'name': name + '_typed', 'defines': ['-DTYPED_OUTPUT']}]
endforeach
