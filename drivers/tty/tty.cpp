#include "drivers/tty/tty.hpp"

#include <asm/termbits.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/major.h>
#include <linux/serial.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <array>
#include <cerrno>
#include <cmath>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

std::string ports_here() {
  Names ports;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator("/dev/serial/by-id", absent)) {
    ports.push_back(entry.path());
  }
  return ports.empty()
             ? "no USB serial port is present (is it plugged in? brltty takes CH340 adapters)"
             : "present are " + listed(ports);
}

[[noreturn]] void explain(const std::string& path) {
  switch (errno) {
    case ENOENT:
      throw std::runtime_error(fmt::format("there is no port {}; {}", path, ports_here()));
    case EACCES:
    case EPERM:
      throw std::runtime_error(
          fmt::format("no permission to open {}; join its group (sudo usermod -aG dialout $USER) "
                      "and log in again",
                      path));
    case EBUSY:
    case EWOULDBLOCK:
      throw std::runtime_error(
          fmt::format("the port {0} is busy; close the serial monitor, other campaign or "
                      "ModemManager that has it "
                      "(fuser -v {0} names it)",
                      path));
    case ENOTTY: throw std::runtime_error(path + " is not a serial port");
    default: throw_errno("cannot open the port " + path);
  }
}

bool is_pty(int descriptor) {
  struct stat status {};
  fstat(descriptor, &status);
  return major(status.st_rdev) - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT;
}

void configure(int descriptor, const TtySettings& settings) {
  termios2 line{};
  if (ioctl(descriptor, TCGETS2, &line) != 0) explain(settings.path);
  line.c_iflag = line.c_oflag = line.c_lflag = 0;
  line.c_cflag = (line.c_cflag & HUPCL) | CREAD | CLOCAL | BOTHER |
                 std::array{CS5, CS6, CS7, CS8}.at(settings.bits - 5);
  if (settings.stop_bits == 2) line.c_cflag |= CSTOPB;
  if (settings.parity != TtySettings::Parity::none) {
    line.c_cflag |= PARENB | (settings.parity == TtySettings::Parity::odd ? PARODD : 0);
    line.c_iflag |= INPCK;  // a damaged byte reads as 0, which spoils its line
  }
  line.c_cc[VMIN] = 1;
  line.c_cc[VTIME] = 0;
  line.c_ispeed = line.c_ospeed = settings.baud;
  if (ioctl(descriptor, TCSETS2, &line) != 0 || ioctl(descriptor, TCGETS2, &line) != 0)
    explain(settings.path);
  if (std::abs(static_cast<double>(line.c_ospeed) / settings.baud - 1) > 0.03) {
    throw std::runtime_error(fmt::format("{} cannot make {} baud, and offers {}", settings.path,
                                         settings.baud, line.c_ospeed));
  }
}

}  // namespace

Descriptor open_tty(const TtySettings& settings) {
  Descriptor port(open(settings.path.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  if (!port || flock(port.get(), LOCK_EX | LOCK_NB) != 0) explain(settings.path);
  configure(port.get(), settings);
  // On a pseudo-terminal this would outlast us, and lock out the worker that comes to stop the rig.
  if (!is_pty(port.get())) ioctl(port.get(), TIOCEXCL);
  for (const auto& [wanted, bit] :
       {std::pair{settings.dtr, TIOCM_DTR}, {settings.rts, TIOCM_RTS}}) {
    if (wanted) ioctl(port.get(), *wanted ? TIOCMBIS : TIOCMBIC, &bit);
  }
  // Else an FTDI adapter holds each reply back for 16 ms.
  if (serial_struct adapter{}; ioctl(port.get(), TIOCGSERIAL, &adapter) == 0) {
    adapter.flags |= ASYNC_LOW_LATENCY;
    ioctl(port.get(), TIOCSSERIAL, &adapter);
  }
  ioctl(port.get(), TCFLSH, TCIFLUSH);
  return port;
}

bool is_real_tty(int descriptor) {
  int lines = 0;
  return ioctl(descriptor, TIOCMGET, &lines) == 0;
}

bool drop_tty_output(int descriptor) {
  int unsent = 0;
  return ioctl(descriptor, TIOCOUTQ, &unsent) == 0 && unsent > 0 &&
         ioctl(descriptor, TCFLSH, TCOFLUSH) == 0;
}

}  // namespace gaintune
