cw_library(cw_pipeline USES cw_simd cw_amdgpu cw_wasm cw_ptx)
target_compile_definitions(cw_pipeline PRIVATE CW_CLANG="${CROSSWARP_CLANG}")
add_subdirectory(worker)
add_dependencies(cw_pipeline crosswarp-worker cw_amdgpu_library cw_wasm_library)
