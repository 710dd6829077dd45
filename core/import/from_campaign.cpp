#include <fmt/core.h>

#include "core/engine/edits.hpp"
#include "core/engine/scoring.hpp"
#include "core/import/sources.hpp"

namespace gaintune {
namespace {

Names sorted_parameters(const Campaign& campaign) {
  Names names = campaign.parameter_names();
  std::ranges::sort(names);
  return names;
}

/// The differences that may give another cost for the same gains.
Names other_conditions(const Setup& setup, const Campaign& theirs) {
  Names conditions;
  for (const Difference& edit : edits_since(theirs.document, setup)) {
    if (reach_of(edit, setup) != Reach::results || edit.keys[0] == "seed" ||
        edit.keys[0] == "parameters") {
      continue;
    }
    conditions.push_back(fmt::format("{} was {:.60} there, and is {:.60} here", edit.path(),
                                     edit.before, edit.after));
  }
  return conditions;
}

Values values_for(const Campaign& campaign, const Trial& trial, Intake& intake) {
  Values values;
  for (const Parameter& parameter : campaign.parameters) {
    const Named* given = find_named(trial.proposal.parameters, parameter.name);
    if (given == nullptr || given->label.empty() == parameter.words())
      throw InputError(parameter.name + " is a word in one campaign, and not in the other");
    values.push_back(intake.value_of(parameter, given->value, given->label));
  }
  return values;
}

}  // namespace

Haul read_other_campaign(const Setup& setup, const ImportSource& source, Store& other) {
  const auto run = other.last_run();
  if (!run) throw InputError("holds no campaign yet");
  const Campaign& ours = setup.campaign();
  const Campaign theirs = read_campaign(other.revision(run->revision));
  if (sorted_parameters(ours) != sorted_parameters(theirs)) {
    throw InputError(fmt::format("its parameters are {}, and this campaign's are {}",
                                 listed(sorted_parameters(theirs)),
                                 listed(sorted_parameters(ours))));
  }
  Names notes = other_conditions(setup, theirs);
  const bool alike = notes.empty();
  if (!alike) {
    notes.insert(notes.begin(),
                 "BEWARE: these results come from other conditions. They count as this rig's own, "
                 "though their signals are left behind:");
  }
  const Rescorer rescorer(setup, theirs);
  Intake intake(setup, source, "trial");
  for (const Trial& trial : other.history()) {
    intake.consider(trial.proposal.trial, [&] {
      if (trial.excluded) return intake.skip("it is excluded");
      if (!trial.done()) return intake.skip("its status is " + name_of(trial.outcome.status));
      Outcome outcome = trial.outcome;
      if (trial.failed()) outcome.status = Status::unstable;
      if (ours.cost && Rescorer::concerns(trial)) {
        try {
          outcome = rescorer(trial, alike ? other.signals(trial.attempt) : Recording());
        } catch (const InputError& why) {
          throw InputError(
              fmt::format("its cost is defined otherwise, and cannot be worked out again: {}",
                          alike ? why.what()
                                : "the conditions differ too; if the costs are comparable, import "
                                  "its `trials --csv`"));
        }
      }
      outcome.mid_episode = false;
      if (!alike) outcome.samples = 0;
      intake.take(values_for(ours, trial, intake), outcome,
                  outcome.samples > 0 ? trial.attempt : 0);
    });
  }
  return intake.finish(notes);
}

}  // namespace gaintune
