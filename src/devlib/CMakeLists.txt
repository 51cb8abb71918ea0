# The files in device/ are compiled with its compile_flags.txt, which clang-tidy and editors also read.
set(ptx ${CMAKE_CURRENT_BINARY_DIR}/textures.ptx)
add_custom_command(
  OUTPUT ${ptx}
  COMMAND ${CROSSWARP_CLANG} @compile_flags.txt -O2 -S textures.c -o ${ptx}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/device
  DEPENDS device/textures.c device/compile_flags.txt images.h
  VERBATIM)

cw_library(cw_devlib)
file(GLOB wgsl CONFIGURE_DEPENDS wgsl/*.wgsl)
set_source_files_properties(
  embed.c PROPERTIES OBJECT_DEPENDS "${ptx};${wgsl}" COMPILE_DEFINITIONS
  "CW_DEVLIB_FILE=\"${ptx}\";CW_WGSL_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/wgsl\"")

add_subdirectory(amdgpu)
