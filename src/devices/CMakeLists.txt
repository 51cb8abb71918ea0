file(GLOB host_sources CONFIGURE_DEPENDS host*.c)
add_library(cw_host STATIC ${host_sources})
target_link_libraries(cw_host PUBLIC cw_base)

add_subdirectory(vm)
add_subdirectory(cpu)
add_subdirectory(gpu)
add_subdirectory(webgpu)

add_library(cw_devices STATIC device.c)
target_link_libraries(cw_devices PUBLIC cw_cpu cw_vm cw_gpu cw_webgpu)
