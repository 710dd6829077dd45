// What each member of the family supposes known about a drawn optimum.
#pragma once

#include "plugins/acquisitions/information.hpp"
#include "plugins/acquisitions/paths.hpp"

namespace gaintune {

/// `anchors` are points at which the minimum may well be.
using Suppose = Hypotheses(const Posterior&, const Optima&, const Points& anchors);

/// Its value: Max-value Entropy Search (Wang and Jegelka 2017), as GIBBON (Moss et al. 2021).
Suppose suppose_value;

/// Its value and its place: Joint Entropy Search (Hvarfner et al. 2022; Tu et al. 2022).
Suppose suppose_value_and_place;

/// Its place: Predictive Entropy Search (Hernandez-Lobato et al. 2014). That is, the cost there is
/// below that at rival points, which expectation propagation turns into a normal belief.
Suppose suppose_place;

}  // namespace gaintune
