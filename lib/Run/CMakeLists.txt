flowkeep_layer(FlowKeepRun USES_IR TOOL_ONLY
  Audit/Measure.cpp
  Audit/Pipeline.cpp
  Audit/Reduce.cpp
  Audit/Reproducer.cpp
  Audit/RunLines.cpp
  Audit/Suite.cpp
  Cleanup.cpp
  Compile/BackendConfig.cpp
  Compile/ClangOptions.cpp
  Compile/Job.cpp
  Compile/Link.cpp
  Compile/Markers.cpp
  Compile/ProfileFlags.cpp
  Compile/Request.cpp
  Compile/Runtimes.cpp
  Compile/Sources.cpp
  Compile/ThinBackend.cpp
  Console.cpp
  Freshness.cpp
  GraphFile.cpp
  History.cpp
  Hunt/Generate.cpp
  Hunt/Hunt.cpp
  Input.cpp
  InstructionCounts.cpp
  Plugins.cpp
  Process.cpp
  Program.cpp
  Refit.cpp
)
set_source_files_properties(Process.cpp PROPERTIES
  COMPILE_DEFINITIONS FLOWKEEP_LLVM_BIN="${FLOWKEEP_LLVM_BIN}")
