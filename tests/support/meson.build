test_support_dep = declare_dependency(dependencies: catch2_dep)
