include_directories(${PROJECT_SOURCE_DIR}/include)
# The version scripts say what each library exports.
set(CMAKE_C_VISIBILITY_PRESET default)
# The drop-in libraries have a folder to themselves, so they hide NVIDIA's only when that is wanted.
set(drop_in_folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/crosswarp)

# Gives the rows of a folder's functions.def that have one of those kinds, rewritten by `pattern`,
# in which \\1 is the function and \\2 the row's last argument, if it has several.
function(read_functions result folder kinds pattern)
  set(table ${PROJECT_SOURCE_DIR}/src/api/${folder}/functions.def)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
  file(STRINGS ${table} rows REGEX "^(${kinds})\\(")
  list(TRANSFORM rows REPLACE "^[A-Z]+\\(([^,]+)\\)$" "(\\1, -)")
  list(TRANSFORM rows REPLACE "^[A-Z]*\\(([^,]+).*, ([^,]+)\\)$" "${pattern}")
  set(${result} ${rows} PARENT_SCOPE)
endfunction()

# NAME has the folder's files. NAME_twins has those in twinned/ again, for per-thread default streams.
function(add_front_end_objects name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  file(GLOB twinned_sources CONFIGURE_DEPENDS twinned/*.c)
  list(FILTER sources EXCLUDE REGEX "/personality\\.c$")
  add_library(${name} OBJECT ${sources} ${twinned_sources})
  add_library(${name}_twins OBJECT ${twinned_sources})
  target_compile_definitions(${name}_twins PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
endfunction()

# A shared library over the one core. NODE is its symbol version, and ALIASES are NAME=TARGET.
function(add_shared_front_end target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NODE;DROP_IN" "OBJECTS;EXPORTS;ALIASES")
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  list(JOIN arg_EXPORTS ";\n" names)
  file(CONFIGURE OUTPUT ${script} CONTENT "${arg_NODE} {\nglobal:\n${names};\nlocal: *;\n};\n")
  list(TRANSFORM arg_ALIASES PREPEND LINKER:--defsym=)
  add_library(${target} SHARED ${arg_OBJECTS})
  target_link_libraries(${target} PRIVATE cw_core)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script} ${arg_ALIASES}
                      LINKER:--no-undefined-version LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
  if(NOT CROSSWARP_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script} LINKER_LANGUAGE C
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
  if(arg_DROP_IN)
    set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" INSTALL_RPATH "$ORIGIN/.."
                          OUTPUT_NAME ${arg_DROP_IN} LIBRARY_OUTPUT_DIRECTORY ${drop_in_folder})
  endif()
endfunction()

# Makes a symbolic link in the folder of the drop-in libraries.
function(add_drop_in_link link target)
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${drop_in_folder}/${parent})
  file(CREATE_LINK ${target} ${drop_in_folder}/${link} SYMBOLIC)
endfunction()

# Lets a build link to a drop-in library by its plain name, also in a toolkit that lacks NVIDIA's.
function(add_library_links target name version)
  add_drop_in_link(${name} ${name}.${version})
  add_drop_in_link(driver/${name} ../${name}.${version})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../..")
endfunction()

add_subdirectory(cudart)
add_subdirectory(cudart12)
add_subdirectory(driver)
add_subdirectory(cublas)
add_subdirectory(curand)
add_subdirectory(crosswarp)
