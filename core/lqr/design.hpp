// From a campaign's parameters to its LQR gains.
#pragma once

#include <stdexcept>
#include <vector>

#include "core/campaign/campaign.hpp"
#include "core/loader/catalogue.hpp"

namespace gaintune {

/// The A and B that gains are designed on, column by column.
struct NominalModel {
  std::vector<double> a, b;

  void serialize(auto& archive) { archive(a, b); }
};

struct NoGains : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Linearises the design's plant if it names one. Throws InputError, for a model that cannot be
/// stabilised too. Empty for a campaign without an LQR.
NominalModel nominal_model(const Campaign& campaign, const Catalogue& catalogue);

/// Throws NoGains for weights that have no solution. Empty for a campaign without an LQR.
Values design_gains(const Campaign& campaign, const NominalModel& model, const Values& parameters);

}  // namespace gaintune
