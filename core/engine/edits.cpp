#include "core/engine/edits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/engine/scoring.hpp"

namespace gaintune {
namespace {

constexpr const char* ways_on =
    "To go on, undo that, or run the database itself, which holds the campaign as it was.\n"
    "To start afresh, give --db with a new file name, or move the database away; `gaintune "
    "import` can then bring over results that you hold to be comparable.";

std::string edits_text(const std::vector<Difference>& edits, Reach reach, const Setup& setup) {
  std::string text;
  for (const Difference& edit : edits) {
    if (reach_of(edit, setup) != reach) continue;
    text +=
        fmt::format("  {}: was {:.200}, is now {:.200}\n", edit.path(), edit.before, edit.after);
  }
  return text;
}

void rescore(const Setup& setup, const Ledger& ledger, const Campaign& before,
             const std::string& edits, RunStart& start) {
  constexpr size_t most_shown = 10;
  const Rescorer rescorer(setup, before);
  Names obstacles;
  for (const Trial& trial : ledger.history()) {
    if (!Rescorer::concerns(trial)) continue;
    try {
      start.rescored.push_back(
          {trial.attempt, rescorer(trial, ledger.store().signals(trial.attempt))});
    } catch (const InputError& why) {
      if (trial.excluded) {
        start.outdated.push_back(trial.proposal.trial);
      } else {
        obstacles.push_back(fmt::format("  trial {}: {}\n", trial.proposal.trial, why.what()));
      }
    }
  }
  if (obstacles.empty()) return;
  std::string shown;
  for (size_t i = 0; i < std::min(obstacles.size(), most_shown); ++i) shown += obstacles[i];
  throw InputError(fmt::format(
      "the campaign's scoring has changed:\n{}and {} stored result(s) cannot be worked out "
      "again:\n{}To do without them, `gaintune exclude` them.\n{}",
      edits, obstacles.size(), shown, ways_on));
}

RunStart start_of(const Setup& setup) {
  const Campaign& campaign = setup.campaign();
  RunStart start{campaign.document, campaign.parameter_names(), {}, setup.plugins(), ""};
  for (const Assignment& metric : campaign.metrics) start.metrics.push_back(metric.name);
  return start;
}

}  // namespace

Reach reach_of(const Difference& edit, const Setup& setup) {
  const Names& keys = edit.keys;
  const auto is = [&](size_t depth, const Names& words) {
    return keys.size() > depth && std::ranges::count(words, keys[depth]) > 0;
  };
  if (is(0, {"budget", "plugin_path", "safety", "$schema"})) return Reach::nothing;
  if (is(0, {"rig"}) && (is(1, setup.connection_settings()) || is(1, {"watchdog"})))
    return Reach::nothing;
  if (is(0, {"cost", "metrics", "constraints"})) return Reach::scores;
  if (is(0, {"search"})) return is(1, {"timeout"}) ? Reach::nothing : Reach::proposals;
  if (is(0, {"parameters"})) {
    const bool new_or_gone = edit.before == "nothing" || edit.after == "nothing";
    if (is(2, {"start", "scale", "step", "type"}) || (is(2, {"min", "max"}) && !new_or_gone)) {
      return Reach::proposals;
    }
  }
  return Reach::results;
}

/// With the seed spelt out on both sides, since to write down its default changes nothing.
std::vector<Difference> edits_since(const Document& before, const Setup& setup) {
  const auto seeded = [](const Campaign& campaign) {
    return with_changes(campaign.document, {fmt::format("seed={}", campaign.seed)});
  };
  const Campaign was = read_campaign(before);
  auto edits = differences(seeded(was), seeded(setup.campaign()));
  // To describe at last what the device has been running all along changes no result.
  if (was.controller.law.empty() && !was.simulated() && !setup.campaign().controller.on_host) {
    std::erase_if(edits, [](const Difference& edit) {
      return edit.keys[0] == "controller" && edit.keys.size() > 1 && edit.keys[1] != "lqr";
    });
  }
  return edits;
}

Resumption check_resume(const Setup& setup, const Ledger& ledger) {
  if (ledger.tally().done == 0) setup.check_first_trial();
  Resumption resumption{{}, start_of(setup)};
  const auto last = ledger.store().last_run();
  if (!last) return resumption;
  const Document before = ledger.store().revision(last->revision);
  resumption.edits = edits_since(before, setup);
  const auto results = std::ranges::count_if(ledger.history(), [](const Trial& trial) {
    return trial.done() || trial.outcome.status == Status::pending;
  });
  const std::string refused = edits_text(resumption.edits, Reach::results, setup);
  if (!refused.empty() && results > 0) {
    throw InputError(
        fmt::format("the campaign has changed in a way that makes its {} stored result(s) "
                    "incomparable with new ones:\n{}{}",
                    results, refused, ways_on));
  }
  const std::string scoring = edits_text(resumption.edits, Reach::scores, setup);
  if (!scoring.empty()) rescore(setup, ledger, read_campaign(before), scoring, resumption.start);
  return resumption;
}

bool proposals_stand(const Setup& setup, const Document& before) {
  return std::ranges::all_of(edits_since(before, setup), [&](const Difference& edit) {
    return reach_of(edit, setup) == Reach::nothing;
  });
}

}  // namespace gaintune
