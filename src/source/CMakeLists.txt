cw_library(cw_source USES cw_ptx)
set_property(SOURCE nvcc.c PROPERTY COMPILE_DEFINITIONS CW_DEPS_DIR="${PROJECT_SOURCE_DIR}/.deps")
