# This also builds alone, against an installed FlowKeep.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.20)
  project(FlowKeepExamples C CXX)
  find_package(FlowKeep REQUIRED)
endif()

add_library(SplitHotEdges MODULE SplitHotEdges.cpp)
set_target_properties(SplitHotEdges PROPERTIES PREFIX "")
target_link_libraries(SplitHotEdges PRIVATE FlowKeep::FlowKeep)
