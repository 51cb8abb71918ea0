cw_unit_tests(cw_ptx cw_test_support)
