flowkeep_layer(FlowKeepAudit USES_IR
  Extract.cpp
  Finding.cpp
  Invent.cpp
  Ledger.cpp
  LoopBlame.cpp
  Odds.cpp
  Recorder.cpp
  Sketch.cpp
  State.cpp
  Versions.cpp
)
