# The fuzz targets link the verbs too.
add_library(FlowKeepVerbs OBJECT
  flowkeep/Audit/Audit.cpp
  flowkeep/Audit/Measure.cpp
  flowkeep/Audit/Pipeline.cpp
  flowkeep/Audit/Reproducer.cpp
  flowkeep/Audit/Summary.cpp
  flowkeep/Compile/BackendConfig.cpp
  flowkeep/Compile/Compile.cpp
  flowkeep/Compile/Job.cpp
  flowkeep/Compile/Link.cpp
  flowkeep/Compile/Markers.cpp
  flowkeep/Compile/Request.cpp
  flowkeep/Compile/ThinBackend.cpp
  flowkeep/Diff.cpp
  flowkeep/DiffProfiles.cpp
  flowkeep/Icount/Icount.cpp
  flowkeep/Icount/Listings.cpp
  flowkeep/Listing.cpp
  flowkeep/Merge.cpp
  flowkeep/Opt.cpp
  flowkeep/Paths.cpp
  flowkeep/Process.cpp
  flowkeep/Program.cpp
  flowkeep/Report/AuditPage.cpp
  flowkeep/Report/Dot.cpp
  flowkeep/Report/Html.cpp
  flowkeep/Report/ProfilePage.cpp
  flowkeep/Report/Report.cpp
  flowkeep/Report/TracePage.cpp
  flowkeep/Show.cpp
  flowkeep/ShowContexts.cpp
  flowkeep/ShowIndexed.cpp
  flowkeep/ShowProfile.cpp
  flowkeep/Trace/Summary.cpp
  flowkeep/Trace/Trace.cpp
  flowkeep/Values.cpp
  flowkeep/Verb.cpp
)
target_link_libraries(FlowKeepVerbs PUBLIC FlowKeep FlowKeepInternals)
target_compile_definitions(FlowKeepVerbs PRIVATE FLOWKEEP_LLVM_BIN="${FLOWKEEP_LLVM_BIN}")
target_precompile_headers(FlowKeepVerbs PRIVATE
  <llvm/IR/Module.h> <llvm/IR/PassManager.h> <llvm/Support/CommandLine.h> <llvm/Support/JSON.h>)
target_include_directories(FlowKeepVerbs PUBLIC flowkeep)

add_executable(flowkeep flowkeep/Main.cpp)
target_link_libraries(flowkeep PRIVATE FlowKeepVerbs)
