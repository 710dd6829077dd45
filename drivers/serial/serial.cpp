// A device that speaks lines of text, over a serial port or TCP.
#include <fmt/core.h>

#include "core/posix/lock.hpp"
#include "drivers/device/session.hpp"
#include "drivers/tty/tty.hpp"
#include "drivers/wire/lines.hpp"
#include "gaintune/driver.hpp"
#include "telemetry.hpp"

namespace gaintune {
namespace {

bool is_control(unsigned char c) { return c < ' ' || c == 0x7f; }
bool is_unreadable(unsigned char c) { return c >= 0x7f || (c < ' ' && std::isspace(c) == 0); }

template <class Parsed>
Parsed parse_at(Value text) {
  const std::string source = text.text();
  try {
    return Parsed(source);
  } catch (const InputError& error) {
    text.fail(error.what());
  }
}

Names alarm_texts(Value list) {
  Names texts = list.texts();
  if (std::ranges::count(texts, "") > 0) list.fail("an empty text would match every line");
  return texts;
}

TtySettings read_tty(Value settings, const std::filesystem::path& folder) {
  TtySettings tty{folder / settings["port"].text(),
                  static_cast<unsigned>(settings["baud"].integer(1, 100'000'000)),
                  static_cast<int>(settings["bits"].integer(5, 8))};
  tty.parity =
      static_cast<TtySettings::Parity>(settings["parity"].place_among({"none", "even", "odd"}));
  tty.stop_bits = static_cast<int>(settings["stop_bits"].integer(1, 2));
  if (const auto dtr = settings.find("dtr")) tty.dtr = dtr->boolean();
  if (const auto rts = settings.find("rts")) tty.rts = rts->boolean();
  return tty;
}

class TextProtocol : public Protocol {
 public:
  TextProtocol(Value settings, const gt_context& context, Bindings& bindings)
      : bindings_(bindings),
        newline_(settings["newline"].text()),
        errors_(alarm_texts(settings["errors"])),
        banners_(alarm_texts(settings["reboot"])),
        digits_(static_cast<int>(settings["digits"].integer(1, 17))),
        timeout_(settings["timeout"].positive()),
        boot_(settings["boot"].positive()),
        telemetry_(settings, bindings) {
    if (settings.find("port").has_value() == settings.find("tcp").has_value()) {
      settings.fail(R"(give either "port" or "tcp")");
    }
    if (const auto tcp = settings.find("tcp")) {
      address_ = tcp->text();
      if (address_.rfind(':') == std::string::npos) tcp->refuse(R"("host:port")");
    } else {
      tty_ = read_tty(settings, context.folder);
    }
    if (const auto most = settings.find("max_line")) max_line_ = most->integer(1, 1'000'000);
  }

  Step read_step(Value value, Phase phase) override {
    if (value.is(GT_TEXT)) return {value.path(), read_line(value, phase)};
    value.expect(GT_TEXT | GT_OBJECT);
    value.allow({"send", "expect", "wait"});
    Step step{value.path()};
    if (const auto send = value.find("send")) step.message = read_line(*send, phase);
    if (const auto expect = value.find("expect")) {
      for (const Value pattern : expect->is(GT_LIST) ? expect->list() : std::vector{*expect}) {
        step.replies.push_back(read_reply(pattern, phase));
      }
    }
    return step;
  }

  void read_signals() override { telemetry_.place_signals(); }

  bool open(const std::string& /*stop*/, Alive alive) override {
    alive_ = std::move(alive);
    if (tty_) {
      port_.emplace(open_tty(*tty_), tty_->path);
    } else {
      claim_ = claim_device(address_);
      const size_t colon = address_.rfind(':');
      std::string host = address_.substr(0, colon);
      std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
      port_.emplace(connect_tcp(host, address_.substr(colon + 1), boot_, alive_), address_);
    }
    return tty_ && is_real_tty(port_->descriptor());
  }

  void send(const std::string& message) override {
    torn_ = true;
    port_->write(message, timeout_, alive_);
    torn_ = false;
  }

  /// Half a command in the device would join the stop, and spoil it.
  void clear_way() override {
    if ((tty_ && drop_tty_output(port_->descriptor())) || torn_) send(newline_);
  }

  bool receive(double seconds) override {
    auto line = splitter_.next();
    if (!line) {
      const std::string_view bytes = port_->read(seconds);
      strange_.bytes += bytes.size();
      strange_.unreadable += std::ranges::count_if(bytes, is_unreadable);
      splitter_.add(bytes);
      line = splitter_.next();
    }
    line_ = line.value_or("");
    replied_ = false;
    return line.has_value();
  }

  void telemetry(Readings& readings) override {
    if (!replied_) telemetry_.read(line_, readings);
    if (replied_ || !readings.empty()) {
      strange_ = {0, 0, "", true};
    } else {
      strange_.line = line_.substr(0, 100);
    }
  }

  std::optional<Alarm> alarm(bool /*enabled*/) override {
    const auto in_line = [&](const std::string& text) {
      return line_.find(text) != std::string_view::npos;
    };
    if (replied_) return std::nullopt;
    if (std::ranges::any_of(banners_, in_line)) {
      return Alarm{Alarm::Kind::reboot,
                   fmt::format("the device rebooted: {}", line_.substr(0, 200))};
    }
    if (std::ranges::any_of(errors_, in_line)) {
      return Alarm{Alarm::Kind::fault,
                   fmt::format("the device reported: {}", line_.substr(0, 200))};
    }
    return std::nullopt;
  }

