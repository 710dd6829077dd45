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
set_source_files_properties(embedded.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

set(PAGE page/beliefs.cpp page/dashboard.cpp page/packing.cpp page/page.cpp page/records.cpp
         page/report.cpp page/watch.cpp)
set(COMMANDS
  arguments.cpp check.cpp commands.cpp emulate.cpp export.cpp hands_on.cpp init.cpp location.cpp
  main.cpp operate.cpp plugins.cpp print.cpp progress.cpp reference.cpp requests.cpp run.cpp
  schema.cpp session.cpp text.cpp
  emulator/can_dialect.cpp emulator/emulator.cpp emulator/text_dialect.cpp)
set_source_files_properties(${PAGE} PROPERTIES UNITY_GROUP page)
set_source_files_properties(${COMMANDS} PROPERTIES UNITY_GROUP commands)
add_executable(gaintune ${COMMANDS} ${PAGE} embedded.cpp)
target_link_libraries(gaintune PRIVATE db http operations view wire Boost::program_options fmt::fmt)
set_target_properties(gaintune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      UNITY_BUILD_MODE GROUP)
