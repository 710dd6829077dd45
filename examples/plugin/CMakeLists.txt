cmake_minimum_required(VERSION 3.16)
project(oven CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# A plugin takes its name from its file, oven.so.
add_library(oven MODULE oven.cpp)
set_target_properties(oven PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
target_compile_features(oven PRIVATE cxx_std_20)
target_include_directories(oven PRIVATE sdk)
target_link_options(oven PRIVATE "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/sdk/plugin.map")
