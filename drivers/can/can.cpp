// A device on a CAN bus, described by a DBC file. Between steps and the bus, a frame is its slcan
// text, which is easy to compare and to show.
#include <fmt/core.h>

#include <map>
#include <set>

#include "bus.hpp"
#include "core/posix/lock.hpp"
#include "drivers/device/session.hpp"
#include "drivers/wire/slcan.hpp"
#include "gaintune/driver.hpp"
#include "node.hpp"

namespace gaintune {
namespace {

bool same_value(const NodeSignal& signal, double a, double b) {
  return std::abs(a - b) <=
         (signal.layout->floating() ? 1e-6 * std::abs(b) : std::abs(signal.layout->factor) / 2);
}

std::string worded(const NodeSignal& signal, double value) {
  for (const DbcValueName& named : signal.layout->value_names) {
    if (same_value(signal, value, named.raw * signal.layout->factor + signal.layout->offset)) {
      return fmt::format("{} ({})", value, named.name);
    }
  }
  return fmt::format("{}", value);
}

Frame frame_of(const std::string& message) {
  return *parse_slcan(message.substr(0, message.size() - 1));
}

struct Condition {
  NodeSignal signal;
  std::string test;
  double value;

  bool holds(double x) const {
    if (test == "is" || test == "not") return same_value(signal, x, value) == (test == "is");
    return std::isnan(x) || (test == "above" ? x > value : x < value);
  }
};

class CanProtocol : public Protocol {
 public:
  CanProtocol(Value settings, const gt_context& context, Bindings& bindings)
      : bindings_(bindings),
        node_(settings, context.folder),
        faults_(read_conditions(settings["faults"])),
        reboots_(read_conditions(settings["reboot"])),
        timeout_(settings["timeout"].positive()) {
    if (settings.find("interface").has_value() == settings.find("slcan").has_value()) {
      settings.fail(R"(give either "interface" or "slcan")");
    }
    settings["signals"].expect(GT_OBJECT);
    for (const SignalSpec& spec : bindings.signals) {
      const Value from = spec.source->is(GT_OBJECT) ? (*spec.source)["from"] : *spec.source;
      signals_.push_back(node_.signal(from.text(), from));
    }
    if (const auto interface = settings.find("interface")) {
      interface_ = interface->text();
      return;
    }
    tty_ = {std::filesystem::path(context.folder) / settings["slcan"].text(),
            static_cast<unsigned>(settings["baud"].integer(1, 100'000'000))};
    const auto code = slcan_rate_code(settings["bitrate"].integer(1, 100'000'000));
    if (!code)
      settings["bitrate"].refuse(
          "10000, 20000, 50000, 100000, 125000, 250000, 500000 or 1000000 on slcan");
    rate_code_ = *code;
  }

  Step read_step(Value value, Phase phase) override {
    Step step{value.path()};
    if (value.find("message")) {
      read_message(value, phase, step);
    } else if (value.find("id")) {
      value.allow({"id", "data", "extended", "remote", "expect", "wait"});
      step.message = [text = slcan_text(read_raw_frame(value))] { return text; };
    } else {
      value.allow({"message", "id", "expect", "wait"});
    }
    if (const auto expect = value.find("expect")) step.replies = {read_reply(*expect, phase)};
    return step;
  }

  void read_signals() override {}

  bool open(const std::string& stop, Alive alive) override {
    alive_ = std::move(alive);
    // A bus is shared, so the lock is on the node, which is known by the id that stops it.
    if (!tty_)
      claim_ = claim_device(fmt::format("the node {:#x} on {}", frame_of(stop).id, interface_));
    bus_ = tty_ ? open_slcan(*tty_, rate_code_, alive_) : open_socketcan(interface_);
    return bus_->may_be_booting();
  }

  void send(const std::string& message) override {
    bus_->send(frame_of(message), timeout_, alive_);
  }
  void clear_way() override {}

  bool receive(double seconds) override {
    auto frame = bus_->receive(seconds);
    if (!frame) return false;
    frame_ = std::move(*frame);
    if (ids_heard_.size() < 12) ids_heard_.insert(frame_.id);
    return true;
  }

