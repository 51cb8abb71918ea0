cw_library(cw_wasm USES cw_simd)

# Each kernel is linked with runtime/, and with what it needs of wasi-libc and of LLVM's routines.
find_file(CROSSWARP_WASI_LIBC libc.a HINTS /usr/lib/wasm32-wasi NO_DEFAULT_PATH REQUIRED)
execute_process(COMMAND ${CROSSWARP_CLANG} --target=wasm32-wasi -print-libgcc-file-name
                OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

file(GLOB sources CONFIGURE_DEPENDS runtime/*.c ../simd/host/*.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM stem)
  set(part ${CMAKE_CURRENT_BINARY_DIR}/${stem}.o)
  list(APPEND parts ${part})
  # The whole path comes first, since Ninja cannot follow relative ones in the list of headers.
  add_custom_command(
    OUTPUT ${part}
    COMMAND ${CROSSWARP_CLANG} -I${PROJECT_SOURCE_DIR}/src @compile_flags.txt -O2 -MD -MF ${part}.d
            -c ${source} -o ${part}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/runtime
    DEPENDS ${source} runtime/compile_flags.txt
    DEPFILE ${part}.d
    VERBATIM)
endforeach()

set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/crosswarp/wasm.a)
add_custom_command(
  OUTPUT ${library}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${library}
  COMMAND ${llvm_bindir}/llvm-ar qcsL ${library} ${parts} ${builtins} ${CROSSWARP_WASI_LIBC}
  DEPENDS ${parts}
  VERBATIM)
add_custom_target(cw_wasm_library DEPENDS ${library})
