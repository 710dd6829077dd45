// ID; SET name value; GET name; GO; STOP; PING. Each but PING is answered by a line that starts
// with OK or ERR. Telemetry is the clock and the signals, parted by commas.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "dialect.hpp"
#include "drivers/wire/lines.hpp"

namespace gaintune {
namespace {

class TextDialect : public Dialect {
 public:
  explicit TextDialect(Emulator& device) : device_(device) {}

  std::string hear(std::string_view line) override {
    if (line == "PING") {
      device_.feed();
      return "";
    }
    if (line == "GO") device_.start();
    if (line == "STOP") device_.stop();
    if (line == "ID" || line == "GO" || line == "STOP") return fmt::format("OK {}\n", line);

    const bool sets = line.starts_with("SET ");
    if (!sets && !line.starts_with("GET ")) return "ERR unknown command\n";
    line.remove_prefix(4);
    const std::string_view name = line.substr(0, line.find(' '));
    const Names& names = device_.setting_names();
    const size_t index = std::ranges::find(names, name) - names.begin();
    if (index == names.size()) return "ERR unknown name\n";
    if (sets) {
      line.remove_prefix(std::min(line.size(), name.size() + 1));
      const auto value = take_number(line);
      if (!value || !std::isfinite(*value) || !line.empty()) return "ERR bad number\n";
      device_.set(index, *value);
    }
    return fmt::format("OK {} {}\n", name, device_.setting(index));
  }

  std::string telemetry() override {
    return fmt::format("{},{:.7g}\n", device_.clock(), fmt::join(device_.signals(), ","));
  }

  std::string watchdog_alarm() override { return "ERR the watchdog stopped the device\n"; }

  Json rig(const std::string& stem) const override {
    const auto answered = [](const char* command) {
      return Json{{"send", command}, {"expect", std::string("OK ") + command}};
    };
    Json rig = Json::object();
    rig["driver"] = "serial";
    rig["port"] = stem + ".port";
    rig["handshake"] = answered("ID");
    const Names& names = device_.setting_names();
    for (size_t i = 0; i < names.size(); ++i) {
      // In brackets, so that a choice among words goes as its number.
      rig[i < device_.gain_count() ? "set" : "setpoint"].push_back(
          fmt::format("SET {0} {{({0})}}", names[i]));
      if (i >= device_.gain_count()) continue;
      rig["read"].push_back(
          {{"send", "GET " + names[i]}, {"expect", fmt::format("OK {0} {{{0}}}", names[i])}});
    }
    rig["start"].push_back(answered("GO"));
    rig["stop"].push_back(answered("STOP"));
    rig["keepalive"] = {{"send", Json::array({"PING"})}, {"every", 0.1}};
    rig["errors"].push_back("ERR");
    rig["signals"]["t"] = {{"field", 1}, {"scale", 1e-6}, {"wrap", int64_t{1} << 32U}};
    for (const auto& name : device_.signal_names()) {
      const size_t field = rig["signals"].size() + 1;
      rig["signals"][name]["field"] = field;
    }
    return rig;
  }

  std::string dbc() const override { return ""; }

 private:
  Emulator& device_;
};

}  // namespace

std::unique_ptr<Dialect> make_text_dialect(Emulator& device) {
  return std::make_unique<TextDialect>(device);
}

}  // namespace gaintune
