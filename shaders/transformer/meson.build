shader_variants += [
  {'name': 'transformer_block', 'source': files('block.comp')},
  {'name': 'transformer_head', 'source': files('head.comp')},
  {'name': 'transformer_prepare', 'source': files('prepare.comp'), 'backends': ['coopmat']},
]