  void telemetry(Readings& readings) override {
    for (size_t i = 0; i < signals_.size(); ++i) {
      if (const auto value = signals_[i].in(frame_))
        readings.push_back({Reading::Kind::signal, i, *value});
    }
  }

  std::optional<Alarm> alarm(bool enabled) override {
    if (const auto met = first_met(reboots_))
      return Alarm{Alarm::Kind::reboot, "the device rebooted: " + *met};
    if (const auto met = enabled ? first_met(faults_) : std::nullopt) {
      return Alarm{Alarm::Kind::fault, "the device reported a fault: " + *met};
    }
    return std::nullopt;
  }

  std::string diagnosis() const override {
    if (ids_heard_.empty()) {
      return fmt::format(
          "no frame has come from {}; check the power, wiring, termination and bit rate",
          bus_->name());
    }
    Names ids;
    for (const uint32_t id : ids_heard_) ids.push_back(fmt::format("{:#x}", id));
    return fmt::format("the ids heard on {} since it was opened are {}", bus_->name(), listed(ids));
  }

 private:
  std::vector<Condition> read_conditions(Value object) const {
    std::vector<Condition> conditions;
    for (const Value member : object.members()) {
      const NodeSignal signal = node_.signal(member.key(), member);
      member.allow({"is", "not", "above", "below"});
      if (member.members().empty()) member.fail(R"(give "is", "not", "above" or "below")");
      for (const Value test : member.members()) {
        const auto value = CanNode::constant(signal, test);
        if (!value) test.refuse("a number, or one of the signal's value names");
        conditions.push_back({signal, test.key(), *value});
      }
    }
    return conditions;
  }

  std::optional<std::string> first_met(const std::vector<Condition>& conditions) const {
    for (const Condition& condition : conditions) {
      const auto value = condition.signal.in(frame_);
      if (value && condition.holds(*value))
        return fmt::format("{} is {}", condition.signal.name(), worded(condition.signal, *value));
    }
    return std::nullopt;
  }

  void read_remote(Value value, NodeMessage message, Phase phase, Step& step) {
    value.allow({"message", "remote", "expect", "wait"});
    const Frame frame{message.id, message.layout->extended, true,
                      std::vector<uint8_t>(message.layout->length)};
    step.message = [text = slcan_text(frame)] { return text; };
    step.replies = {{fmt::format("{} (id {:#x})", message.layout->name, message.id),
                     [this, message](Readings& /*readings*/) { return message.is(frame_); }}};
    for (size_t i = 0; phase == Phase::poll && i < signals_.size(); ++i) {
      if (signals_[i].message.layout == message.layout) bindings_.signals[i].polled = true;
    }
  }

  void read_message(Value value, Phase phase, Step& step) {
    const NodeMessage message = node_.message(value["message"].text(), value["message"]);
    if (value.find("remote") && value["remote"].boolean())
      return read_remote(value, message, phase, step);
    DbcValues values;
    DbcValues constants;
    std::vector<std::function<double()>> formulas;
    std::map<const DbcSignal*, size_t> gains;
    for (const Value member : value.members()) {
      if (std::ranges::count(Names{"message", "remote", "expect", "wait"}, member.key()) > 0)
        continue;
      const NodeSignal signal = CanNode::signal(message, member.key(), member);
      const auto constant = CanNode::constant(signal, member);
      values.emplace_back(signal.layout, constant.value_or(0));
      if (constant) constants.push_back(values.back());
      if (const auto gain = constant ? std::nullopt : bindings_.gain_named(member.text()))
        gains[signal.layout] = *gain;
      formulas.push_back(constant ? [x = *constant] { return x; }
                                  : bindings_.compile(read_expression(member), phase));
    }
    Names missing;
    try {
      encode_message(*message.layout, constants);
      for (const DbcSignal* signal : page_of(*message.layout, values)) {
        // Outside `set`, only what `set` writes must not be zeroed, and a stop may do even that.
        if (phase == Phase::set) written_.insert(signal);
        const bool matters =
            phase == Phase::set ||
            ((phase == Phase::start || phase == Phase::running) && written_.contains(signal));
        if (matters && !signal->multiplexer &&
            std::ranges::count(values, signal, &DbcValues::value_type::first) == 0) {
          missing.push_back(signal->name);
        }
      }
    } catch (const std::runtime_error& error) {
      value.fail(error.what());
    }
    if (!missing.empty()) {
      value.fail(fmt::format("this frame also carries {}; give a value, lest it be zeroed unseen",
                             listed(missing)));
    }
    step.message = [this, message, values, formulas, gains]() mutable {
      for (size_t i = 0; i < values.size(); ++i) values[i].second = formulas[i]();
      const auto data = encode_message(*message.layout, values);
      for (const auto& [signal, gain] : gains)
        bindings_.note_sent(gain, *decode_signal(*message.layout, *signal, data));
      return slcan_text({message.id, message.layout->extended, false, data});
    };
  }

