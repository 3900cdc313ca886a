foreach name : ['encoder', 'decoder']
  shader_variants += {'name': 'unet_' + name, 'source': files(name + '.comp'), 'forms': shader_forms.keys()}
endforeach
