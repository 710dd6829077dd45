// A rig behind a program of the user's, spoken to in lines of JSON.
#include <fmt/core.h>

#include <optional>

#include "core/posix/lock.hpp"
#include "gaintune/driver.hpp"
#include "messages.hpp"
#include "program.hpp"

namespace gaintune {
namespace {

constexpr size_t longest_line = size_t{256} << 20U;

Names without_time(Names signals) {
  std::erase(signals, "t");
  return signals;
}

}  // namespace

class ProcessDriver {
 public:
  static sdk::About about() {
    return {
        "1.0",
        "a program of yours that runs the rig, and speaks lines of JSON",
        {{"command", GT_LIST, sdk::required, "the program and its arguments; there is no shell",
          true},
         {"signals", GT_LIST, "[]", "the names of the signals that it sends"},
         {"physical", GT_BOOLEAN, "false", "whether it moves real hardware"},
         {"timeout", GT_NUMBER, sdk::optional,
          "seconds allowed for an episode; by default 60 more than twice its duration, or "
          "3600 if it has none",
          true},
         {"stale", GT_NUMBER, "2",
          "seconds that a physical rig with limits may send no samples; 10 more before its first",
          true},
         {"stop_timeout", GT_NUMBER, "2",
          "seconds allowed to answer a stop, and again to exit, before it is killed", true}}};
  }

  ProcessDriver(Value settings, const gt_context& context)
      : settings_(find_program(settings["command"], context.folder)),
        signals_(without_time(settings["signals"].texts())),
        physical_(settings["physical"].boolean()),
        stale_(settings["stale"].positive()),
        stop_timeout_(settings["stop_timeout"].positive()) {
    if (const auto timeout = settings.find("timeout")) timeout_ = timeout->positive();
  }

  ProcessDriver(const ProcessDriver&) = delete;
  ProcessDriver& operator=(const ProcessDriver&) = delete;
  ~ProcessDriver() { end_program(false); }

  const sdk::NameList& signals() const { return signals_; }
  int traits() const { return physical_ ? GT_PHYSICAL : 0; }

  void connect(const gt_sink* sink) {
    sink_ = sink;
    if (physical_) {
      claim_ = claim_device(fmt::format("the rig of [{}] in {}", listed(settings_.command),
                                        settings_.folder.string()));
    }
    program_.emplace(settings_);
  }

  void start(const gt_episode* episode) {
    if (program_ && !quiet()) end_program(false);
    if (!program_) program_.emplace(settings_);
    const auto duration = Value(*episode->episode).find("duration");
    allowed_ = timeout_.value_or(duration ? 2 * duration->number() + 60 : 3600);
    deadline_ = now() + allowed_;
    sample_due_.reset();
    if (physical_ && episode->limited != 0) sample_due_ = now() + stale_ + 10;
    reader_.emplace(signals_.names(), *sink_);
    trusted_ = true;
    program_->channel().send(request_line(*episode));
  }

  void poll(double seconds) {
    trusted_ = false;  // until this returns without a throw
    const size_t before = reader_->samples();
    const bool heard = read_line(seconds);
    if (sample_due_ && reader_->samples() > before) sample_due_ = now() + stale_;
    if (!reader_->ended() && !reader_->refused()) {
      if (!heard && gone())
        throw std::runtime_error("the rig's program " + fate() + " in mid-episode");
      if (sample_due_ && now() > *sample_due_) {
        throw std::runtime_error(fmt::format(
            R"(the limits were blind: the rig's program sent no samples for longer than "stale", {} s)",
            stale_));
      }
      if (now() > deadline_) {
        throw std::runtime_error(fmt::format(
            R"(the rig's program gave no result within its "timeout" of {} s)", allowed_));
      }
    }
    trusted_ = true;
  }

  /// Only the program's status says that its episode is over. One that gives none, or has broken
  /// the protocol, is ended, so that no late reply is credited to the next gains.
  void stop(gt_stop* stop) {
    if (!reader_ && program_ && physical_) program_->channel().send(stop_line);
    if (!reader_) return;
    if (!reader_->ended()) program_->channel().send(stop_line);
    for (const double deadline = now() + stop_timeout_; !reader_->ended() && now() < deadline;) {
      sink_->alive(sink_->host);
      try {
        if (!read_line(0.01) && gone()) break;
      } catch (const std::runtime_error&) {
        trusted_ = false;
      }
    }
    const bool answered = reader_->ended();
    reader_.reset();
    const bool killed = (!answered || !trusted_) && !end_program(!answered);
    if (killed && !answered)
      throw std::runtime_error(
          "the rig's program heeded neither the stop nor SIGTERM, and was killed");
    *stop = answered ? GT_STOP_CONFIRMED : GT_STOP_SENT;
  }

 private:
  /// One line at most, so that the host can act on it. True if there was a line or a part of one.
  bool read_line(double seconds) {
    Channel& channel = program_->channel();
    auto line = channel.take_line();
    const bool heard = line || channel.exchange(seconds);
    if (!line) line = channel.take_line();
    if (line) reader_->read(*line);
    if (channel.untaken() > longest_line) {
      channel.take_all();
      throw std::runtime_error(
          "the rig's program sent a line of over 256 MiB; send signals in parts");
    }
    return heard || line;
  }

  /// It has exited or closed its output, and nothing of that is left to read.
  bool gone() {
    return program_->channel().ended() || (program_->ending() && !program_->channel().exchange(0));
  }

  std::string fate() {
    wait_for(0.2, [&] { return program_->ending().has_value(); });
    return program_->ending().value_or("closed its standard output");
  }

  /// It is alive, and has sent nothing since its last status that could pass for a reply.
  bool quiet() {
    Channel& channel = program_->channel();
    channel.exchange(0);
    while (const auto line = channel.take_line()) {
      if (line->find(R"("status")") != std::string::npos ||
          line->find(R"("signals")") != std::string::npos) {
        return false;
      }
    }
    return channel.untaken() == 0 && !gone();
  }

  /// False if it had to be killed.
  bool end_program(bool urgent) {
    const bool left =
        !program_ || program_->end(stop_timeout_, urgent, [this] { sink_->alive(sink_->host); });
    program_.reset();
    return left;
  }

  ProgramSettings settings_;
  sdk::NameList signals_;
  bool physical_;
  double stale_, stop_timeout_;
  std::optional<double> timeout_;

  const gt_sink* sink_ = nullptr;
  Descriptor claim_;
  std::optional<RigProgram> program_;
  std::optional<ReplyReader> reader_;  ///< While an episode runs.
  double allowed_ = 0, deadline_ = 0;
  std::optional<double> sample_due_;
  bool trusted_ = true;
};

}  // namespace gaintune

GAINTUNE_DRIVER(gaintune::ProcessDriver)
