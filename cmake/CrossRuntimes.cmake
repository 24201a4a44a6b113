# Builds the runtimes for each other target that clang can link a program for.
# They go into lib/flowkeep/TRIPLE, where `flowkeep cc` looks for them.

include(ExternalProject)
set(FLOWKEEP_TARGETS "aarch64-linux-gnu;arm-linux-gnueabihf;x86_64-linux-gnu"
  CACHE STRING "The targets to build runtimes for, if their toolchains are present")
set(FLOWKEEP_TARGET_FLAGS "" CACHE STRING "Clang's flags for those targets, such as a --sysroot")

set(clang ${LLVM_TOOLS_BINARY_DIR}/clang)
set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/target-probe)
file(CONFIGURE OUTPUT ${probe}.c CONTENT "#include <errno.h>\nint main(void) { return errno; }\n")
separate_arguments(target_flags NATIVE_COMMAND "${FLOWKEEP_TARGET_FLAGS}")
execute_process(COMMAND ${clang} -print-target-triple OUTPUT_VARIABLE native OUTPUT_STRIP_TRAILING_WHITESPACE)
string(REGEX REPLACE "-[a-z]+-linux" "-linux" native "${native}")

foreach(triple IN LISTS FLOWKEEP_TARGETS)
  execute_process(COMMAND ${clang} --target=${triple} ${target_flags} -fuse-ld=lld ${probe}.c -o ${probe}
    RESULT_VARIABLE is_missing OUTPUT_QUIET ERROR_QUIET)
  if(is_missing OR triple STREQUAL native)
    continue()
  endif()
  message(STATUS "FlowKeep: building the runtimes for ${triple}")
  set(folder ${PROJECT_BINARY_DIR}/lib/flowkeep/${triple})
  ExternalProject_Add(flowkeep-runtimes-${triple}
    SOURCE_DIR ${PROJECT_SOURCE_DIR}/runtime
    PREFIX ${PROJECT_BINARY_DIR}/runtime/${triple}
    CMAKE_ARGS --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Linux
      -DCMAKE_C_COMPILER=${clang} -DCMAKE_C_COMPILER_TARGET=${triple}
      -DCMAKE_C_FLAGS=${FLOWKEEP_TARGET_FLAGS} -DFLOWKEEP_WERROR=${FLOWKEEP_WERROR}
      -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DCMAKE_SHARED_LINKER_FLAGS=-fuse-ld=lld
      -DCMAKE_ARCHIVE_OUTPUT_DIRECTORY=${folder} -DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${folder}
    BUILD_ALWAYS ON LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON INSTALL_COMMAND "")
  install(DIRECTORY ${folder} DESTINATION lib/flowkeep)
endforeach()
