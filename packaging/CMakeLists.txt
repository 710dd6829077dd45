# The build folder holds share/ and include/ as an installed tree does, so `init` and
# find_package(gaintune) work from either.
set(SHARE ${PROJECT_BINARY_DIR}/share/gaintune)
file(MAKE_DIRECTORY ${SHARE}/cmake ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${SHARE}/examples SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/core/sdk/gaintune ${PROJECT_BINARY_DIR}/include/gaintune SYMBOLIC)
foreach(file gaintuneConfig.cmake ../core/sdk/gaintunePlugin.cmake ../core/sdk/plugin.map)
  configure_file(${file} ${SHARE}/cmake COPYONLY)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${SHARE}/cmake/gaintuneConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

# The program writes these itself, from its table of commands and its plugins.
get_property(BUNDLED GLOBAL PROPERTY GAINTUNE_BUNDLED)
add_custom_command(OUTPUT gaintune.1.gz completion/gaintune campaign.schema.json
  COMMAND ${CMAKE_COMMAND} -E make_directory completion
  COMMAND gaintune manual | gzip -9n > gaintune.1.gz
  COMMAND gaintune completion > completion/gaintune
  COMMAND ${CMAKE_COMMAND} -E env --unset=GAINTUNE_PLUGIN_PATH $<TARGET_FILE:gaintune> schema
          > campaign.schema.json
  DEPENDS gaintune ${BUNDLED})
add_custom_target(references ALL DEPENDS gaintune.1.gz completion/gaintune campaign.schema.json)

set(MADE ${CMAKE_CURRENT_BINARY_DIR})
install(TARGETS ${BUNDLED} DESTINATION lib/gaintune)
install(DIRECTORY ../core/sdk/gaintune DESTINATION include)
install(DIRECTORY ${SHARE}/cmake ../examples DESTINATION share/gaintune
        REGEX "\\.db($|[.-])|\\.html$|__pycache__|/examples/[^/]+/build$" EXCLUDE)
install(FILES gaintune@.service ${MADE}/campaign.schema.json DESTINATION share/gaintune)
install(FILES ${MADE}/gaintune.1.gz DESTINATION share/man/man1)
install(FILES ${MADE}/completion/gaintune DESTINATION share/bash-completion/completions)
install(DIRECTORY ../docs DESTINATION share/doc/gaintune)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/gaintune)
install(FILES ../LICENSE DESTINATION share/doc/gaintune RENAME copyright)
install(FILES /usr/share/doc/libjs-chart.js/copyright DESTINATION share/doc/gaintune
        RENAME copyright.chart.js OPTIONAL)

add_executable(launcher EXCLUDE_FROM_ALL launcher.c)
list(TRANSFORM GAINTUNE_LEVELS REPLACE ".+" "TRY(\"\\0\")" OUTPUT_VARIABLE TRIES)
list(JOIN TRIES " " TRIES)
target_compile_definitions(launcher PRIVATE "TRIES=${TRIES}")
if(GAINTUNE_LEVELS)
  set_target_properties(launcher PROPERTIES EXCLUDE_FROM_ALL OFF OUTPUT_NAME gaintune)
  install(TARGETS launcher DESTINATION bin)
  install(TARGETS gaintune DESTINATION libexec)
else()
  install(TARGETS gaintune DESTINATION bin)
endif()

include(ExternalProject)
foreach(level ${GAINTUNE_LEVELS})
  # It is only built, since the machine that makes the package may be unable to run it.
  ExternalProject_Add(${level} SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${MADE}/${level}
    CMAKE_ARGS -DGAINTUNE_ARCH=${level} -DCHART_JS=${CHART_JS} -DCMAKE_EXE_LINKER_FLAGS=-s
               -DCMAKE_MODULE_LINKER_FLAGS=-s -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
               -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target gaintune ${BUNDLED}
    INSTALL_COMMAND "" BUILD_ALWAYS ON USES_TERMINAL_BUILD ON)
  file(MAKE_DIRECTORY ${MADE}/links)
  file(CREATE_LINK ../../../share ${MADE}/links/share SYMBOLIC)
  install(PROGRAMS ${MADE}/${level}/gaintune DESTINATION lib/gaintune/${level})
  install(DIRECTORY ${MADE}/${level}/lib ${MADE}/links/ DESTINATION lib/gaintune/${level})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gaintune developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "tunes a controller's gains on real hardware")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs experiments on a rig over serial, CAN or a program of yours, chooses each by\nBayesian optimisation, and stores every result in SQLite.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, make, python3")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
include(CPack)
