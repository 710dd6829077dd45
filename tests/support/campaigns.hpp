#pragma once

#include <string>

#include "core/campaign/campaign.hpp"

namespace gaintune::testing {

/// `members` are those of a campaign file but for its rig, which is a driver that is never run.
inline Campaign campaign_with(const std::string& members) {
  return read_campaign({"", R"({"rig": {"driver": "process"}, )" + members + "}", "."});
}

/// Parameters x0, x1, ... from 0 to 1, as a member of a campaign file.
inline std::string unit_parameters(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += (i > 0 ? ", \"x" : "\"x") + std::to_string(i) + R"(": {"min": 0, "max": 1})";
  }
  return "\"parameters\": {" + text + "}";
}

inline Values no_gains(const Values& /*parameters*/) { return {}; }

/// Completed with that cost, or unstable without one.
inline void append(History& history, Proposal proposal, std::optional<double> cost) {
  proposal.trial = std::ssize(history) + 1;
  history.push_back({std::move(proposal),
                     {cost ? Status::completed : Status::unstable, "", cost, cost.has_value()}});
}

inline Proposal at(const std::vector<double>& unit) {
  Proposal proposal;
  for (const double x : unit) {
    proposal.parameters.push_back({"x" + std::to_string(proposal.parameters.size()), x});
  }
  return proposal;
}

}  // namespace gaintune::testing
