if(TARGET cw_cpu)
  add_executable(compile_kernels compile_kernels.c)
  set_target_properties(compile_kernels PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(compile_kernels PRIVATE cw_cpu cw_ptx)
endif()
