# The expected values are computed under each of the host's rounding modes.
add_compile_options(-frounding-math)
cw_unit_tests(cw_ptx cw_passes cw_vm)
