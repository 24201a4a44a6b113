flowkeep_layer(FlowKeepVerify USES_IR
  Accuracy.cpp
  Audit/Extract.cpp
  Audit/Finding.cpp
  Audit/Ledger.cpp
  Audit/LoopBlame.cpp
  Audit/Odds.cpp
  Audit/Recorder.cpp
  Audit/Sketch.cpp
  Audit/State.cpp
  Audit/Versions.cpp
  Print.cpp
  Verifier.cpp
)
