cw_library(cw_rust USES cw_passes)

add_subdirectory(original)
