# The settings that every target shares.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${FLOWKEEP_WERROR}>:-Werror>)
# From version 15, libstdc++ asks for unrolling that clang may not do.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles("#include <cstddef>\nstatic_assert(_GLIBCXX_RELEASE >= 15);\nint main() {}" FLOWKEEP_HAS_UNROLL_HINTS)
if(FLOWKEEP_HAS_UNROLL_HINTS)
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 20)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--warning-suppression-mappings=${CMAKE_CURRENT_LIST_DIR}/ClangSuppressions.txt>)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Sanitize.cmake)

# What a user of the public headers needs.
add_library(FlowKeepHeaders INTERFACE)
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_compile_options(FlowKeepHeaders INTERFACE ${llvm_definitions})
target_compile_features(FlowKeepHeaders INTERFACE cxx_std_17)
target_include_directories(FlowKeepHeaders INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(FlowKeepHeaders SYSTEM INTERFACE "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS}>")
target_link_libraries(FlowKeepHeaders INTERFACE LLVM)

# What FlowKeep's own code needs besides.
add_library(FlowKeepInternals INTERFACE)
target_include_directories(FlowKeepInternals INTERFACE
  ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(FlowKeepInternals INTERFACE
  FLOWKEEP_VERSION="${PROJECT_VERSION}")
target_compile_options(FlowKeepInternals INTERFACE -fno-exceptions -fno-semantic-interposition
  # Without this, ccache misses whenever a precompiled header is rebuilt.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_link_libraries(FlowKeepInternals INTERFACE FlowKeepHeaders FlowKeepSanitizers)

# flowkeep_layer(NAME [USES_IR] [TOOL_ONLY] SOURCES...): one folder of lib/.
function(flowkeep_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "USES_IR;TOOL_ONLY" "" "")
  add_library(${name} OBJECT ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE FlowKeepInternals)
  if(NOT arg_TOOL_ONLY)
    set_property(GLOBAL APPEND PROPERTY FLOWKEEP_LAYERS ${name})
  endif()
  if(NOT arg_USES_IR)
    return()
  elseif(name STREQUAL FlowKeepProfile)
    target_precompile_headers(${name} PRIVATE
      <llvm/Analysis/DomTreeUpdater.h> <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>
      <llvm/IR/PassManager.h> <llvm/IR/PatternMatch.h> <llvm/IR/ValueMap.h>)
  else()
    target_precompile_headers(${name} REUSE_FROM FlowKeepProfile)
  endif()
endfunction()

# Links the layers of FlowKeep.so into TARGET. That library exports only its public
# interface, so a program that uses more has a copy of its own.
function(flowkeep_link_layers target)
  get_property(layers GLOBAL PROPERTY FLOWKEEP_LAYERS)
  target_link_libraries(${target} PRIVATE
    ${layers} FlowKeepInternals ${Z3_LIBRARY} ${CMAKE_DL_LIBS})
endfunction()
