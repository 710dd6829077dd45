gaintune_plugin(process SOURCES process/messages.cpp process/process.cpp process/program.cpp
                USES json posix fmt::fmt)
gaintune_plugin(external SOURCES external/external.cpp)

gaintune_library(wire drivers/wire
  SOURCES dbc_codec.cpp dbc_layout.cpp dbc_names.cpp dbc_parse.cpp dbc_scanner.cpp lines.cpp slcan.cpp
  PUBLIC sdk PRIVATE fmt::fmt)
# Apart, since the kernel's termios header and the C library's cannot meet in one unit.
gaintune_library(tty drivers/tty
  SOURCES tty.cpp
  PUBLIC posix PRIVATE fmt::fmt)
gaintune_library(device drivers/device
  SOURCES bindings.cpp clock.cpp port.cpp sampler.cpp script.cpp session.cpp
  PUBLIC expression tty wire PRIVATE Boost::headers Threads::Threads fmt::fmt)

gaintune_plugin(serial SOURCES serial/serial.cpp serial/telemetry.cpp USES device fmt::fmt)
gaintune_plugin(can SOURCES can/bus.cpp can/can.cpp can/node.cpp USES device fmt::fmt)
