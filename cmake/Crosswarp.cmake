# Compiler settings and the helpers that every folder's CMakeLists.txt uses.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
# Assertions stay on: a wrong answer costs more than they do.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE CW_VERSION="${PROJECT_VERSION}")
# Contraction is off because a fused multiply-add in the host code would change results.
add_compile_options(-Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -ffp-contract=off)
include_directories(${PROJECT_SOURCE_DIR}/src)

set(CROSSWARP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(CROSSWARP_SANITIZE)
  add_compile_options(-fsanitize=${CROSSWARP_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CROSSWARP_SANITIZE})
endif()

find_package(Threads REQUIRED)

# cw_library(NAME [USES library...]): a static library of the C files in the current folder.
function(cw_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# cw_embed(SOURCE FILE): gives the C file the other's path as CW_EMBEDDED_FILE, for CW_EMBED().
function(cw_embed source file)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${path}
                              COMPILE_DEFINITIONS "CW_EMBEDDED_FILE=\"${path}\"")
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(cw_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# cw_unit_tests(library...): each test_*.c in the current folder is a cmocka program, labelled
# "unit". The folder's other C files are linked into each.
function(cw_unit_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB tests CONFIGURE_DEPENDS test_*.c)
  file(GLOB support CONFIGURE_DEPENDS *.c)
  list(REMOVE_ITEM support ${tests})
  foreach(source IN LISTS tests)
    cmake_path(GET source STEM stem)
    set(name ${folder}_${stem})
    add_executable(${name} ${source} ${support})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${name} PRIVATE ${ARGN} cmocka)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
  endforeach()
endfunction()

# cw_runtime_with_only(NAME): the runtime again, in NAME-device/, with cw_NAME_device as its one device.
function(cw_runtime_with_only name)
  set(core cw_${name}_core)
  add_library(${core} SHARED ${PROJECT_SOURCE_DIR}/tests/support/only_device.c
                             $<TARGET_OBJECTS:cw_runtime>)
  target_compile_definitions(${core} PRIVATE CW_ONLY_DEVICE=cw_${name}_device)
  target_link_libraries(${core} PRIVATE cw_${name}_device cw_checks cw_profiling cw_passes cw_ptx)
  target_link_options(${core} PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
  set_target_properties(${core} PROPERTIES OUTPUT_NAME crosswarp-core
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${name}-device)
endfunction()
