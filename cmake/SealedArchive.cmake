# A static library that needs nothing but the C library, and whose insides cannot clash with a
# program's own symbols.

# Adds to `archives`, in the caller's scope, the static form of a library and of all that it uses.
function(cw_collect_archives library)
  if(library MATCHES "^(Threads::Threads|m|dl|::@.*)$" OR library IN_LIST visited)
    return()
  endif()
  list(APPEND visited ${library})
  if(TARGET ${library})
    list(APPEND archives $<TARGET_FILE:${library}>)
    get_property(uses TARGET ${library} PROPERTY LINK_LIBRARIES)
    foreach(used IN LISTS uses)
      cw_collect_archives(${used})
    endforeach()
  else()
    cmake_path(GET library STEM name)
    string(REGEX REPLACE "^lib" "" name ${name})
    find_library(CROSSWARP_STATIC_${name} lib${name}.a REQUIRED)
    list(APPEND archives ${CROSSWARP_STATIC_${name}})
  endif()
  return(PROPAGATE archives visited)
endfunction()

# cw_sealed_archive(NAME OUTPUT file OBJECTS target... USES library EXPORTS symbol...): links the
# objects and what they need into one object, makes its other symbols local, and archives it.
function(cw_sealed_archive name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT;USES" "OBJECTS;EXPORTS")
  set(archives)
  set(visited)
  cw_collect_archives(${arg_USES})
  list(TRANSFORM arg_OBJECTS REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)
  list(JOIN arg_EXPORTS "\n" exports)
  file(CONFIGURE OUTPUT ${name}.exports CONTENT "${exports}\n")

  add_custom_command(
    OUTPUT ${arg_OUTPUT}
    COMMAND ${CMAKE_LINKER} -r -o ${name}.o ${objects} --start-group ${archives} --end-group
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbols=${name}.exports ${name}.o
    COMMAND ${CMAKE_COMMAND} -E rm -f ${arg_OUTPUT}
    COMMAND ${CMAKE_AR} rcs ${arg_OUTPUT} ${name}.o
    DEPENDS ${arg_OBJECTS} ${objects} ${archives} ${CMAKE_CURRENT_BINARY_DIR}/${name}.exports
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${arg_OUTPUT})
endfunction()