  std::string diagnosis() const override {
    const std::string rate = tty_ ? fmt::format(" and that its baud rate is {}", tty_->baud) : "";
    if (strange_.unreadable * 10 > strange_.bytes) {
      return tty_ ? fmt::format(
                        "unreadable bytes came, as at a wrong baud rate or parity; is {} baud "
                        "right?",
                        tty_->baud)
                  : "unreadable bytes came";
    }
    if (!strange_.line.empty())
      return fmt::format("the last line that matched nothing was \"{}\"", strange_.line);
    if (strange_.understood) return "nothing else came";
    return fmt::format("{} has come from {}; check that the device is on{}",
                       strange_.bytes > 0 ? "no whole line" : "nothing", port_->name(), rate);
  }

 private:
  /// `{expression}` or `{expression:decimals}`.
  std::function<std::string()> read_hole(const std::string& hole, Value place, Phase phase) {
    const size_t colon = hole.find(':');
    const Expression expression = parse_expression(hole.substr(0, colon), place.path());
    const auto number = bindings_.compile(expression, phase);
    std::optional<int> decimals;
    if (colon != std::string::npos) {
      if (hole.size() != colon + 2 || std::isdigit(hole.back()) == 0) {
        place.fail(
            fmt::format("in {{{}}}, a count of decimals from 0 to 9 must follow the colon", hole));
      }
      decimals = hole.back() - '0';
    }
    return [this, number, decimals, gain = bindings_.gain_named(expression.text)] {
      if (!gain || decimals || bindings_.word(*gain).empty()) {
        std::string text = decimals ? fmt::format("{:.{}f}", number(), *decimals)
                                    : plain_number(number(), digits_);
        if (gain) bindings_.note_sent(*gain, std::stod(text));
        return text;
      }
      const std::string& word = bindings_.word(*gain);
      if (std::ranges::any_of(word, is_control) ||
          (!newline_.empty() && word.find(newline_) != std::string::npos)) {
        throw std::runtime_error("a choice that would break the command into two was not sent");
      }
      return word;
    };
  }

  std::function<std::string()> read_line(Value text, Phase phase) {
    const auto parts = parse_at<Template>(text);
    std::vector<std::function<std::string()>> holes;
    for (const auto& hole : parts.holes) holes.push_back(read_hole(hole, text, phase));
    return [this, texts = parts.texts, holes] {
      std::string line = texts[0];
      for (size_t i = 0; i < holes.size(); ++i) line += holes[i]() + texts[i + 1];
      if (line.size() + newline_.size() > max_line_) {
        throw std::runtime_error(fmt::format(
            R"("{}" is longer than "max_line", and was not sent; try fewer "digits")", line));
      }
      return line + newline_;
    };
  }

  Reply read_reply(Value text, Phase phase) {
    const auto pattern = parse_at<Pattern>(text);
    Readings targets;
    for (const auto& name : pattern.names())
      targets.push_back(bindings_.readable(name, phase, text));
    return {fmt::format("reply like \"{}\"", text.text()),
            [this, pattern, targets](Readings& readings) {
              if (!pattern.match(line_, numbers_)) return false;
              for (size_t i = 0; i < targets.size(); ++i)
                readings.push_back({targets[i].kind, targets[i].index, numbers_[i]});
              return replied_ = true;
            }};
  }

  Bindings& bindings_;
  std::optional<TtySettings> tty_;
  std::string address_, newline_;
  Names errors_, banners_;
  int digits_;
  double timeout_, boot_;
  size_t max_line_ = SIZE_MAX;
  Telemetry telemetry_;

  Alive alive_;
  Descriptor claim_;
  std::optional<Port> port_;
  bool torn_ = true;  ///< Nothing is known of what the device was sent before we came.
  LineSplitter splitter_;
  std::string_view line_;
  bool replied_ = false;
  std::vector<double> numbers_;
  /// What has come since the last line that made sense.
  struct {
    size_t bytes = 0, unreadable = 0;
    std::string line;
    bool understood = false;
  } strange_;
};

}  // namespace

struct SerialDriver : Session {
  static sdk::About about() {
    using sdk::optional;
    return {"1.0", "a device that speaks lines of text, over a serial port or TCP",
            Script::settings(
                {{"port", GT_TEXT, optional, "the serial port's file", true},
                 {"tcp", GT_TEXT, optional, R"(or else "host:port")", true},
                 {"baud", GT_NUMBER, "115200", "any rate that the adapter can make", true},
                 {"bits", GT_NUMBER, "8", "in a character, from 5 to 8", true},
                 {"parity", GT_TEXT, R"("none")", "none, even or odd", true},
                 {"stop_bits", GT_NUMBER, "1", "1 or 2", true},
                 {"dtr", GT_BOOLEAN, optional, "the state to put that line in", true},
                 {"rts", GT_BOOLEAN, optional, "the state to put that line in", true},
                 {"newline", GT_TEXT, R"("\n")", "what ends a line that is sent", true},
                 {"digits", GT_NUMBER, "6", "significant digits of the numbers sent", true},
                 {"max_line", GT_NUMBER, optional, "the longest command, with its newline", true},
                 {"prefix", GT_TEXT, R"("")", "what telemetry lines start with", true},
                 {"fields", GT_NUMBER, optional, "how many numbers a telemetry line has", true},
                 {"errors", GT_LIST, "[]", "texts that mark a line as a fault", true},
                 {"reboot", GT_LIST, "[]", "texts that the device prints as it starts", true}})};
  }

  SerialDriver(Value settings, const gt_context& context)
      : Session(settings, context, {"field", "label"}, [&](Bindings& bindings) {
          return std::make_unique<TextProtocol>(settings, context, bindings);
        }) {}
};

}  // namespace gaintune

GAINTUNE_DRIVER(gaintune::SerialDriver)
