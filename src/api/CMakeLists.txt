if(NOT TARGET cw_ptx)
  return()
endif()

cw_add_subdirectories()
