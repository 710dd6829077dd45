#include "core/engine/gate.hpp"

#include <fmt/core.h>

namespace gaintune {
namespace {

const std::string each_trial = R"("confirm" is "always")";

}  // namespace

Gate::Gate(const Setup& setup, Store& store, Supervisor& supervisor, EventLoop& loop,
           Observer& observer, Commit commit)
    : safety_(setup.campaign().safety),
      shape_(setup.shape()),
      store_(store),
      supervisor_(supervisor),
      loop_(loop),
      observer_(observer),
      commit_(std::move(commit)),
      inherited_risk_(store.fact(fact::unstopped).has_value()) {}

void Gate::require_person(const std::string& reason) {
  released_ = false;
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
  std::string state = !stopped
                          ? (risk ? "NO STOP COULD BE SENT, so it may be running" : "not reached")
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

void Gate::reach() {
  const bool patient = shape_.physical && (supervisor_.ever_connected() || inherited_risk_);
  const double deadline = now() + (patient ? safety_.reconnect : 0);
  for (int tries = 1; const auto failure = supervisor_.connect(); ++tries) {
    if (loop_.signal() != 0) return;
    if (now() >= deadline && (shape_.physical || tries == 3)) throw std::runtime_error(*failure);
    if (tries == 1 && patient) {
      observer_.note(fmt::format("{}. Trying for {} s to reach the rig and stop it.", *failure,
                                 safety_.reconnect));
    }
    supervisor_.sleep(0.2);
  }
}

void Gate::react(const Outcome& outcome) {
  rested_at_ = now() + safety_.rest;
  const bool blamed = outcome.status == Status::unstable || outcome.status == Status::abandoned;
  if (blamed && safety_.confirm == Safety::Confirm::after_unstable) require_person(outcome.reason);
  // Only a live driver's new connection is sure to stop what the old one could not.
  const bool unstopped = outcome.stop == Stop::unknown && !shape_.live;
  if (shape_.physical && !safety_.auto_resume && (outcome.rebooted || unstopped))
    require_person(outcome.reason);
}

bool Gate::await_person(const std::function<bool()>& distracted) {
  if (safety_.confirm == Safety::Confirm::always && !store_.fact(fact::waiting))
    require_person(each_trial);
  const auto reason = store_.fact(fact::waiting);
  if (!reason) return true;
  // What was asked for under another setting need not be waited for.
  released_ |= *reason == each_trial && safety_.confirm != Safety::Confirm::always;
  if (!released_) observer_.waits(*reason);
  while (!released_ && loop_.signal() == 0 && !distracted() && !supervisor_.lapsed()) {
    supervisor_.wait(0.05);
    released_ |= observer_.goes_ahead();
  }
  if (released_) commit_([&] { store_.set_fact(fact::waiting, std::nullopt); });
  return std::exchange(released_, false);
}

bool Gate::go_ahead() { return released_ = store_.fact(fact::waiting).has_value(); }

std::optional<Outcome> Gate::await_rig() {
  supervisor_.sleep(rested_at_ - now());
  if (!safety_.ready || !shape_.live || loop_.signal() != 0 || supervisor_.lapsed())
    return std::nullopt;
  Outcome outcome = supervisor_.perform({Task::ready});
  return outcome.status == Status::completed ? std::nullopt : std::optional(std::move(outcome));
}

}  // namespace gaintune
