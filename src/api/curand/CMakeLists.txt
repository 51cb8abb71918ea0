file(GLOB sources CONFIGURE_DEPENDS *.c)
read_functions(exports curand "IMPLEMENTED|MISSING" "\\1")
add_shared_front_end(curand DROP_IN libcurand.so.10 NODE libcurand.so.10 OBJECTS ${sources}
                     EXPORTS ${exports})
target_link_libraries(curand PRIVATE m)
add_library_links(curand libcurand.so 10)
