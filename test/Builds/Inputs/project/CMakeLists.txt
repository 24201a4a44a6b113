cmake_minimum_required(VERSION 3.20)
project(Sample CXX)

add_library(shapes SHARED Shapes.cpp)
add_library(words STATIC Words.cpp)
add_executable(app Main.cpp)
target_link_libraries(app PRIVATE shapes words)

if(OPTIONS)
  target_compile_options(shapes PRIVATE ${OPTIONS})
  target_link_options(shapes PRIVATE ${OPTIONS})
endif()

if(HOW)
  find_package(FlowKeep REQUIRED)
  foreach(target shapes words app)
    flowkeep_profile(${target} ${HOW})
  endforeach()
endif()
