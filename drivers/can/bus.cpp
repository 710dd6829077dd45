#include "bus.hpp"

#include <fmt/core.h>
#include <linux/can.h>
#include <linux/can/error.h>
#include <linux/can/raw.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "drivers/wire/lines.hpp"
#include "drivers/wire/slcan.hpp"

namespace gaintune {
namespace {

std::runtime_error bus_off(const std::string& interface) {
  return std::runtime_error(
      fmt::format("{0} is bus-off; check the wiring, termination and bit rate, then: sudo ip link "
                  "set {0} type can restart",
                  interface));
}

Descriptor open_can_socket(const std::string& interface) {
  Descriptor socket(::socket(PF_CAN, SOCK_RAW | SOCK_CLOEXEC, CAN_RAW));
  if (!socket) throw_errno("this kernel gives no SocketCAN socket (an slcan adapter needs none)");
  sockaddr_can address{};
  address.can_family = AF_CAN;
  address.can_ifindex = static_cast<int>(if_nametoindex(interface.c_str()));
  if (address.can_ifindex == 0 ||
      bind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error(
        fmt::format("there is no CAN interface {}; `ip -br link` lists the interfaces", interface));
  }
  ifreq request{};
  interface.copy(request.ifr_name, sizeof request.ifr_name - 1);
  if (ioctl(socket.get(), SIOCGIFFLAGS, &request) != 0)
    throw_errno("cannot ask about " + interface);
  if ((request.ifr_flags & IFF_UP) == 0) {
    throw std::runtime_error(fmt::format(
        "{0} is down; bring it up with: sudo ip link set {0} up type can bitrate RATE", interface));
  }
  if ((request.ifr_flags & IFF_RUNNING) == 0) throw bus_off(interface);
  const can_err_mask_t errors = CAN_ERR_BUSOFF;
  setsockopt(socket.get(), SOL_CAN_RAW, CAN_RAW_ERR_FILTER, &errors, sizeof errors);
  return socket;
}

class SocketCan : public Bus {
 public:
  explicit SocketCan(const std::string& interface) : port_(open_can_socket(interface), interface) {}

  const std::string& name() const override { return port_.name(); }

  void send(const Frame& frame, double seconds, const Alive& alive) override {
    can_frame raw{};
    raw.can_id = frame.id | (frame.extended ? CAN_EFF_FLAG : 0) | (frame.remote ? CAN_RTR_FLAG : 0);
    raw.can_dlc = static_cast<uint8_t>(frame.data.size());
    std::ranges::copy(frame.data, raw.data);
    port_.write({reinterpret_cast<const char*>(&raw), sizeof raw}, seconds, alive);
  }

  std::optional<Frame> receive(double seconds) override {
    // A write is still taken when the controller is off the bus, so this is what fails a stop.
    if (off_) throw bus_off(name());
    const std::string_view bytes = port_.read(seconds);
    can_frame raw{};
    if (bytes.size() != sizeof raw) return std::nullopt;
    std::memcpy(&raw, bytes.data(), sizeof raw);
    off_ = (raw.can_id & CAN_ERR_FLAG) != 0;
    if (off_) throw bus_off(name());
    return Frame{raw.can_id & CAN_EFF_MASK,
                 (raw.can_id & CAN_EFF_FLAG) != 0,
                 (raw.can_id & CAN_RTR_FLAG) != 0,
                 {raw.data, raw.data + std::min<size_t>(raw.can_dlc, longest_frame)}};
  }

 private:
  Port port_;
  bool off_ = false;
};

/// The adapter is left open at the end: closing it could drop a stop that it has yet to send.
class Slcan : public Bus {
 public:
  Slcan(const TtySettings& tty, char rate_code, const Alive& alive)
      : port_(open_tty(tty), tty.path) {
    // Some adapters acknowledge and some do not, so no answer is awaited.
    port_.write(fmt::format("\rC\rS{}\rO\r", rate_code), 1, alive);
  }

  const std::string& name() const override { return port_.name(); }

  void send(const Frame& frame, double seconds, const Alive& alive) override {
    port_.write(slcan_text(frame), seconds, alive);
  }

  std::optional<Frame> receive(double seconds) override {
    for (const bool read : {false, true}) {
      if (read) splitter_.add(port_.read(seconds));
      while (const auto line = splitter_.next()) {
        if (auto frame = parse_slcan(*line)) return frame;
      }
    }
    return std::nullopt;
  }

 private:
  Port port_;
  LineSplitter splitter_;
};

}  // namespace

std::unique_ptr<Bus> open_socketcan(const std::string& interface) {
  return std::make_unique<SocketCan>(interface);
}

std::unique_ptr<Bus> open_slcan(const TtySettings& tty, char rate_code, const Alive& alive) {
  return std::make_unique<Slcan>(tty, rate_code, alive);
}

}  // namespace gaintune
