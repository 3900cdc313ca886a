if is_windows
  subdir('d3d12')
  subdir('windows')
  subdir_done()
endif

subdir('support')
subdir('trunk')
subdir('transformer')
subdir('engine')
subdir('abi')
subdir('cli')
subdir('proxy')
subdir('install')
subdir('wine')
