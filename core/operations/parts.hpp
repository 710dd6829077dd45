// The operations, for their table. docs/socket.md says what each takes and gives.
#pragma once

#include <nlohmann/json.hpp>

#include "core/operations/describe.hpp"
#include "core/operations/operations.hpp"

namespace gaintune::operation {

// results.cpp
Json status(const Subject& subject, Value params);
Json trials(const Subject& subject, Value params);
Json best(const Subject& subject, Value params);
Json predict(const Subject& subject, Value params);
Json signals(const Subject& subject, Value params);
Json query(const Subject& subject, Value params);
Json backup(const Subject& subject, Value params);

// steering.cpp
Json pause(const Subject& subject, Value params);
Json resume(const Subject& subject, Value params);
Json stop(const Subject& subject, Value params);
Json abort(const Subject& subject, Value params);

// amending.cpp
Json exclude(const Subject& subject, Value params);
std::string read_source(const Subject& subject, Value params);
Json import(const Subject& subject, Value params);

// asking.cpp
Json ask(const Subject& subject, Value params);
Json try_values(const Subject& subject, Value params);
/// Puts trials next in line, for the engine's rig or for `ask`. Gives the first one's number.
int64_t line_up(const Subject& subject, std::vector<Proposal> proposals);

// telling.cpp
Json tell(const Subject& subject, Value params);

// confirming.cpp
std::string choose_pair(const Subject& subject, Value params);
Json confirm(const Subject& subject, Value params);
Json confirmation(const Subject& subject, Value params);

// Reading params.
inline int64_t number_in(Value value) { return value.integer(1, int64_t{1} << 40U); }
inline bool flag(Value params, const char* key) {
  return params.find(key) && params[key].boolean();
}
/// Empty if it is not given.
std::string text_in(Value params, const char* key, size_t longest);
/// Of "decimal"; 0 if it is not given.
char decimal_mark_in(Value params);

}  // namespace gaintune::operation
