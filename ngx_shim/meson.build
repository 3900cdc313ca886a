ngx_abi_dep = declare_dependency(include_directories: include_directories('include'))
ngx_library = []
