// Proposals that need no model.
#pragma once

#include "core/search/step.hpp"

namespace gaintune {

/// There are too few trials for a model of the costs to take over.
bool in_opening(const SearchStep& step);
/// The trial's own point of the campaign's one Sobol design, with others in reserve.
Proposal follow_design(const SearchStep& step);
/// By an acquisition that draws its points.
Proposal follow_draws(const SearchStep& step);

}  // namespace gaintune
