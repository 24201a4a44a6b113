add_executable(flowkeep
  flowkeep/Diff.cpp
  flowkeep/Main.cpp
  flowkeep/Opt.cpp
  flowkeep/Show.cpp
  flowkeep/Verb.cpp
)
target_link_libraries(flowkeep PRIVATE FlowKeep FlowKeepInternals)
target_compile_definitions(flowkeep PRIVATE FLOWKEEP_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")
