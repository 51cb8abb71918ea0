file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(cw_runtime STATIC ${sources})
target_link_libraries(cw_runtime PUBLIC cw_checks cw_profiling cw_devices cw_passes cw_ptx)

# The front ends all link to this one library, so that a process has one runtime.
add_library(cw_core SHARED $<TARGET_OBJECTS:cw_runtime>)
target_link_libraries(cw_core PRIVATE cw_checks cw_profiling cw_devices cw_passes cw_ptx)
target_link_libraries(cw_core INTERFACE Threads::Threads)
set_target_properties(cw_core PROPERTIES OUTPUT_NAME crosswarp-core LINKER_LANGUAGE C)
# Its threads and exit handlers outlive any dlclose.
target_link_options(cw_core PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
                    LINKER:--exclude-libs,ALL)
