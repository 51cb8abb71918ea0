add_front_end_objects(cw_driver)
read_functions(twins driver IMPLEMENTED "\\1")
list(FILTER twins INCLUDE REGEX "_pt..$")
list(TRANSFORM twins REPLACE "^(.*)_pt..$" "\\1=\\0")
target_compile_definitions(cw_driver_twins PRIVATE ${twins})

set(objects cw_cudart cw_cudart_twins cw_driver cw_driver_twins)
list(TRANSFORM objects REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>")
read_functions(exports driver "IMPLEMENTED|ALIAS|MISSING" "\\1")
read_functions(aliases driver ALIAS "\\1=\\2")
add_shared_front_end(cuda DROP_IN libcuda.so.1 OBJECTS ${objects} EXPORTS ${exports}
                     ALIASES ${aliases})
add_drop_in_link(libcuda.so libcuda.so.1)

# A build finds the driver here, without also finding a runtime of another version than its own.
add_drop_in_link(driver/libcuda.so ../libcuda.so.1)
add_drop_in_link(driver/libcuda.so.1 ../libcuda.so.1)
set_property(TARGET cuda APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../..")
