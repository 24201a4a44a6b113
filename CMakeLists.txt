cmake_minimum_required(VERSION 3.20)
project(FlowKeep VERSION 0.1.0 LANGUAGES C CXX)

option(FLOWKEEP_WERROR "Treat warnings as errors" OFF)
option(FLOWKEEP_SANITIZE "Check FlowKeep itself with ASan and UBSan" OFF)
option(FLOWKEEP_BUILD_TESTS "Build the unit tests and the benchmark's tool" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(LLVM 22.1 QUIET CONFIG HINTS /usr/lib/llvm-22)
if(NOT LLVM_FOUND)
  list(REMOVE_DUPLICATES LLVM_CONSIDERED_VERSIONS)
  message(FATAL_ERROR "FlowKeep needs LLVM 22.1, and found only these versions: "
    "[${LLVM_CONSIDERED_VERSIONS}]. Install llvm-22-dev, or set LLVM_DIR.")
endif()
# `flowkeep cc` reads commands with clang's table of options.
if(NOT EXISTS ${LLVM_INCLUDE_DIR}/clang/Options/Options.inc)
  find_path(CLANG_INCLUDE_DIR clang/Options/Options.inc HINTS ${LLVM_INSTALL_PREFIX}/include)
  if(NOT CLANG_INCLUDE_DIR)
    message(FATAL_ERROR "FlowKeep needs clang's headers. Install libclang-22-dev.")
  endif()
  include_directories(SYSTEM ${CLANG_INCLUDE_DIR})
endif()
# libLLVM links the system's Z3, and a process can hold only one.
find_path(Z3_INCLUDE_DIR z3.h PATH_SUFFIXES z3 REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)

include(cmake/FlowKeepTargets.cmake)

add_subdirectory(runtime)
include(cmake/CrossRuntimes.cmake)
# `flowkeep cc` finds the headers beside the libraries.
foreach(header Runtime.h Trace.h)
  configure_file(include/flowkeep/${header} include/flowkeep/${header} COPYONLY)
endforeach()
add_subdirectory(lib)
add_subdirectory(tools)
# A project that takes FlowKeep by FetchContent has the package's names.
add_executable(FlowKeep::flowkeep ALIAS flowkeep)
add_subdirectory(examples)
include(cmake/Install.cmake)
if(FLOWKEEP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
  add_subdirectory(bench)
endif()
