cw_library(cw_source_import USES cw_source)

find_library(LIBLLVM NAMES LLVM HINTS ${llvm_libdir} REQUIRED)
file(REAL_PATH ${LIBLLVM} libllvm_file)
target_compile_definitions(cw_source_import PRIVATE CW_LIBLLVM="${libllvm_file}")

# clang includes these whatever the program uses, and a toolkit may lack them.
foreach(name curand_mtgp32_kernel.h texture_fetch_functions.h)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/share/crosswarp/clang/${name} CONTENT "")
endforeach()
configure_file(prelude.cuh ${PROJECT_BINARY_DIR}/share/crosswarp/clang COPYONLY)
