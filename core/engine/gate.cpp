#include "core/engine/gate.hpp"

#include <fmt/core.h>

namespace gaintune {
namespace {

const std::string each_trial = R"("confirm" is "always")";

}  // namespace

Gate::Gate(const Setup& setup, Store& store, Crew& crew, EventLoop& loop, Observer& observer,
           Commit commit)
    : safety_(setup.campaign().safety),
      shape_(setup.shape()),
      store_(store),
      crew_(crew),
      supervisor_(crew.first()),
      loop_(loop),
      observer_(observer),
      commit_(std::move(commit)),
      inherited_risk_(store.fact(fact::unstopped).has_value()) {}

void Gate::require_person(const std::string& reason) {
  released_ = announced_ = false;
  commit_([&] { store_.set_fact(fact::waiting, reason); });
}

void Gate::open() {
  // The rig may have just been run, by a run that we know nothing more of.
  if (store_.fact(fact::rig)) rested_at_ = now() + safety_.rest;
  if (inherited_risk_ && !safety_.auto_resume)
    require_person("the last run did not end with the rig stopped");
  if (!shape_.physical) return;
  commit_([&] {
    store_.set_fact(fact::unstopped, "");
    store_.set_fact(fact::rig, "not known, since the run was killed; the next run first stops it");
  });
}

void Gate::close(const std::string& gains) {
  if (!shape_.physical) return;
  const Parting& left = supervisor_.left();
  const bool stopped = left.stop == Stop::sent || left.stop == Stop::confirmed;
  const bool risk = supervisor_.ever_connected() ? !stopped : inherited_risk_;
  std::string state =
      !stopped
          ? (risk ? "THE STOP FAILED OR WAS NOT CONFIRMED, so it may be running" : "not reached")
      : left.stop == Stop::confirmed ? "stopped"
                                     : "stop sent, not confirmed";
  if (left.restored || !gains.empty())
    state += ", with " + (gains.empty() ? "the start gains" : gains);
  if (stopped && !left.trouble.empty())
    state += "; the start gains could not be written: " + left.trouble;
  observer_.note("The rig: " + state + ".");
  commit_([&] {
    store_.set_fact(fact::rig, state);
    if (!risk) store_.set_fact(fact::unstopped, std::nullopt);
  });
}

void Gate::reach(Supervisor& supervisor) {
  const bool patient = shape_.physical && (supervisor.ever_connected() || inherited_risk_);
  const double deadline = now() + (patient ? safety_.reconnect : 0);
  for (int tries = 1; const auto failure = supervisor.connect(); ++tries) {
    if (loop_.interrupted()) return;
    if (now() >= deadline && (shape_.physical || tries == 3)) throw std::runtime_error(*failure);
    if (tries == 1 && patient) {
      observer_.note(fmt::format("{}. Trying for {} s to reach the rig and stop it.", *failure,
                                 safety_.reconnect));
    }
    crew_.sleep(0.2);
  }
}

void Gate::react(const Outcome& outcome) {
  hold_off(safety_.rest);
  announced_ = false;  // after a trial by hand, a wait that still stands is announced again
  const bool blamed = outcome.status == Status::unstable || outcome.status == Status::abandoned;
  if (blamed && safety_.confirm == Safety::Confirm::after_unstable) require_person(outcome.reason);
  // Only a live driver's new connection is sure to stop what the old one could not.
  const bool unstopped = outcome.stop == Stop::unknown && !shape_.live;
  if (shape_.physical && !safety_.auto_resume && (outcome.rebooted || unstopped))
    require_person(outcome.reason);
}

bool Gate::person_agrees() {
  if (safety_.confirm == Safety::Confirm::always && !store_.fact(fact::waiting))
    require_person(each_trial);
  const auto reason = store_.fact(fact::waiting);
  if (!reason) return true;
  // What was asked for under another setting need not be waited for.
  released_ |= *reason == each_trial && safety_.confirm != Safety::Confirm::always;
  if (!released_ && !std::exchange(announced_, true)) observer_.waits(*reason);
  if (!released_ && !observer_.goes_ahead()) return false;
  commit_([&] { store_.set_fact(fact::waiting, std::nullopt); });
  released_ = false;
  return true;
}

bool Gate::go_ahead() { return released_ = store_.fact(fact::waiting).has_value(); }

std::optional<Outcome> Gate::await_ready() {
  if (!safety_.ready || !shape_.live || loop_.interrupted() || supervisor_.lapsed())
    return std::nullopt;
  Outcome outcome = supervisor_.perform({Task::ready});
  return outcome.status == Status::completed ? std::nullopt : std::optional(std::move(outcome));
}

}  // namespace gaintune
