add_subdirectory(llvm)
add_subdirectory(simd)
