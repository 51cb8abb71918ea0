add_front_end_objects(cw_cudart12)
set(parts cw_cudart cw_cudart_twins cw_cudart_personality cw_cudart12 cw_cudart12_twins)
list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)

read_functions(adapted cudart12 ADAPTED "\\1")
read_functions(renames cudart12 ADAPTED "\\1 cw_13_\\1\ncw_12_\\1 \\1\n")
string(JOIN "" renames ${renames})
file(CONFIGURE OUTPUT renames.txt CONTENT "${renames}")
add_custom_command(
  OUTPUT cudart12.o
  COMMAND ${CMAKE_LINKER} -r -o joined.o ${objects}
  COMMAND ${CMAKE_OBJCOPY} --redefine-syms=renames.txt joined.o cudart12.o
  DEPENDS ${parts} ${objects} ${CMAKE_CURRENT_BINARY_DIR}/renames.txt
  COMMAND_EXPAND_LISTS VERBATIM)

read_functions(aliases cudart12 RENAMED "\\1=\\2")
foreach(name IN LISTS adapted)
  list(TRANSFORM aliases REPLACE "=${name}$" "=cw_13_${name}")
endforeach()

read_functions(exports cudart "IMPLEMENTED|MISSING" "\\1")
read_functions(added cudart12 "ADAPTED|RENAMED|MISSING" "\\1")
read_functions(absent cudart12 ABSENT "\\1")
list(APPEND exports ${added})
list(REMOVE_ITEM exports ${absent})
list(REMOVE_DUPLICATES exports)
add_shared_front_end(cudart12 DROP_IN libcudart.so.12 NODE libcudart.so.12
                     OBJECTS cudart12.o EXPORTS ${exports} ALIASES ${aliases})
