cmake_minimum_required(VERSION 3.22)
project(plugins C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(gaintune REQUIRED)
gaintune_add_plugin(cauchy cauchy.cpp)
gaintune_add_plugin(bound bound.c)
gaintune_add_plugin(files files.cpp)
