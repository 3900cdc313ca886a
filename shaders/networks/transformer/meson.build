transformer_block = files('block.comp')
shader_variants += [
  {'name': 'transformer_block', 'source': transformer_block, 'forms': ['floats', 'halves', 'matrices']},
  {'name': 'transformer_block_fragments', 'source': transformer_block, 'forms': ['matrices'], 'defines': ['-DFRAGMENTS']},
  {'name': 'transformer_prepare', 'source': files('prepare.comp'), 'forms': ['matrices']},
]
