set(installed ${PROJECT_SOURCE_DIR}/.deps/webgpu)
find_path(CROSSWARP_WEBGPU_HEADERS wgpu.h HINTS ${installed}/include PATH_SUFFIXES webgpu REQUIRED)
find_library(CROSSWARP_WGPU wgpu_native HINTS ${installed}/lib REQUIRED)

cw_library(cw_webgpu USES cw_gpu cw_wgsl)
target_include_directories(cw_webgpu SYSTEM PRIVATE ${CROSSWARP_WEBGPU_HEADERS})
target_compile_definitions(cw_webgpu PRIVATE CW_WGPU="${CROSSWARP_WGPU}")
