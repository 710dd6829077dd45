// The operations that put a trial up to be run.
#include <fmt/core.h>

#include "core/engine/budget.hpp"
#include "core/operations/parts.hpp"
#include "core/rpc/method.hpp"

namespace gaintune::operation {
namespace {

constexpr size_t most_pending = 1000;

Json handout(const Subject& subject, const Proposal& proposal) {
  Json json = {{"trial", proposal.trial},
               {"parameters", json_of(proposal.parameters)},
               {"gains", json_of(proposal.gains)}};
  if (const auto episode = subject.campaign.tree->root().find("episode"))
    json["episode"] = json_of(*episode);
  return json;
}

void hand_out(const Subject& subject, const std::vector<Proposal>& proposals,
              const std::string& worker) {
  if (subject.ledger.outstanding().size() + proposals.size() > most_pending) {
    throw std::runtime_error(
        fmt::format("{} trials at most may be pending; tell or exclude some", most_pending));
  }
  subject.ledger.hand_out(proposals, worker);
  for (const Proposal& proposal : proposals)
    subject.observer.began(subject.ledger.trial(proposal.trial));
}

}  // namespace

Json ask(const Subject& subject, Value params) {
  subject.setup->require_external();
  const Ledger& ledger = subject.ledger;
  const std::string worker = text_in(params, "worker", 200);
  if (ledger.paused())
    throw RpcError(ErrorCode::paused, "the campaign is paused; `gaintune resume` goes on");
  if (!flag(params, "another")) {
    for (const int64_t number : ledger.outstanding()) {
      const Trial& trial = ledger.trial(number);
      if (trial.worker == worker) return handout(subject, trial.proposal);
    }
  }
  if (!room_for_trial(subject.campaign, ledger)) {
    Json done = {{"done", true}};
    if (!ledger.outstanding().empty()) done["outstanding"] = ledger.outstanding();
    return done;
  }
  const auto proposal = subject.proposer->next();
  if (!proposal) return nullptr;
  hand_out(subject, {*proposal}, worker);
  return handout(subject, *proposal);
}

int64_t line_up(const Subject& subject, std::vector<Proposal> proposals) {
  if (!subject.setup->shape().external) {
    if (subject.engine == nullptr) throw std::runtime_error("the campaign has just stopped");
    return subject.engine->enqueue(std::move(proposals));
  }
  int64_t number = subject.ledger.next_number();
  for (Proposal& proposal : proposals) proposal.trial = number++;
  hand_out(subject, proposals, "");
  return proposals.front().trial;
}

Json try_values(const Subject& subject, Value params) {
  const Values values = subject.campaign.choose(params["parameters"]);
  try {
    return {{"trial", line_up(subject, {subject.setup->proposal_of(values, Origin::manual)})}};
  } catch (const NoGains& refusal) {
    throw InputError(refusal.what());
  }
}

}  // namespace gaintune::operation
