# find_package(Crosswarp) gives Crosswarp::command, Crosswarp::ptxrt for the CUDA runtime API, and
# Crosswarp::crosswarp for crosswarp.h.
if(NOT TARGET Crosswarp::command)
  get_filename_component(_crosswarp_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_executable(Crosswarp::command IMPORTED)
  set_target_properties(Crosswarp::command PROPERTIES IMPORTED_LOCATION "${_crosswarp_prefix}/bin/crosswarp")
  add_library(Crosswarp::ptxrt SHARED IMPORTED)
  set_target_properties(Crosswarp::ptxrt PROPERTIES
                        IMPORTED_LOCATION "${_crosswarp_prefix}/lib/libptxrt.so"
                        INTERFACE_INCLUDE_DIRECTORIES "${_crosswarp_prefix}/include/crosswarp")
  add_library(Crosswarp::crosswarp SHARED IMPORTED)
  set_target_properties(Crosswarp::crosswarp PROPERTIES
                        IMPORTED_LOCATION "${_crosswarp_prefix}/lib/libcrosswarp.so"
                        INTERFACE_INCLUDE_DIRECTORIES "${_crosswarp_prefix}/include")
  unset(_crosswarp_prefix)
endif()
