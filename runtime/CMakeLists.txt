# FlowKeep.so reads and adds profiles with the same code as the runtime.
set(format Format/Buffer.c Format/Counters.c Format/Image.c Format/Index.c
  Format/SideFile.c Format/SideFiles.c Format/Trim.c)
add_library(FlowKeepImage OBJECT ${format})
set_property(GLOBAL APPEND PROPERTY FLOWKEEP_LAYERS FlowKeepImage)
target_link_libraries(FlowKeepImage PRIVATE FlowKeepSanitizers)
add_library(flowkeep_rt STATIC ${format} Common/Output.c Common/Shelter.c
  Profile/Arena.c Profile/CallSlot.c Profile/Contexts.c Profile/Instances.c Profile/Mapping.c
  Profile/Pool.c Profile/ProfileWriter.c Profile/Runtime.c Profile/Saving.c Profile/SideWriter.c
  Profile/Table.c Profile/Targets.c Profile/Threads.c)

# A thread's accesses must reach one buffer, whichever library makes them. So
# the tracer is shared, and the archive has it only for static programs.
add_library(FlowKeepTracer OBJECT Format/Buffer.c Common/Output.c Common/Shelter.c
  Trace/Catalog.c Trace/File.c Trace/Pack.c Trace/Runtime.c Trace/Sink.c Trace/Thread.c Trace/Writer.c)
add_library(flowkeep_trace STATIC $<TARGET_OBJECTS:FlowKeepTracer> Trace/Object.c Trace/StaticStart.c)
add_library(flowkeep_tracer SHARED $<TARGET_OBJECTS:FlowKeepTracer> Trace/SharedStart.c)
set_target_properties(flowkeep_tracer PROPERTIES SOVERSION 1)
target_link_options(flowkeep_tracer PRIVATE LINKER:-z,nodelete LINKER:-z,now)

foreach(target FlowKeepImage flowkeep_rt FlowKeepTracer flowkeep_trace flowkeep_tracer)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE . ../include)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  # Files are finished from destructors of reserved priority.
  target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU>:-Wno-prio-ctor-dtor>)
endforeach()

# The runtimes run on the program's stacks, which may be small, and lazy binding
# alone takes kilobytes. They also run before thread-local storage exists, which
# is where the stack protector keeps its guard.
foreach(target flowkeep_rt FlowKeepTracer flowkeep_trace)
  target_compile_options(${target} PRIVATE ${FLOWKEEP_RUNTIME_CHECKS}
    -Wframe-larger-than=2048 -fno-plt -fno-stack-protector)
endforeach()

# `flowkeep cc` finds the headers beside the libraries.
foreach(header Runtime.h Trace.h)
  configure_file(../include/flowkeep/${header} ${PROJECT_BINARY_DIR}/include/flowkeep/${header} COPYONLY)
endforeach()
