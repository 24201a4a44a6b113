# Each layer depends only on those above it.
add_subdirectory(Flow)
add_subdirectory(Layout)
add_subdirectory(ProfileData)
add_subdirectory(Trace/Data)
add_subdirectory(Profile)
add_subdirectory(Evidence)
add_subdirectory(ProfileUpdate)
add_subdirectory(Verify)
add_subdirectory(Load)
add_subdirectory(Instrument)
add_subdirectory(Transforms)
add_subdirectory(CodeGen)
add_subdirectory(Trace/IR)
add_subdirectory(Trace/Machine)
add_subdirectory(Audit)
add_subdirectory(Plugin)

# One shared object is both the plugin and the library, so that a process holds
# one copy of each analysis and option.
get_property(layers GLOBAL PROPERTY FLOWKEEP_LAYERS)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
add_library(FlowKeep SHARED ${layers})
add_library(FlowKeep::FlowKeep ALIAS FlowKeep)
set_target_properties(FlowKeep PROPERTIES PREFIX "")
target_link_libraries(FlowKeep PUBLIC FlowKeepHeaders
  PRIVATE FlowKeepSanitizers ${Z3_LIBRARY} ${CMAKE_DL_LIBS})
target_link_options(FlowKeep PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,defs)

# Only the `flowkeep` command needs these, so they are linked into it alone.
add_subdirectory(Run)
add_subdirectory(Report)
