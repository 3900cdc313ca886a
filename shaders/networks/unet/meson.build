shader_variants += [
  {'name': 'unet_encoder', 'source': files('encoder.comp')},
  {'name': 'unet_decoder', 'source': files('decoder.comp')},
  {'name': 'unet_lane_order', 'source': files('lane_order.comp'), 'backends': ['coopmat']},
]
