add_executable(gaintune
  arguments.cpp check.cpp commands.cpp emulate.cpp export.cpp hands_on.cpp init.cpp location.cpp
  main.cpp operate.cpp plugins.cpp print.cpp progress.cpp requests.cpp run.cpp session.cpp text.cpp
  emulator/can_dialect.cpp emulator/emulator.cpp emulator/text_dialect.cpp)
target_link_libraries(gaintune PRIVATE db operations wire Boost::program_options fmt::fmt)
set_target_properties(gaintune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# What `init` hands out.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gaintune)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/share/gaintune/examples SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/core/sdk ${PROJECT_BINARY_DIR}/share/gaintune/sdk SYMBOLIC)
