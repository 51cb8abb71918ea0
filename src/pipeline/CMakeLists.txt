cw_library(cw_pipeline USES cw_simd)
add_subdirectory(worker)
add_dependencies(cw_pipeline crosswarp-worker)
