// Which of the opening, the costs and the twin chooses a trial, and how far it may go.
#pragma once

#include "core/search/outlook.hpp"
#include "core/search/step.hpp"

namespace gaintune {

/// Throws NumericalError if no point can be tried.
Proposal choose(const SearchStep& step, const Outlook& outlook);

}  // namespace gaintune
