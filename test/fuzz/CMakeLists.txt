add_library(FlowKeepFuzzSupport OBJECT Support.cpp)
target_link_libraries(FlowKeepFuzzSupport PUBLIC FlowKeepVerbs)
target_compile_definitions(FlowKeepFuzzSupport PRIVATE
  FLOWKEEP_SAMPLES="${PROJECT_SOURCE_DIR}/test/Formats/Inputs")

# Without FLOWKEEP_SANITIZE there is no coverage, and these only replay inputs.
foreach(name Arguments Audit Metadata Profile Records Side Trace)
  string(TOLOWER fuzz-${name} target)
  add_executable(${target} Fuzz${name}.cpp)
  target_link_libraries(${target} PRIVATE FlowKeepFuzzSupport FlowKeepVerbs)
  flowkeep_link_layers(${target})
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

# FlowKeep.so does not export the runtime's functions.
target_link_libraries(fuzz-records PRIVATE FlowKeepImage)
target_link_libraries(fuzz-side PRIVATE FlowKeepImage)
target_sources(fuzz-arguments PRIVATE ${PROJECT_SOURCE_DIR}/runtime/Common/Output.c
  ${PROJECT_SOURCE_DIR}/runtime/Common/Shelter.c)
