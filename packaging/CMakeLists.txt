# The installed tree has the build tree's layout, which cw_install_path() relies on.
install(TARGETS crosswarp ptxrt cw_core cw_public RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS crosswarp-worker DESTINATION libexec)
install(TARGETS nvidia-smi DESTINATION libexec/crosswarp)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/crosswarp DESTINATION lib)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/crosswarp DESTINATION share)
# Headers with NVIDIA's names stay out of the compiler's usual path.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include/crosswarp)
install(FILES ${PROJECT_SOURCE_DIR}/include/crosswarp.h DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/crosswarp)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/crosswarp)
install(FILES completion.sh DESTINATION share/bash-completion/completions RENAME crosswarp)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(CrosswarpConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES CrosswarpConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/CrosswarpConfigVersion.cmake
        DESTINATION lib/cmake/Crosswarp)
configure_file(crosswarp.pc.in crosswarp.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/crosswarp.pc DESTINATION lib/pkgconfig)

add_custom_command(
  OUTPUT crosswarp.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:crosswarp> -DOUTPUT=crosswarp.1
          -P ${CMAKE_CURRENT_SOURCE_DIR}/ManPage.cmake
  DEPENDS crosswarp ManPage.cmake
  VERBATIM)
add_custom_target(man_page ALL DEPENDS crosswarp.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/crosswarp.1 DESTINATION share/man/man1)

string(REGEX MATCH "^[0-9]+" llvm ${llvm_version})
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Crosswarp developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs CUDA programs without an NVIDIA GPU")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# dpkg-shlibdeps finds the libraries that are linked. The others are run, or loaded by name.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm}, lld-${llvm}, llvm-${llvm}, libclang1-${llvm}, libopenblas0")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libvulkan1)
include(CPack)
