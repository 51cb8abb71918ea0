add_library(cw_test_sandbox STATIC ../base/sandbox.c)
target_link_libraries(cw_test_sandbox PUBLIC cw_base)

cw_unit_tests(cw_test_support cw_test_sandbox cw_cpu m)
