find_program(LLC NAMES llc-19 llc-20 llc-21 llc REQUIRED)
add_compile_definitions(CW_LLC="${LLC}")
cw_unit_tests(cw_test_support cw_simd cw_fuzz)
