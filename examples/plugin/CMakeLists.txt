cmake_minimum_required(VERSION 3.22)
project(oven CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(gaintune REQUIRED)
gaintune_add_plugin(oven oven.cpp)

# One trial of step-test.json, in a fresh database. It passes if it meets that file's constraint.
enable_testing()
add_test(NAME forget COMMAND ${CMAKE_COMMAND} -E rm -f step-test.db)
add_test(NAME step COMMAND gaintune::gaintune try ${PROJECT_SOURCE_DIR}/step-test.json --json
                           --db step-test.db --set plugin_path=${PROJECT_BINARY_DIR})
set_tests_properties(forget PROPERTIES FIXTURES_SETUP fresh)
set_tests_properties(step PROPERTIES FIXTURES_REQUIRED fresh
                     PASS_REGULAR_EXPRESSION "\"feasible\":true")
