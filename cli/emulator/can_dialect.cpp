// An slcan adapter with one node behind it, whose messages are those of dbc().
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "dialect.hpp"
#include "drivers/wire/dbc.hpp"
#include "drivers/wire/slcan.hpp"

namespace gaintune {
namespace {

enum Id : uint32_t {
  mode_id = 0x10,
  status_id,
  ping_id,
  clock_id,
  set_id = 0x100,
  get_id = 0x300,
  signal_id = 0x500
};
constexpr size_t most_per_kind = 0x200;

class CanDialect : public Dialect {
 public:
  explicit CanDialect(Emulator& device) : device_(device), dbc_(parse_dbc(dbc_text())) {}

  std::string hear(std::string_view line) override {
    const auto frame = parse_slcan(line);
    if (!frame) return "\r";  // the adapter's own commands
    const DbcMessage* message = frame->extended ? nullptr : with_id(frame->id);
    if (message == nullptr) return "";
    if (frame->id == ping_id) device_.feed();
    if (frame->remote && frame->id >= get_id && frame->id < signal_id)
      return send(frame->id, device_.setting(frame->id - get_id));
    const auto value =
        frame->remote ? std::nullopt : decode_signal(*message, message->signals[0], frame->data);
    if (value && frame->id >= set_id && frame->id < get_id) device_.set(frame->id - set_id, *value);
    if (!value || frame->id != mode_id) return "";
    *value == 1 ? device_.start() : device_.stop();
    return send(status_id, device_.running() ? 1 : 0);
  }

  std::string telemetry() override {
    std::string frames = send(clock_id, device_.clock());
    for (size_t i = 0; i < device_.signals().size(); ++i)
      frames += send(signal_id + i, device_.signals()[i]);
    return frames;
  }

  std::string watchdog_alarm() override { return send(status_id, 2); }

  Json rig(const std::string& stem) const override {
    const auto mode = [](const char* state) {
      return Json{{"message", "Mode"}, {"State", state}, {"expect", {{"Status.State", state}}}};
    };
    Json rig = Json::object();
    rig["driver"] = "can";
    rig["slcan"] = stem + ".port";
    rig["bitrate"] = 1000000;
    rig["dbc"] = stem + ".dbc";
    const Names& names = device_.setting_names();
    for (size_t i = 0; i < names.size(); ++i) {
      rig[i < device_.gain_count() ? "set" : "setpoint"].push_back(
          {{"message", "Set_" + names[i]}, {"Value", names[i]}});
      if (i >= device_.gain_count()) continue;
      rig["read"].push_back({{"message", "Get_" + names[i]},
                             {"remote", true},
                             {"expect", {{"Get_" + names[i] + ".Value", names[i]}}}});
    }
    rig["start"].push_back(mode("RUN"));
    rig["stop"].push_back(mode("IDLE"));
    rig["keepalive"] = {{"send", Json::array({Json{{"message", "Ping"}}})}, {"every", 0.1}};
    rig["faults"]["Status.State"]["is"] = "WATCHDOG";
    rig["signals"]["t"] = {{"from", "Clock.Micros"}, {"scale", 1e-6}, {"wrap", int64_t{1} << 32U}};
    for (const auto& name : device_.signal_names())
      rig["signals"][name] = "Signal_" + name + ".Value";
    return rig;
  }

  std::string dbc() const override { return dbc_text(); }

 private:
  std::string dbc_text() const {
    std::string messages = "VERSION \"\"\n\nBS_:\n\nBU_: Node\n";
    std::string types;
    const auto add = [&](size_t id, const std::string& name, const char* signal, int bytes) {
      messages +=
          fmt::format("\nBO_ {} {}: {} Node\n SG_ {} : 0|{}@1+ (1,0) [0|0] \"\" Vector__XXX\n", id,
                      name, bytes, signal, 8 * bytes);
    };
    add(mode_id, "Mode", "State", 1);
    add(status_id, "Status", "State", 1);
    add(ping_id, "Ping", "Unused", 1);
    add(clock_id, "Clock", "Micros", 4);
    const auto add_floats = [&](size_t first, const std::string& prefix, const Names& names) {
      if (names.size() > most_per_kind)
        throw InputError("the emulated CAN node has room for 512 gains, and 512 signals");
      for (size_t i = 0; i < names.size(); ++i) {
        add(first + i, prefix + names[i], "Value", 4);
        types += fmt::format("SIG_VALTYPE_ {} Value : 1;\n", first + i);
      }
    };
    add_floats(set_id, "Set_", device_.setting_names());
    add_floats(get_id, "Get_", device_.setting_names());
    add_floats(signal_id, "Signal_", device_.signal_names());
    for (const uint32_t id : {mode_id, status_id})
      messages += fmt::format("\nVAL_ {} State 0 \"IDLE\" 1 \"RUN\" 2 \"WATCHDOG\" ;", id);
    return messages + '\n' + types;
  }

  const DbcMessage* with_id(uint32_t id) const {
    const auto found = std::ranges::find(dbc_.messages, id, &DbcMessage::id);
    return found == dbc_.messages.end() ? nullptr : &*found;
  }

  /// A plant that has diverged reads as the largest float.
  std::string send(size_t id, double value) const {
    const DbcMessage& message = *with_id(static_cast<uint32_t>(id));
    const double finite = std::fmax(-3e38, std::fmin(value, 3e38));
    return slcan_text(
        {message.id, false, false, encode_message(message, {{message.signals.data(), finite}})});
  }

  Emulator& device_;
  Dbc dbc_;
};

}  // namespace

std::unique_ptr<Dialect> make_can_dialect(Emulator& device) {
  return std::make_unique<CanDialect>(device);
}

}  // namespace gaintune
