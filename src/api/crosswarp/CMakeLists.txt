# libcrosswarp has the functions of crosswarp.h.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cw_public SHARED ${sources})
target_link_libraries(cw_public PRIVATE cw_core cw_gpu)
target_link_options(cw_public PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(cw_public PROPERTIES OUTPUT_NAME crosswarp BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH "$ORIGIN")
