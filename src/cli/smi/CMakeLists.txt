add_executable(nvidia-smi main.c)
target_link_libraries(nvidia-smi PRIVATE cw_ptx cw_host)
# Only `crosswarp run` puts this folder on PATH.
set_target_properties(nvidia-smi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/crosswarp)
