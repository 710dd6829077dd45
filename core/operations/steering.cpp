// The operations that hold a campaign up, or end it.
#include "core/operations/parts.hpp"

namespace gaintune::operation {
namespace {

Json standing(const Subject& subject) {
  return {{"state", state_of(subject.campaign, subject.ledger, subject.running)},
          {"outstanding", subject.ledger.outstanding()}};
}

}  // namespace

Json pause(const Subject& subject, Value /*params*/) {
  const bool news = !subject.ledger.paused();
  subject.ledger.pause(true);
  if (news) subject.observer.note("Paused: no trial starts until `gaintune resume`.");
  return standing(subject);
}

/// Whoever ends a pause may not know that a fault has come since, so it is no go-ahead.
Json resume(const Subject& subject, Value params) {
  const auto meant = params.find("go_ahead");
  const bool only_pause = meant && meant->is(GT_BOOLEAN) && !meant->boolean();
  if (meant && !only_pause &&
      (subject.ledger.paused() || meant->text() != wait_name(subject.ledger)))
    throw std::runtime_error("that wait is over; see how the campaign stands now");
  bool resumed = subject.ledger.paused();
  if (resumed) {
    subject.ledger.pause(false);
    subject.observer.note("Resumed.");
  } else if (subject.engine != nullptr) {
    resumed = !only_pause && subject.engine->go_ahead();
    if (resumed) return {{"resumed", true}, {"state", "running"}};
  } else {
    throw std::runtime_error("the campaign is not running; `gaintune run` resumes it");
  }
  return {{"resumed", resumed},
          {"state", state_of(subject.campaign, subject.ledger, subject.running)}};
}

Json stop(const Subject& subject, Value /*params*/) {
  const bool news = !subject.engine->ending();
  subject.engine->stop();
  try {
    subject.ledger.require_free();
    if (news) subject.ledger.store().set_fact(fact::stopping, "");
  } catch (const StoreError&) {
    // It only tells viewers, and the stop does not depend on it.
  }
  return {{"state", "stopping"}, {"outstanding", subject.ledger.outstanding()}};
}

Json abort(const Subject& subject, Value params) {
  subject.engine->abort(flag(params, "unstable"));
  return {{"state", "stopping"}, {"outstanding", subject.ledger.outstanding()}};
}

}  // namespace gaintune::operation
