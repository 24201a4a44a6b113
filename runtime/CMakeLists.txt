# The runtimes. For each other target this folder is built again, as a project
# of its own.
cmake_minimum_required(VERSION 3.20)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(FlowKeepRuntimes LANGUAGES C)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_compile_options(-Qunused-arguments -Wall -Wextra -Wpedantic $<$<BOOL:${FLOWKEEP_WERROR}>:-Werror>)
endif()

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" FLOWKEEP_IS_X86)
check_symbol_exists(__aarch64__ "" FLOWKEEP_IS_AARCH64)
set(processor Generic)
if(FLOWKEEP_IS_X86)
  set(processor X86)
elseif(FLOWKEEP_IS_AARCH64)
  set(processor AArch64)
  # One object without these marks would turn protection off for a program, and
  # libgcc's atomics may lack them.
  add_compile_options(-mbranch-protection=standard -mno-outline-atomics)
endif()

add_compile_definitions(_GNU_SOURCE)
include_directories(. ../include)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
# Files are finished from destructors of reserved priority.
add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-prio-ctor-dtor>)

set(format Format/Buffer.c Format/Counters.c Format/Image.c Format/Index.c
  Format/SideFile.c Format/SideFiles.c Format/Trim.c)
if(TARGET FlowKeepSanitizers)
  # FlowKeep.so reads and adds profiles with the same code as the runtime.
  add_library(FlowKeepImage OBJECT ${format})
  set_property(GLOBAL APPEND PROPERTY FLOWKEEP_LAYERS FlowKeepImage)
  target_link_libraries(FlowKeepImage PRIVATE FlowKeepSanitizers)
endif()

# The runtimes run on the program's stacks, which may be small. They also run before thread-local storage exists, which
# is where the stack protector keeps its guard.
add_compile_options(${FLOWKEEP_RUNTIME_CHECKS} -Wframe-larger-than=2048 -fno-stack-protector)

add_library(flowkeep_rt STATIC ${format} Common/Output.c Common/Shelter.c
  Profile/Arena.c Profile/CallSlot.c Profile/Contexts.c Profile/Instances.c Profile/Mapping.c
  Profile/Pool.c Profile/ProfileWriter.c Profile/Runtime.c Profile/Saving.c Profile/SideWriter.c
  Profile/Table.c Profile/Targets.c Profile/Threads.c)
# Lazy binding alone takes kilobytes of stack. The tracer is bound at once, and
# in a static PIE starts before its table of addresses is filled in.
target_compile_options(flowkeep_rt PRIVATE -fno-plt)
set_source_files_properties(Trace/Object.c Trace/Generic/Refill.c PROPERTIES COMPILE_OPTIONS -fno-plt)

# Traces hold addresses of 64 bits.
if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  return()
endif()
# A thread's accesses must reach one buffer, whichever library makes them. So
# the tracer is shared, and the archive has it only for static programs.
add_library(FlowKeepTracer OBJECT Format/Buffer.c Common/Output.c Common/Shelter.c
  Trace/Catalog.c Trace/File.c Trace/Pack.c Trace/Runtime.c Trace/Sink.c Trace/Thread.c Trace/Writer.c)
add_library(flowkeep_trace STATIC $<TARGET_OBJECTS:FlowKeepTracer> Trace/Advance.c Trace/Object.c
  Trace/StaticStart.c Trace/${processor}/Refill.c Trace/${processor}/Storage.c)
add_library(flowkeep_tracer SHARED $<TARGET_OBJECTS:FlowKeepTracer> Trace/SharedStart.c)
set_target_properties(flowkeep_tracer PROPERTIES SOVERSION 1)
target_link_options(flowkeep_tracer PRIVATE LINKER:-z,nodelete LINKER:-z,now)
