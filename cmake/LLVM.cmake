# Finds LLVM, and the clang and lld that go with it.
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config-20 llvm-config-21 llvm-config REQUIRED)
foreach(setting version includedir libdir bindir libs)
  execute_process(COMMAND ${LLVM_CONFIG} --link-shared --${setting} OUTPUT_VARIABLE llvm_${setting}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(llvm_version VERSION_LESS 19)
  message(FATAL_ERROR "Crosswarp needs LLVM 19 or newer, and ${LLVM_CONFIG} is ${llvm_version}")
endif()
find_program(LLD NAMES ld.lld HINTS ${llvm_bindir} REQUIRED)
find_program(CROSSWARP_CLANG NAMES clang HINTS ${llvm_bindir} REQUIRED)
find_program(ADDR2LINE NAMES llvm-addr2line HINTS ${llvm_bindir} REQUIRED)
