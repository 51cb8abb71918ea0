add_subdirectory(llvm)
add_subdirectory(simd)
add_subdirectory(amdgpu)
add_subdirectory(wgsl)
