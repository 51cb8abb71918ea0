file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(crosswarp ${sources})
target_link_libraries(crosswarp PRIVATE cw_corpus cw_hip_source cw_ptx cw_devices cw_rust_original cjson)
target_compile_definitions(crosswarp PRIVATE CW_ADDR2LINE="${ADDR2LINE}")

# What `translate --to web` puts beside the kernels: the package, and the files that import it.
set(web ${PROJECT_BINARY_DIR}/share/crosswarp/web)
file(GLOB package CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bindings/js/src/*)
file(GLOB front CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bindings/js/folder/*)
file(MAKE_DIRECTORY ${web}/crosswarp)
foreach(file IN LISTS package)
  configure_file(${file} ${web}/crosswarp COPYONLY)
endforeach()
foreach(file IN LISTS front)
  configure_file(${file} ${web} COPYONLY)
endforeach()

# What `translate --to rust --crate` puts beside the kernels.
set(crate ${PROJECT_SOURCE_DIR}/bindings/rust)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${crate} ${crate}/src/*.rs ${crate}/macros/src/*.rs)
foreach(file Cargo.toml macros/Cargo.toml ${files})
  configure_file(${crate}/${file} ${PROJECT_BINARY_DIR}/share/crosswarp/rust/crosswarp/${file} COPYONLY)
endforeach()

add_subdirectory(smi)
add_subdirectory(cubins)
