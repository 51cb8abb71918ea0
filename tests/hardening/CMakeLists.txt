add_library(faulty_system MODULE faulty_system.c)
set_target_properties(faulty_system PROPERTIES C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
