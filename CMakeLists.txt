cmake_minimum_required(VERSION 3.25)
project(crosswarp VERSION 0.1.0 LANGUAGES C)

include(cmake/Crosswarp.cmake)
include(cmake/LLVM.cmake)

# A folder may use only the folders before it.
foreach(folder base ir devlib ptx source python passes targets pipeline devices checks profiling
               runtime api corpus cli)
  add_subdirectory(src/${folder})
endforeach()

add_subdirectory(packaging)

option(CROSSWARP_TESTS "Build the tests" ON)
if(CROSSWARP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
