#include "drivers/device/script.hpp"

namespace gaintune {
namespace {

Step read_one(Value value, Phase phase, Protocol& protocol) {
  Step step = protocol.read_step(value, phase);
  if (const auto wait = value.is(GT_OBJECT) ? value.find("wait") : std::nullopt)
    step.wait = wait->non_negative();
  if (!step.message && step.replies.empty() && step.wait == 0) value.fail("this step does nothing");
  return step;
}

Steps read_all(Value list, Phase phase, Protocol& protocol) {
  Steps steps;
  for (const Value value : list.list()) steps.push_back(read_one(value, phase, protocol));
  return steps;
}

/// `every` is 0 if it must be given.
Repeated read_repeated(Value value, Phase phase, double every, Protocol& protocol) {
  if (value.is(GT_LIST) && every > 0) return {read_all(value, phase, protocol), every};
  if (!value.is(GT_OBJECT)) value.refuse(R"({"send": [...], "every": seconds})");
  value.allow({"send", "every"});
  return {read_all(value["send"], phase, protocol),
          every == 0 || value.find("every") ? value["every"].positive() : every};
}

bool sends(const Steps& steps) { return std::ranges::any_of(steps, &Step::sends); }

}  // namespace

std::vector<sdk::Setting> Script::settings(std::vector<sdk::Setting> own) {
  using sdk::optional;
  using sdk::required;
  own.insert(
      own.end(),
      {{"signals", GT_LIST | GT_OBJECT, required, "what the device sends, and where to find it"},
       {"handshake", GT_OBJECT, optional, "a step that is repeated until the device answers", true},
       {"connect", GT_LIST, "[]", "steps after the handshake"},
       {"set", GT_LIST, required, "steps that write the gains"},
       {"read", GT_LIST, "[]", "steps that read the gains back", true},
       {"start", GT_LIST, "[]", "steps that enable the device"},
       {"setpoint", GT_LIST | GT_OBJECT, optional,
        "steps that send the references, or the host's outputs"},
       {"keepalive", GT_TEXT | GT_OBJECT, required,
        R"({"send": steps, "every": seconds} to feed the device's watchdog, or "none")", true},
       {"poll", GT_LIST | GT_OBJECT, optional, "steps that ask for signals"},
       {"stop", GT_LIST, required, "steps that make the device safe", true},
       {"timeout", GT_NUMBER, "1", "seconds to wait for a reply", true},
       {"boot", GT_NUMBER, "5", "seconds to wait for the handshake", true},
       {"gap", GT_NUMBER, "0", "seconds between commands", true},
       {"stale", GT_NUMBER, optional,
        "seconds that a signal may be silent; 0.5, or 3 dt or 3 polls", true},
       {"tolerance", GT_NUMBER, "0.05", "the fraction by which a gain may read back changed", true},
       {"resolution", GT_NUMBER, "0", "the amount by which it may, besides", true}});
  return own;
}

Script::Script(Value settings, const gt_context& context, Protocol& protocol)
    : connect(read_all(settings["connect"], Phase::plain, protocol)),
      set(read_all(settings["set"], Phase::set, protocol)),
      read(read_all(settings["read"], Phase::read, protocol)),
      start(read_all(settings["start"], Phase::start, protocol)),
      stop(read_all(settings["stop"], Phase::plain, protocol)),
      timeout(settings["timeout"].positive()),
      boot(settings["boot"].positive()),
      gap(settings["gap"].non_negative()),
      tolerance(settings["tolerance"].non_negative()),
      resolution(settings["resolution"].non_negative()),
      duration(context.duration),
      dt(context.dt),
      host_law(context.host_law != 0) {
  if (!sends(stop)) settings["stop"].fail("give the command that makes the device safe");
  if (duration == 0) settings.fail(R"(this driver needs "duration" in "episode")");
  if (const auto given = settings.find("handshake")) {
    handshake = read_one(*given, Phase::plain, protocol);
    if (handshake->replies.empty()) given->fail(R"("expect" is missing)");
  }
  if (const auto given = settings.find("setpoint"))
    setpoint = read_repeated(*given, Phase::running, 0.01, protocol);
  if (const Value given = settings["keepalive"]; !given.is(GT_TEXT) || given.text() != "none") {
    keepalive = read_repeated(given, Phase::running, 0, protocol);
    if (!sends(keepalive.steps)) given.fail(R"(give a command, or say "none")");
  }
  if (const auto given = settings.find("poll")) {
    poll = read_repeated(*given, Phase::poll, dt, protocol);
    if (host_law && poll.every != dt) given->fail("with the law on the host, polls come every dt");
  }
  if (host_law) poll.every = dt;
  if (host_law && !sends(setpoint.steps))
    settings.fail(R"(with the law on the host, "setpoint" must send its outputs)");
  stale = settings.find("stale") ? settings["stale"].positive()
                                 : std::max({0.5, 3 * dt, 3 * poll.every});
  protocol.read_signals();
}

}  // namespace gaintune
