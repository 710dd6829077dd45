# gaintune_library(NAME FOLDER SOURCES ... [PUBLIC ...] [PRIVATE ...])
#
# A folder's headers are reached through a link that only its dependants have on their include
# path, so an #include against the arrows does not compile.
function(gaintune_library name folder)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  set(root ${PROJECT_BINARY_DIR}/headers/${name})
  get_filename_component(parent ${root}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  list(TRANSFORM ARG_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/${folder}/)
  add_library(${name} STATIC ${ARG_SOURCES})
  target_include_directories(${name} PUBLIC ${root})
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# gaintune_plugin(NAME SOURCES ... [USES ...] [INTO FOLDER]) builds NAME.so, which is a bundled
# plugin unless it goes INTO another folder.
function(gaintune_plugin name)
  cmake_parse_arguments(ARG "" "INTO" "SOURCES;USES" ${ARGN})
  if(NOT ARG_INTO)
    set(ARG_INTO ${PROJECT_BINARY_DIR}/lib/gaintune)
    set_property(GLOBAL APPEND PROPERTY GAINTUNE_BUNDLED plugin_${name})
  endif()
  gaintune_add_plugin(plugin_${name} ${ARG_SOURCES})
  set_target_properties(plugin_${name} PROPERTIES OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${ARG_INTO})
  target_link_libraries(plugin_${name} PRIVATE ${ARG_USES})
endfunction()
