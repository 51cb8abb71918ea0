cw_library(cw_ir USES cw_base)
