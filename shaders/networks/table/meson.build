shader_variants += [
  {'name': 'layers_chain', 'source': files('chain.comp'), 'backends': ['fp32', 'fp16']},
  {'name': 'layers_vectors', 'source': files('vectors.comp'), 'backends': ['fp32']},
  {'name': 'layers_vectors_subgroup', 'source': files('vectors.comp'), 'backends': ['fp32'], 'defines': ['-DSUBGROUP_SUMS']},
]
