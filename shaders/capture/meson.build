capture_texels = {'source': files('texels.comp')}
shader_variants += [
  capture_texels + {'name': 'capture_input'},
  capture_texels + {'name': 'capture_output', 'defines': ['-DSTORAGE=binding=0']},
]
# In the order of typed_output_formats in engine/base/formats.hpp.
index = 0
foreach format : ['rgba16f', 'rgba32f', 'r11f_g11f_b10f', 'rgba8', 'rgb10_a2', 'rgba16']
  shader_variants += capture_texels + {'name': f'capture_output_@index@', 'defines': [f'-DSTORAGE=binding=0,@format@']}
  index += 1
endforeach
