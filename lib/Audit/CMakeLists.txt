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
  Walk/Evaluate.cpp
  Walk/Inputs.cpp
  Walk/Library.cpp
  Walk/Memory.cpp
  Walk/Mixture.cpp
  Walk/Walker.cpp
)
