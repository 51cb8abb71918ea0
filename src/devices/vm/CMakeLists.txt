cw_library(cw_vm USES cw_ir cw_host m Threads::Threads)

# This file changes the rounding mode around its arithmetic.
set_source_files_properties(float.c PROPERTIES COMPILE_OPTIONS -frounding-math)
