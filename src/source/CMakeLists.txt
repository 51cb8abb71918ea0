cw_library(cw_source USES cw_ptx)
target_compile_definitions(cw_source PRIVATE CW_DEPS_DIR="${PROJECT_SOURCE_DIR}/.deps"
                           PUBLIC CW_CLANG="${CROSSWARP_CLANG}")

find_library(LIBCLANG NAMES clang HINTS ${llvm_libdir} REQUIRED)
file(REAL_PATH ${LIBCLANG} libclang_file)
execute_process(COMMAND ${CROSSWARP_CLANG} -print-resource-dir OUTPUT_VARIABLE resource_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
target_compile_definitions(cw_source PUBLIC CW_LIBCLANG="${libclang_file}"
                           CW_CLANG_RESOURCES="${resource_folder}")
target_include_directories(cw_source SYSTEM PUBLIC ${llvm_includedir})

add_subdirectory(hip)
add_subdirectory(import)
add_subdirectory(standalone)
