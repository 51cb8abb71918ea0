cw_library(cw_simd USES cw_llvm cw_passes)
add_subdirectory(host)
