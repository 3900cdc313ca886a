transformer_sources = {'block': files('block.comp'), 'head': files('head.comp')}
foreach name, source : transformer_sources
  shader_variants += [
    {'name': 'transformer_' + name, 'source': source, 'forms': ['floats', 'halves', 'matrices']},
    {'name': 'transformer_' + name + '_fragments', 'source': source, 'forms': ['matrices'], 'defines': ['-DFRAGMENTS']},
  ]
endforeach
shader_variants += [{'name': 'transformer_prepare', 'source': files('prepare.comp'), 'forms': ['matrices']}]
