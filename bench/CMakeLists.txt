add_executable(flowkeep-baselines Baselines.cpp)
flowkeep_link_layers(flowkeep-baselines)

# Tells the scripts which LLVM this build uses.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/llvm-bin.txt CONTENT "${FLOWKEEP_LLVM_BIN}\n")

add_library(BenchPasses MODULE Passes.cpp)
add_library(Planted MODULE Planted.cpp)
foreach(plugin BenchPasses Planted)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
  target_link_libraries(${plugin} PRIVATE FlowKeepHeaders)
endforeach()
