shader_variants += [
  {'name': 'exposure', 'source': files('exposure.comp')},
  {'name': 'apron', 'source': files('apron.comp')},
  {'name': 'mask', 'source': files('mask.comp')},
  {'name': 'mask_typed', 'source': files('mask.comp'), 'defines': ['-DTYPED_OUTPUT']},
]
foreach kind, forms : {'': shader_forms.keys(), 'lite_': ['floats', 'halves']}
  reconstruct = {'source': files(kind + 'reconstruct.comp'), 'forms': forms}
  shader_variants += [
    {'name': kind + 'input', 'source': files(kind + 'input.comp'), 'forms': forms},
    reconstruct + {'name': kind + 'reconstruct'},
    reconstruct + {'name': kind + 'reconstruct_typed', 'defines': ['-DTYPED_OUTPUT']},
  ]
endforeach
