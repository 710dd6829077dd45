find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, as one minified script")
file(STRINGS ${CHART_JS} CHART_JS_3 REGEX "Chart.js v3\\.")
if(NOT CHART_JS_3)
  message(FATAL_ERROR "${CHART_JS} is not Chart.js 3; name one that is with -DCHART_JS=")
endif()

set(WEB ${CMAKE_CURRENT_SOURCE_DIR}/page/web)
set(SCHEMA ${CMAKE_CURRENT_SOURCE_DIR}/schema.json)
set(SCRIPTS basics charts source answer controls response history sections belief checks table main)
list(TRANSFORM SCRIPTS REPLACE ".+" "${WEB}/\\0.js" OUTPUT_VARIABLE SCRIPT_FILES)
add_custom_command(OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DSCHEMA=${SCHEMA} -DWEB=${WEB} "-DSCRIPTS=$<JOIN:${SCRIPTS}, >"
          -DCHARTS=${CHART_JS} -DOUTPUT=embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${SCHEMA} ${WEB}/page.html ${WEB}/page.css ${SCRIPT_FILES} ${CHART_JS}
          ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
set_source_files_properties(embedded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS -Wno-overlength-strings)

gaintune_library(common cli/common
  SOURCES arguments.cpp export.cpp location.cpp operate.cpp print.cpp progress.cpp session.cpp text.cpp
  PUBLIC db operations PRIVATE Boost::program_options fmt::fmt)
gaintune_library(page cli/page
  SOURCES beliefs.cpp dashboard.cpp packing.cpp page.cpp records.cpp report.cpp watch.cpp
  PUBLIC common http PRIVATE view fmt::fmt)
target_sources(page PRIVATE embedded.cpp)

add_executable(gaintune
  check.cpp commands.cpp emulate.cpp hands_on.cpp init.cpp main.cpp plugins.cpp reference.cpp
  requests.cpp run.cpp schema.cpp
  emulator/can_dialect.cpp emulator/emulator.cpp emulator/text_dialect.cpp)
target_link_libraries(gaintune PRIVATE page wire fmt::fmt)
set_target_properties(gaintune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
