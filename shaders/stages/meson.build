shader_variants += [
  {'name': 'exposure', 'source': files('exposure.comp'), 'backends': ['fp32']},
  {'name': 'input', 'source': files('input.comp')},
  {'name': 'reconstruct', 'source': files('reconstruct.comp')},
  {'name': 'reconstruct_typed', 'source': files('reconstruct.comp'), 'defines': ['-DTYPED_OUTPUT']},
]
