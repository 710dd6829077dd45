// Numbers as people and spreadsheets write them: 1234.5, 1234,5, 1.234,5 or 1 234.5.
#pragma once

#include <optional>
#include <string_view>

namespace gaintune {

/// The decimal mark, '.' or ',', that this spelling proves; 0 if it proves none, as 1,234 does.
char mark_shown_by(std::string_view text);

/// Nothing if it is no number; "nan" and "inf" are numbers. `mark` settles a spelling that could be
/// read in two ways, for which a `mark` of 0 throws InputError.
std::optional<double> read_number(std::string_view text, char mark);

}  // namespace gaintune
