flowkeep_layer(FlowKeepProfile USES_IR
  Consistency.cpp
  Constraints.cpp
  FunctionProfile.cpp
  Import.cpp
  Leaks.cpp
  LoopHints.cpp
  Measured.cpp
  Metadata.cpp
  Network.cpp
  PathAnalysis.cpp
  ProfileAnalysis.cpp
  Remainder.cpp
  Signatures.cpp
  Sites.cpp
  Weights.cpp
)
