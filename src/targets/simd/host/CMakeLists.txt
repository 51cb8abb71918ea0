cw_library(cw_schedule USES cw_ir)
