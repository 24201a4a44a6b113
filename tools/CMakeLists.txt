# The fuzz targets link the verbs too.
add_library(FlowKeepVerbs STATIC
  flowkeep/Audit.cpp
  flowkeep/Compile.cpp
  flowkeep/Diff.cpp
  flowkeep/Explain.cpp
  flowkeep/Icount.cpp
  flowkeep/Merge.cpp
  flowkeep/Opt.cpp
  flowkeep/Paths.cpp
  flowkeep/Report.cpp
  flowkeep/Show.cpp
  flowkeep/Trace.cpp
  flowkeep/Values.cpp
  flowkeep/Verb.cpp
)
target_link_libraries(FlowKeepVerbs
  PUBLIC FlowKeep FlowKeepInternals PRIVATE FlowKeepReport FlowKeepRun)
target_precompile_headers(FlowKeepVerbs REUSE_FROM FlowKeepProfile)
target_include_directories(FlowKeepVerbs PUBLIC flowkeep)

add_executable(flowkeep flowkeep/Main.cpp)
target_link_libraries(flowkeep PRIVATE FlowKeepVerbs)
