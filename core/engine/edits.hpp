// What may change in a campaign between its runs.
#pragma once

#include "core/engine/setup.hpp"

namespace gaintune {

/// Throws InputError, with the differences and the ways on, unless `setup` may go on from what
/// `store` holds. Gives the differences that it accepts.
std::vector<Difference> check_resume(const Setup& setup, Store& store, const History& history);

/// Whether a proposal that was made under `before` still stands.
bool proposals_stand(const Setup& setup, const Document& before);

}  // namespace gaintune
