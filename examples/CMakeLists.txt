# This also builds alone, against an installed FlowKeep.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.20)
  project(FlowKeepExamples C CXX)
  find_package(FlowKeep REQUIRED)
endif()

foreach(example BranchToSwitch SplitHotEdges)
  add_library(${example} MODULE ${example}.cpp)
  set_target_properties(${example} PROPERTIES PREFIX "")
  target_link_libraries(${example} PRIVATE FlowKeep::FlowKeep)
endforeach()

add_library(PeelCase MODULE check/PeelCase.cpp)
set_target_properties(PeelCase PROPERTIES PREFIX "")
target_link_libraries(PeelCase PRIVATE FlowKeep::FlowKeep)

# Programs that use the algorithms, and no IR.
foreach(example HotPaths Order Solve)
  add_executable(Example${example} research/${example}.cpp)
  set_target_properties(Example${example} PROPERTIES
    OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(Example${example} PRIVATE FlowKeep::FlowKeep)
endforeach()
