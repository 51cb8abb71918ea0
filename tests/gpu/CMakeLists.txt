if(NOT CROSSWARP_SANITIZE)
  add_subdirectory(stand_ins)
endif()
