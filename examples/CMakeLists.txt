add_library(SplitHotEdges MODULE SplitHotEdges.cpp)
set_target_properties(SplitHotEdges PROPERTIES PREFIX "")
target_link_libraries(SplitHotEdges PRIVATE FlowKeep)
