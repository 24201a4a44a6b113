flowkeep_layer(FlowKeepAudit USES_IR
  Excerpt.cpp
  Extract.cpp
  Finding.cpp
  Invent.cpp
  LoopBlame.cpp
  PassBlame.cpp
  Probabilities.cpp
  Recorder.cpp
  State.cpp
  Versions.cpp
)
