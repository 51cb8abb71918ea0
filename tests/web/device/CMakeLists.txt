add_library(cw_wasm_device STATIC wasm.c)
target_include_directories(cw_wasm_device PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(cw_wasm_device PRIVATE CW_SERVER="${CMAKE_CURRENT_SOURCE_DIR}/server.mjs")
target_link_libraries(cw_wasm_device PUBLIC cw_pipeline)

# The runtime again, with this as its only device.
add_library(cw_wasm_core SHARED only_device.c $<TARGET_OBJECTS:cw_runtime>)
target_link_libraries(cw_wasm_core PRIVATE cw_wasm_device cw_host cw_passes cw_ptx)
target_link_options(cw_wasm_core PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
set_target_properties(cw_wasm_core PROPERTIES OUTPUT_NAME crosswarp-core
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/wasm-device)
