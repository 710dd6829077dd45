find_package(doctest REQUIRED)

add_library(unit_main OBJECT main.cpp)
target_link_libraries(unit_main PUBLIC doctest::doctest)

add_executable(unit
  core/episode_test.cpp core/expression_test.cpp core/lqr_test.cpp core/model_test.cpp
  core/numerics_test.cpp core/search_test.cpp core/twin_test.cpp db/store_test.cpp drivers/lines_test.cpp
  drivers/wire_test.cpp plugins/entropy_test.cpp
  plugins/information_test.cpp plugins/kernel_test.cpp plugins/reference_test.cpp
  core/assumptions_test.cpp core/view_test.cpp)
target_include_directories(unit PRIVATE .)
target_compile_definitions(unit PRIVATE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(unit PRIVATE unit_main db view acquisitions device SQLite::SQLite3 fmt::fmt)
# The tests themselves need little speed, and build sooner so.
target_compile_options(unit PRIVATE -O1)

# Plugins that misbehave. They are plain C, which also proves that the interface is.
set(FAULTY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
gaintune_plugin(faulty_plant SOURCES tools/faulty_plant.c INTO ${FAULTY})
gaintune_plugin(faulty_rule SOURCES tools/faulty_rule.c INTO ${FAULTY})
gaintune_plugin(faulty_driver SOURCES tools/faulty_driver.c USES ${CMAKE_DL_LIBS} INTO ${FAULTY})
target_compile_definitions(plugin_faulty_driver PRIVATE SERIAL="$<TARGET_FILE:plugin_serial>")
foreach(name future hollow unbound)
  gaintune_plugin(${name} SOURCES tools/unusable.c INTO ${FAULTY})
  string(TOUPPER ${name} FAULT)
  target_compile_definitions(plugin_${name} PRIVATE ${FAULT})
endforeach()

# Never built here; they have targets so that they are linted.
foreach(file plugin/oven.cpp plugins/bound.c plugins/cauchy.cpp plugins/files.cpp)
  get_filename_component(name ${file} NAME_WE)
  gaintune_plugin(${name} SOURCES ../examples/${file} INTO ${FAULTY})
endforeach()

add_library(faults MODULE tools/faults.c)
target_compile_definitions(faults PRIVATE _GNU_SOURCE)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})

add_executable(dbc_codec tools/dbc_codec.cpp)
target_link_libraries(dbc_codec PRIVATE wire fmt::fmt)

add_custom_target(tests DEPENDS unit dbc_codec faults plugin_faulty_driver plugin_faulty_plant
                  plugin_faulty_rule plugin_future plugin_hollow plugin_unbound)

add_executable(bench_suggestion bench/suggestion.cpp)
target_include_directories(bench_suggestion PRIVATE .)
target_link_libraries(bench_suggestion PRIVATE search posix fmt::fmt)
add_custom_target(bench DEPENDS bench_suggestion)

add_executable(bench_simulator bench/tuning/simulator.cpp)
target_link_libraries(bench_simulator PRIVATE lqr worker)
add_dependencies(bench_simulator plugin_equations)
add_dependencies(tests bench_simulator)

# `./dev fuzz` builds these with clang and its sanitizers.
foreach(name dbc lines slcan)
  add_executable(fuzz_${name} fuzz/${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE wire fmt::fmt)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
