catch2_dep = dependency('catch2-with-main', version: '>= 3', include_type: 'system')

subdir('support')
subdir('trunk')
subdir('engine')
subdir('abi')
subdir('cli')
subdir('proxy')
