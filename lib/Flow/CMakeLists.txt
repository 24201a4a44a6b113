flowkeep_layer(FlowKeepFlow
  Count.cpp
  FitProbabilities.cpp
  IntegerProgram.cpp
  Islands.cpp
  PathNumbering.cpp
  Propagation.cpp
  Region.cpp
  RegionProgram.cpp
  Repair.cpp
  Route.cpp
  Solver.cpp
  SpanningTree.cpp
  Spread.cpp
)
target_include_directories(FlowKeepFlow SYSTEM PRIVATE ${Z3_INCLUDE_DIR})
