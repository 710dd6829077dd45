find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, as one minified script")
file(STRINGS ${CHART_JS} CHART_JS_3 REGEX "Chart.js v3\\.")
if(NOT CHART_JS_3)
  message(FATAL_ERROR "${CHART_JS} is not Chart.js 3; name one that is with -DCHART_JS=")
endif()

set(WEB ${CMAKE_CURRENT_SOURCE_DIR}/page/web)
set(SCRIPTS basics charts source answer controls response history sections belief checks table main)
list(TRANSFORM SCRIPTS REPLACE ".+" "${WEB}/\\0.js" OUTPUT_VARIABLE SCRIPT_FILES)
add_custom_command(OUTPUT embedded_page.cpp
  COMMAND ${CMAKE_COMMAND} -DWEB=${WEB} "-DSCRIPTS=$<JOIN:${SCRIPTS}, >" -DCHARTS=${CHART_JS}
          -DOUTPUT=embedded_page.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake
  DEPENDS ${WEB}/page.html ${WEB}/page.css ${SCRIPT_FILES} ${CHART_JS}
          ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake
  VERBATIM)
set_source_files_properties(embedded_page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS -Wno-overlength-strings)

set(PAGE page/beliefs.cpp page/dashboard.cpp page/packing.cpp page/page.cpp page/records.cpp
         page/report.cpp page/watch.cpp)
set(COMMANDS
  arguments.cpp check.cpp commands.cpp emulate.cpp export.cpp hands_on.cpp init.cpp location.cpp
  operate.cpp plugins.cpp print.cpp program.cpp progress.cpp requests.cpp run.cpp session.cpp text.cpp
  emulator/can_dialect.cpp emulator/emulator.cpp emulator/text_dialect.cpp)
set_source_files_properties(${PAGE} PROPERTIES UNITY_GROUP page)
set_source_files_properties(${COMMANDS} PROPERTIES UNITY_GROUP commands)
add_library(program SHARED ${COMMANDS} ${PAGE} embedded_page.cpp)
target_link_libraries(program PRIVATE db http operations view wire Boost::program_options fmt::fmt)
target_link_options(program PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/program.map)
set_target_properties(program PROPERTIES OUTPUT_NAME gaintune UNITY_BUILD_MODE GROUP
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gaintune/program)

add_executable(gaintune main.cpp)
target_link_libraries(gaintune PRIVATE program)
set_target_properties(gaintune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH $ORIGIN/../lib/gaintune/program)

# What `init` hands out.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gaintune)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/share/gaintune/examples SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/core/sdk ${PROJECT_BINARY_DIR}/share/gaintune/sdk SYMBOLIC)
