add_library(crosswarp-cubins MODULE preload.c)
set_target_properties(crosswarp-cubins PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/crosswarp)
