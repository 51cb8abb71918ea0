file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(version|statuses)\\.c$")
add_library(cw_cublas OBJECT ${sources})
target_compile_definitions(cw_cublas PRIVATE
  CW_SERIAL_OPENBLAS="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-serial/libopenblas.so.0")
add_library(cw_cublas_statuses OBJECT statuses.c)
add_library(cw_cublas_lt OBJECT ../cublas_lt/missing.c)

# add_blas_library(NAME FOLDER MAJOR): libNAME.so.MAJOR, with the functions of that folder.
function(add_blas_library name folder major)
  read_functions(exports ${folder} "IMPLEMENTED|ALIAS|MISSING" "\\1")
  read_functions(aliases ${folder} ALIAS "\\1=\\2")
  set(objects cw_${folder} cw_cublas_statuses cw_cublas_version${major})
  list(TRANSFORM objects REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>")
  add_shared_front_end(${name}${major} DROP_IN lib${name}.so.${major} NODE lib${name}.so.${major}
                       OBJECTS ${objects} EXPORTS ${exports} ALIASES ${aliases})
  target_link_libraries(${name}${major} PRIVATE m)
endfunction()

foreach(version 120901 130100)
  string(SUBSTRING ${version} 0 2 major)
  add_library(cw_cublas_version${major} OBJECT version.c)
  target_compile_definitions(cw_cublas_version${major} PRIVATE CW_CUBLAS_VERSION=${version})
  add_blas_library(cublas cublas ${major})
  add_blas_library(cublasLt cublas_lt ${major})
endforeach()
add_library_links(cublas13 libcublas.so 13)
add_library_links(cublasLt13 libcublasLt.so 13)
