set(CMAKE_C_VISIBILITY_PRESET default)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand_ins)

add_library(amdhip64 SHARED hip_devices.c hip_memory.c hip_modules.c waves.c intrinsics.c memory.c)
set_target_properties(amdhip64 PROPERTIES SOVERSION 6)
target_include_directories(amdhip64 SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/.deps/hip/include)
target_compile_definitions(amdhip64 PRIVATE __HIP_PLATFORM_AMD__ LLVM_FOLDER="${llvm_bindir}"
                           RETARGET="${CMAKE_CURRENT_SOURCE_DIR}/retarget.py")
# The checked longjmp refuses to change stacks.
target_compile_options(amdhip64 PRIVATE -U_FORTIFY_SOURCE)
target_link_libraries(amdhip64 PRIVATE cw_base)

add_library(nvidia_driver SHARED cuda_driver.c memory.c)
set_target_properties(nvidia_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(nvidia_driver SYSTEM PRIVATE $ENV{CUDA_HOME}/include
                           ${PROJECT_SOURCE_DIR}/.deps/cuda/include)
target_link_libraries(nvidia_driver PRIVATE cw_vm cw_ptx)
