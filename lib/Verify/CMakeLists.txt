flowkeep_layer(FlowKeepVerify USES_IR
  Accuracy.cpp
  Print.cpp
  Verifier.cpp
)
