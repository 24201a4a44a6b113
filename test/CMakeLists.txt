find_package(GTest REQUIRED)

add_executable(flowkeep-unit-tests
  unit/AArch64OpcodeTest.cpp
  unit/ConstraintTest.cpp
  unit/CountTest.cpp
  unit/EditorTest.cpp
  unit/Interpreter.cpp
  unit/LayoutTest.cpp
  unit/LinearAlgebraTest.cpp
  unit/MachineGraphTest.cpp
  unit/ModelTest.cpp
  unit/PathAnalysisTest.cpp
  unit/ProfileDataTest.cpp
  unit/ProfileIndexTest.cpp
  unit/RandomEditTest.cpp
  unit/RandomProgram.cpp
  unit/SolverTest.cpp
  unit/TraceTest.cpp
)
flowkeep_link_layers(flowkeep-unit-tests)
target_link_libraries(flowkeep-unit-tests PRIVATE GTest::gtest_main)
target_compile_definitions(flowkeep-unit-tests PRIVATE
  FLOWKEEP_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/Formats/Inputs")
set_target_properties(flowkeep-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)

add_library(Careless MODULE support/Careless.cpp)
set_target_properties(Careless PROPERTIES PREFIX "")
target_link_libraries(Careless PRIVATE FlowKeepHeaders)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_subdirectory(fuzz)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit -sv
  ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/unit)
