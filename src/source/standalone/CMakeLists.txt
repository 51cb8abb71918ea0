file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(cw_source PRIVATE ${sources})

configure_file(support/link.c ${PROJECT_BINARY_DIR}/share/crosswarp/clang/link.c COPYONLY)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include/crosswarp SYMBOLIC)
