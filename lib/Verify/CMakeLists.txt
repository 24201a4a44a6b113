flowkeep_layer(FlowKeepVerify USES_IR
  Accuracy.cpp
  Print.cpp
  PrintConstraints.cpp
  Verifier.cpp
)
