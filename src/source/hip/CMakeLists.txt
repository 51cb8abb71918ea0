cw_library(cw_hip_source USES cw_source)

file(GLOB data CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} names/*.txt support/*.h)
foreach(name IN LISTS data)
  configure_file(${name} ${PROJECT_BINARY_DIR}/share/crosswarp/hip/${name} COPYONLY)
endforeach()
