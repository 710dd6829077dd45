// The operations that withdraw results, or bring them in.
#include "core/import/import.hpp"
#include "core/operations/parts.hpp"
#include "core/posix/pack.hpp"

namespace gaintune::operation {
namespace {

ImportSource source_in(const Subject& subject, Value params) {
  ImportSource source{subject.path_in(params["file"]), {}, decimal_mark_in(params)};
  if (const auto columns = params.find("columns")) {
    for (const Value column : columns->members()) source.headings[column.key()] = column.text();
  }
  return source;
}

}  // namespace

Json exclude(const Subject& subject, Value params) {
  const int64_t number = number_in(params["trial"]);
  subject.ledger.exclude(
      number, flag(params, "undo") ? std::nullopt : std::optional(text_in(params, "reason", 1000)));
  subject.observer.amended(subject.ledger.trial(number));
  return json_of(subject.ledger.trial(number));
}

std::string read_source(const Subject& subject, Value params) {
  return pack(read_import(*subject.setup, subject.ledger.store(), source_in(subject, params)));
}

Json import(const Subject& subject, Value params) {
  const auto haul = unpack<Haul>(subject.prepared);
  const int64_t first = subject.ledger.next_number();
  const int64_t added =
      store_import(subject.ledger, source_in(subject, params), haul, subject.meanwhile);
  if (added > 0) subject.observer.imported(first, first + added - 1);
  return {{"imported", added},
          {"first", added > 0 ? Json(first) : Json()},
          {"duplicates", std::ssize(haul.entries) - added},
          {"skipped", haul.skipped},
          {"notes", haul.notes}};
}

}  // namespace gaintune::operation
