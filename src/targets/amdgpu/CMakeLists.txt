cw_library(cw_amdgpu USES cw_llvm cw_passes)
