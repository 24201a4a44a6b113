# FlowKeep.so merges profiles with the same code as the runtime.
add_library(FlowKeepImage OBJECT Image.c)
add_library(flowkeep_rt STATIC $<TARGET_OBJECTS:FlowKeepImage>
  Output.c Peers.c ProfileWriter.c Runtime.c Table.c Units.c)
set_property(GLOBAL APPEND PROPERTY FLOWKEEP_LAYERS FlowKeepImage)

foreach(target FlowKeepImage flowkeep_rt)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  # The profile is written from a destructor of reserved priority.
  target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU>:-Wno-prio-ctor-dtor>)
endforeach()

# `flowkeep cc` finds the header beside the library.
configure_file(../include/flowkeep/Runtime.h ${PROJECT_BINARY_DIR}/include/flowkeep/Runtime.h COPYONLY)
