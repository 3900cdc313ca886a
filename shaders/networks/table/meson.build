shader_variants += [
  {'name': 'layers_chain', 'source': files('chain.comp'), 'forms': ['floats', 'halves']},
  {'name': 'layers_vectors', 'source': files('vectors.comp')},
  {'name': 'layers_vectors_subgroup', 'source': files('vectors.comp'), 'defines': ['-DSUBGROUP_SUMS']},
]
