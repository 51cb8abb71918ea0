cw_unit_tests(cw_runtime)
