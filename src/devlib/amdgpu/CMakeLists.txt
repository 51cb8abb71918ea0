# One file of bitcode serves every AMD architecture. clang links what a kernel needs of it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB inputs CONFIGURE_DEPENDS *.h compile_flags.txt ../pool.h ../../ir/ops.h)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM stem)
  list(APPEND parts ${CMAKE_CURRENT_BINARY_DIR}/${stem}.bc)
  add_custom_command(
    OUTPUT ${stem}.bc
    COMMAND ${CROSSWARP_CLANG} @compile_flags.txt -O2 -Xclang -disable-llvm-passes -emit-llvm
            -c ${source} -o ${CMAKE_CURRENT_BINARY_DIR}/${stem}.bc
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${source} ${inputs}
    VERBATIM)
endforeach()

set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/crosswarp/amdgpu.bc)
add_custom_command(OUTPUT ${library} COMMAND ${llvm_bindir}/llvm-link ${parts} -o ${library}
                   DEPENDS ${parts} VERBATIM)
add_custom_target(cw_amdgpu_library DEPENDS ${library})
