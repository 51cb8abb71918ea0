file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB twinned_sources CONFIGURE_DEPENDS twinned/*.c)
include_directories(${PROJECT_SOURCE_DIR}/include)
add_library(cw_cudart OBJECT ${sources} ${twinned_sources})
add_library(cw_cudart_twins OBJECT ${twinned_sources})
target_compile_definitions(cw_cudart_twins PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
set(objects $<TARGET_OBJECTS:cw_cudart> $<TARGET_OBJECTS:cw_cudart_twins>)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS functions.def)
file(STRINGS functions.def exports REGEX "^[A-Z]+\\(")
list(TRANSFORM exports REPLACE "^[A-Z]+\\((.*)\\)$" "\\1")

# Both shared libraries are this front end over the one core. `node` is the symbol version, if any.
function(add_shared_front_end target node core_folder)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  list(JOIN exports ";\n" names)
  file(CONFIGURE OUTPUT ${script} CONTENT "${node} {\nglobal:\n${names};\nlocal: *;\n};\n")
  add_library(${target} SHARED ${objects})
  target_link_libraries(${target} PRIVATE cw_core)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script}
                      LINKER:--no-undefined-version LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script} LINKER_LANGUAGE C
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH ${core_folder})
endfunction()

add_shared_front_end(ptxrt "" "$ORIGIN")
# It has a folder to itself, so that it hides NVIDIA's library only when that is wanted.
add_shared_front_end(cudart libcudart.so.13 "$ORIGIN/..")
set_target_properties(cudart PROPERTIES SOVERSION 13
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/crosswarp)

include(${PROJECT_SOURCE_DIR}/cmake/SealedArchive.cmake)
cw_sealed_archive(ptxrt_static OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libptxrt.a
                  OBJECTS cw_cudart cw_cudart_twins USES cw_runtime EXPORTS ${exports})