  Reply read_reply(Value expect, Phase phase) {
    struct Part {
      NodeSignal signal;
      std::optional<double> value;
      Reading target;
    };
    std::vector<Part> parts;
    Names wanted;
    for (const Value member : expect.members()) {
      const NodeSignal signal = node_.signal(member.key(), member);
      if (!parts.empty() && signal.message.layout != parts[0].signal.message.layout) {
        member.fail("these signals must be of one message; give each message a step of its own");
      }
      const auto value = CanNode::constant(signal, member);
      parts.push_back(
          {signal, value, value ? Reading{} : bindings_.readable(member.text(), phase, member)});
      wanted.push_back(value ? fmt::format("{} = {}", signal.name(), worded(signal, *value))
                             : signal.name());
    }
    if (parts.empty()) expect.fail("name a signal at least");
    return {fmt::format("frame {:#x} with {}", parts[0].signal.message.id, listed(wanted)),
            [this, parts](Readings& readings) {
              Readings found;
              for (const auto& [signal, value, target] : parts) {
                const auto x = signal.in(frame_);
                if (!x || (value && !same_value(signal, *x, *value))) return false;
                if (!value) found.push_back({target.kind, target.index, *x});
              }
              readings = found;
              return true;
            }};
  }

  Bindings& bindings_;
  CanNode node_;
  std::vector<NodeSignal> signals_;
  std::vector<Condition> faults_, reboots_;
  std::set<const DbcSignal*> written_;
  double timeout_;
  std::string interface_;
  std::optional<TtySettings> tty_;
  char rate_code_ = 0;

  Alive alive_;
  Descriptor claim_;
  std::unique_ptr<Bus> bus_;
  Frame frame_;
  std::set<uint32_t> ids_heard_;
};

}  // namespace

struct CanDriver : Session {
  static sdk::About about() {
    using sdk::optional;
    return {"1.0", "a device on a CAN bus, described by a DBC file",
            Script::settings(
                {{"interface", GT_TEXT, optional, "a SocketCAN interface", true},
                 {"slcan", GT_TEXT, optional, "or else an slcan adapter's port", true},
                 {"bitrate", GT_NUMBER, optional, "of the bus, for an slcan adapter", true},
                 {"baud", GT_NUMBER, "115200", "of an slcan adapter's port", true},
                 {"dbc", GT_TEXT, sdk::required, "the DBC file", true},
                 {"node_offset", GT_NUMBER, "0", "added to the id of each of its messages", true},
                 {"faults", GT_OBJECT, "{}", "conditions on signals that are a fault", true},
                 {"reboot", GT_OBJECT, "{}", "conditions on signals that show a reboot", true}})};
  }

  CanDriver(Value settings, const gt_context& context)
      : Session(settings, context, {"from"}, [&](Bindings& bindings) {
          return std::make_unique<CanProtocol>(settings, context, bindings);
        }) {}
};

}  // namespace gaintune

GAINTUNE_DRIVER(gaintune::CanDriver)
