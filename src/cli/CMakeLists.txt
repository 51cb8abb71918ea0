file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(crosswarp ${sources})
target_link_libraries(crosswarp PRIVATE cw_hip_source cw_ptx cw_devices cjson)
