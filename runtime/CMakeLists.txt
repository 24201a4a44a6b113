add_library(flowkeep_rt STATIC ProfileWriter.c Runtime.c)
set_target_properties(flowkeep_rt PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_compile_definitions(flowkeep_rt PRIVATE _GNU_SOURCE)
# The profile is written from a destructor of reserved priority.
target_compile_options(flowkeep_rt PRIVATE $<$<C_COMPILER_ID:GNU>:-Wno-prio-ctor-dtor>)
