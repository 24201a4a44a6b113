add_executable(flowkeep-baselines Baselines.cpp)
flowkeep_link_layers(flowkeep-baselines)

# Tells the scripts which LLVM this build uses.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/llvm-bin.txt CONTENT "${FLOWKEEP_LLVM_BIN}\n")

add_library(BenchPasses MODULE Passes.cpp)
set_target_properties(BenchPasses PROPERTIES PREFIX "")
target_link_libraries(BenchPasses PRIVATE FlowKeepHeaders)
