gaintune_plugin(process SOURCES process/messages.cpp process/process.cpp process/program.cpp
                USES json posix fmt::fmt)
