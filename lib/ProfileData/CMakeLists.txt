flowkeep_layer(FlowKeepProfileData
  IndexedProfile.cpp
  MeasuredProfile.cpp
  ProfileFile.cpp
  Shape.cpp
  TextProfile.cpp
)
