# FLOWKEEP_SANITIZE: ASan, UBSan, assertions, and coverage for libFuzzer.
#
# FlowKeepSanitizers is for what runs in a compiler or in the tool. The
# runtimes go into users' programs, so their checks trap and need no library.
# FLOWKEEP_LLVM_BIN is where the tool and the tests find LLVM's programs.

set(FLOWKEEP_LLVM_BIN ${LLVM_TOOLS_BINARY_DIR})
add_library(FlowKeepSanitizers INTERFACE)
set(FLOWKEEP_RUNTIME_CHECKS "")
if(NOT FLOWKEEP_SANITIZE)
  return()
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "FLOWKEEP_SANITIZE needs clang.")
endif()

execute_process(OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND
  ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
cmake_path(GET asan PARENT_PATH asan_folder)

add_compile_options(-UNDEBUG -D_GLIBCXX_ASSERTIONS)
# Valgrind, which runs traced programs, cannot read DWARF 5.
set(FLOWKEEP_RUNTIME_CHECKS -fsanitize=undefined -fsanitize-trap=undefined -gdwarf-4)
target_compile_options(FlowKeepSanitizers INTERFACE
  -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fno-omit-frame-pointer)
target_link_options(FlowKeepSanitizers INTERFACE
  -fsanitize=address,undefined -shared-libasan LINKER:-rpath,${asan_folder})

# libLLVM does not know of the poison that our copies of its inline allocators
# would leave. With libFuzzer, clang puts libstdc++ before ASan.
set(asan_options allow_user_poisoning=0:verify_asan_link_order=0)
file(CONFIGURE OUTPUT ASanOptions.c
  CONTENT "const char *__asan_default_options(void) { return \"${asan_options}\"; }\n")
add_library(FlowKeepASanOptions OBJECT ${PROJECT_BINARY_DIR}/ASanOptions.c)
target_link_libraries(FlowKeepSanitizers INTERFACE $<TARGET_OBJECTS:FlowKeepASanOptions>)

# LLVM's programs are not sanitized, so those that can load the plugin start
# through a script that loads ASan first. They free little at their end.
set(FLOWKEEP_LLVM_BIN ${PROJECT_BINARY_DIR}/llvm)
file(MAKE_DIRECTORY ${FLOWKEEP_LLVM_BIN})
file(GLOB programs RELATIVE ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/*)
foreach(name ${programs})
  if(NOT name MATCHES "^(opt|llc|clang|clang\\+\\+|clang-22|ld.lld)$")
    file(CREATE_LINK ${LLVM_TOOLS_BINARY_DIR}/${name} ${FLOWKEEP_LLVM_BIN}/${name} SYMBOLIC)
    continue()
  endif()
  string(REGEX REPLACE "-22$" "" plain ${name})
  foreach(script ${plain} ${plain}-22)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/WithASan.sh.in ${FLOWKEEP_LLVM_BIN}/${script} @ONLY
      FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  endforeach()
endforeach()
