// The campaign's law, run over a recording, to see whether it is what the device ran.
#pragma once

#include "core/twin/record.hpp"

namespace gaintune {

/// Fills in the record's `surplus` and `limited`, and moves its references to when the device had
/// them. `memory` is for the start of the episode. Throws NoTwin if the law does not match.
void follow_law(const Wiring& wiring, const Memory& memory, Record& record);

}  // namespace gaintune
