add_front_end_objects(cw_cudart)
add_library(cw_cudart_personality OBJECT personality.c)
set(parts cw_cudart cw_cudart_twins cw_cudart_personality)
list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)
read_functions(exports cudart "IMPLEMENTED|MISSING" "\\1")

add_shared_front_end(ptxrt OBJECTS ${objects} EXPORTS ${exports})
add_shared_front_end(cudart DROP_IN libcudart.so.13 NODE libcudart.so.13
                     OBJECTS ${objects} EXPORTS ${exports})
add_drop_in_link(libcudart.so libcudart.so.13)

include(${PROJECT_SOURCE_DIR}/cmake/SealedArchive.cmake)
cw_sealed_archive(ptxrt_static OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libptxrt.a
                  OBJECTS ${parts} USES cw_runtime EXPORTS ${exports})
