# The fuzz targets link the verbs too.
add_library(FlowKeepVerbs STATIC
  flowkeep/Annotate.cpp
  flowkeep/Audit.cpp
  flowkeep/AuditSuite.cpp
  flowkeep/Check.cpp
  flowkeep/Compile.cpp
  flowkeep/Convert.cpp
  flowkeep/Diff.cpp
  flowkeep/Explain.cpp
  flowkeep/Hunt.cpp
  flowkeep/Icount.cpp
  flowkeep/Layout.cpp
  flowkeep/Merge.cpp
  flowkeep/Opt.cpp
  flowkeep/Paths.cpp
  flowkeep/Prove.cpp
  flowkeep/Report.cpp
  flowkeep/Show.cpp
  flowkeep/Solve.cpp
  flowkeep/Trace.cpp
  flowkeep/Trim.cpp
  flowkeep/Values.cpp
  flowkeep/Verb.cpp
)
target_link_libraries(FlowKeepVerbs
  PUBLIC FlowKeepInternals PRIVATE FlowKeepProve FlowKeepReport FlowKeepRun)
target_precompile_headers(FlowKeepVerbs REUSE_FROM FlowKeepProfile)
target_include_directories(FlowKeepVerbs PUBLIC flowkeep)

add_executable(flowkeep flowkeep/Main.cpp)
target_link_libraries(flowkeep PRIVATE FlowKeepVerbs)
flowkeep_link_layers(flowkeep)

# A user's plugin asks the loader for FlowKeep.so. The command answers to that
# name, since a second copy would register every option again.
set_target_properties(flowkeep PROPERTIES ENABLE_EXPORTS ON)
target_link_options(flowkeep PRIVATE LINKER:-soname,FlowKeep.so)
add_dependencies(flowkeep FlowKeep)
