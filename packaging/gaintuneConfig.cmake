# find_package(gaintune) gives the target gaintune::sdk, the program as gaintune::gaintune, and
# gaintune_add_plugin().
get_filename_component(_gaintune_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_gaintune_prefix "${_gaintune_here}/../../.." ABSOLUTE)
if(NOT TARGET gaintune::sdk)
  add_library(gaintune::sdk INTERFACE IMPORTED)
  set_target_properties(gaintune::sdk PROPERTIES
                        INTERFACE_INCLUDE_DIRECTORIES "${_gaintune_prefix}/include")
  find_program(GAINTUNE_PROGRAM gaintune PATHS "${_gaintune_prefix}/bin" "${_gaintune_prefix}"
               NO_DEFAULT_PATH)
  add_executable(gaintune::gaintune IMPORTED)
  set_target_properties(gaintune::gaintune PROPERTIES IMPORTED_LOCATION "${GAINTUNE_PROGRAM}")
endif()
include("${_gaintune_here}/gaintunePlugin.cmake")
