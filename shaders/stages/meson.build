shader_variants += [
  {'name': 'exposure', 'source': files('exposure.comp'), 'backends': ['fp32']},
  {'name': 'input', 'source': files('input.comp')},
  {'name': 'reconstruct', 'source': files('reconstruct.comp')},
  {'name': 'reconstruct_typed', 'source': files('reconstruct.comp'), 'defines': ['-DTYPED_OUTPUT']},
  {'name': 'reconstruct_split', 'source': files('reconstruct.comp'), 'defines': ['-DSPLIT_SKIP']},
  {'name': 'reconstruct_typed_split', 'source': files('reconstruct.comp'), 'defines': ['-DTYPED_OUTPUT', '-DSPLIT_SKIP']},
]
