cw_library(cw_hip_source USES cw_source)
find_library(LIBCLANG NAMES clang HINTS ${llvm_libdir} REQUIRED)
file(REAL_PATH ${LIBCLANG} libclang_file)
execute_process(COMMAND ${CROSSWARP_CLANG} -print-resource-dir OUTPUT_VARIABLE resource_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
target_compile_definitions(cw_hip_source PRIVATE CW_LIBCLANG="${libclang_file}"
                           CW_CLANG_RESOURCES="${resource_folder}")
target_include_directories(cw_hip_source SYSTEM PRIVATE ${llvm_includedir})

file(GLOB data CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} names/*.txt support/*.h)
foreach(name IN LISTS data)
  configure_file(${name} ${PROJECT_BINARY_DIR}/share/crosswarp/hip/${name} COPYONLY)
endforeach()
