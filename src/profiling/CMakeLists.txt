cw_library(cw_profiling USES cw_vm)
