shader_variants += [{'name': 'lane_order', 'source': files('lane_order.comp'), 'forms': ['matrices']}]
