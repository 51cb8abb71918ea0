add_library(cw_test_support STATIC support/run.c support/trace.c)
target_include_directories(cw_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cw_test_support PUBLIC cw_vm)

cw_add_subdirectories()
