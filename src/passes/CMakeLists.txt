cw_library(cw_passes USES cw_ir)
