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
add_library(FlowKeep SHARED)
flowkeep_link_layers(FlowKeep)
add_library(FlowKeep::FlowKeep ALIAS FlowKeep)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/FlowKeep.exports)
set_target_properties(FlowKeep PROPERTIES PREFIX "" LINK_DEPENDS ${exports})
target_link_libraries(FlowKeep PUBLIC FlowKeepHeaders)
target_link_options(FlowKeep PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,defs
  "LINKER:--version-script=${exports}")

# Only the `flowkeep` command needs these, so they are linked into it alone.
add_subdirectory(Prove)
add_subdirectory(Run)
add_subdirectory(Report)
