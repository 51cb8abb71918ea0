cw_library(cw_llvm USES cw_ir)
