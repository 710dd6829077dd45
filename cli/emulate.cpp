// `emulate`: a campaign's plant and law as a device on a pseudo-terminal.
#include <fcntl.h>
#include <fmt/core.h>
#include <termios.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/common/location.hpp"
#include "cli/common/text.hpp"
#include "commands.hpp"
#include "core/events/loop.hpp"
#include "drivers/wire/lines.hpp"
#include "emulator/dialect.hpp"

namespace gaintune {
namespace {

namespace fs = std::filesystem;

double number_option(const Arguments& arguments, const std::string& name, double fallback,
                     double least) {
  const auto given = arguments.value(name);
  if (!given) return fallback;
  std::string_view rest = *given;
  const auto number = take_number(rest);
  if (!number || !rest.empty() || !std::isfinite(*number) || *number < least) {
    throw InputError(
        fmt::format("--{} must be a number, {} or more, not \"{}\"", name, least, *given));
  }
  return *number;
}

/// A pseudo-terminal, and a link to it that goes with this.
class Terminal {
 public:
  explicit Terminal(fs::path link) : link_(std::move(link)) {
    if (exists(link_))
      throw InputError(link_.string() + " is in the way; is another emulator running?");
    Descriptor master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
    if (!master || unlockpt(master.get()) != 0) throw_errno("cannot make a pseudo-terminal");
    const fs::path name = ptsname(master.get());
    // Kept open, so that the master does not hang up between one client and the next.
    own_end_ = Descriptor(open(name.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
    termios raw{};
    tcgetattr(own_end_.get(), &raw);
    cfmakeraw(&raw);
    tcsetattr(own_end_.get(), TCSANOW, &raw);
    channel_.emplace(std::move(master));
    fs::remove(link_);
    create_symlink(name, link_);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { unlink(link_.c_str()); }

  Channel& channel() { return *channel_; }

 private:
  fs::path link_;
  Descriptor own_end_;
  std::optional<Channel> channel_;
};

/// A file that is there already may have the user's edits, and is kept.
void offer_file(const fs::path& path, const std::string& content) {
  if (content.empty()) return;
  if (exists(path))
    return say(fmt::format(
        "Keeping {}, which takes no later edits; delete it and its database to start anew.\n",
        path.string()));
  if (!(std::ofstream(path) << content << std::flush)) throw_errno("cannot write " + path.string());
}

std::string companion(const Campaign& campaign, const Json& rig) {
  Json json = parse_json(campaign.document.json);
  json["rig"] = rig;
  json["controller"].erase("runs_on");
  return "// Written by `gaintune emulate`, for the device that it serves.\n" + dump_json(json, 2) +
         '\n';
}

void serve(Emulator& device, Dialect& dialect, Channel& channel, EventLoop& loop, double period) {
  constexpr size_t most_queued = 4096;
  LineSplitter splitter;
  for (double due = now(); !loop.interrupted();) {
    loop.wait(due - now(), {channel.input()});
    while (channel.exchange(0)) splitter.add(channel.take_all());
    while (const auto line = splitter.next()) channel.send(dialect.hear(*line));
    if (device.watchdog_bit()) {
      say("The watchdog stopped the device.\n");
      channel.send(dialect.watchdog_alarm());
    }
    if (now() < due) continue;
    due = std::max(due + period, now() - 0.05);
    device.step();
    // With nobody reading, a real port would lose them too.
    if (channel.unsent() < most_queued) channel.send(dialect.telemetry());
  }
}

}  // namespace

Exit emulate_command(const Arguments& arguments) {
  const Location location(arguments);
  const auto setup = location.setup();
  const Campaign& campaign = setup->campaign();
  if (!campaign.simulated())
    throw InputError(
        location.file.string() +
        R"(: `emulate` needs a plant to stand in for the rig; give one, as in --set 'rig={"plant": "mass"}')");
  const double speed = number_option(arguments, "speed", 1, 0.01);
  const double watchdog = number_option(arguments, "watchdog", 1, 0);

  Emulator device(*setup, watchdog);
  const bool can = arguments.has("can");
  const auto dialect = can ? make_can_dialect(device) : make_text_dialect(device);
  const fs::path stem = fs::path(location.file).replace_extension() += can ? "-can" : "-serial";
  const auto beside = [&](const char* ending) { return fs::path(stem) += ending; };

  EventLoop loop;
  Terminal terminal(beside(".port"));
  Json rig = dialect->rig(stem.filename());
  if (watchdog == 0) rig["keepalive"] = "none";
  if (speed < 1) rig["stale"] = std::max(0.5, 3 * *campaign.dt) / speed;
  offer_file(beside(".dbc"), dialect->dbc());
  offer_file(beside(".json"), companion(campaign, rig));
  show(fmt::format(
      "Serving the plant on {}, until Ctrl-C. In another terminal:\n  gaintune run {}\n",
      beside(".port").string(), beside(".json").string()));
  serve(device, *dialect, terminal.channel(), loop, *campaign.dt / speed);
  return done;
}

}  // namespace gaintune
