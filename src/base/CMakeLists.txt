cw_library(cw_base USES Threads::Threads m ${CMAKE_DL_LIBS})
set_property(SOURCE paths.c PROPERTY COMPILE_DEFINITIONS CW_BUILD_DIR="${PROJECT_BINARY_DIR}")
