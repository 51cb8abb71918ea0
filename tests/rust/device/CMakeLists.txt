add_library(cw_rust_device STATIC rust.c)
target_compile_definitions(cw_rust_device PRIVATE CW_SHIM="${CMAKE_CURRENT_SOURCE_DIR}/shim.rs"
                           CW_CRATE="${PROJECT_SOURCE_DIR}/build/rust/release")
target_link_libraries(cw_rust_device PUBLIC cw_rust_original cw_host)
cw_runtime_with_only(rust)
