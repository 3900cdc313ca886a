catch2_dep = dependency('catch2-with-main', version: '>= 3', include_type: 'system')

subdir('support')
subdir('engine')
subdir('trunk')
subdir('abi')
subdir('cli')
subdir('proxy')
