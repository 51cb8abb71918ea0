cw_library(cw_source USES cw_ptx)
target_compile_definitions(cw_source PRIVATE CW_DEPS_DIR="${PROJECT_SOURCE_DIR}/.deps"
                           CW_CLANG="${CROSSWARP_CLANG}")
add_subdirectory(hip)
