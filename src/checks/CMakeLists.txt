cw_library(cw_checks USES cw_vm)
