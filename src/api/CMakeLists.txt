cw_add_subdirectories()
