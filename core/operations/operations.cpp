#include "core/operations/operations.hpp"

#include <fmt/core.h>

#include "core/operations/parts.hpp"

namespace gaintune {
namespace {

/// Params in the form that the operations read.
class Params {
 public:
  Params(const Operation& operation, const Json& given) : tree_(named(operation, given), "params") {
    tree_.root().allow(operation.keys);
  }

  Value root() const { return tree_.root(); }
  const Json* signals() const { return signals_; }

 private:
  Json named(const Operation& operation, const Json& given) {
    if (given.is_array() && given.size() > operation.keys.size()) {
      throw InputError(fmt::format("params: {} takes {}", operation.name,
                                   operation.keys.empty() ? "none" : listed(operation.keys)));
    }
    Json object = Json::object();
    size_t place = 0;
    for (auto item = given.begin(); item != given.end(); ++item) {
      const std::string key = given.is_array() ? operation.keys[place++] : item.key();
      const bool bulk = key == "signals" && item->is_object();
      if (bulk) signals_ = &*item;
      if (!bulk && operation.effect != Operation::Effect::models) require_few(*item);
      object[key] = bulk ? Json() : *item;
    }
    return object;
  }

  /// The engine itself reads these, and must not be kept from its rig.
  void require_few(const Json& json) {
    if (++values_ > most_values)
      throw InputError(fmt::format("params: more than {} values", most_values));
    if (!json.is_structured()) return;
    for (const Json& item : json) require_few(item);
  }

  static constexpr size_t most_values = 5000;
  const Json* signals_ = nullptr;
  size_t values_ = 0;
  Tree tree_;
};

}  // namespace

std::filesystem::path Subject::path_in(Value value) const {
  if (!local) value.fail("files can be named only on the Unix socket, not over TCP");
  if (value.text().empty()) value.refuse("a file's name");
  // To open and close one of these would drop this process's locks on it.
  for (const char* suffix : {"", "-wal", "-shm", ".lock"}) {
    std::error_code absent;
    if (equivalent(value.text(), std::filesystem::path(ledger.store().file()) += suffix, absent))
      throw InputError(value.text() + " is part of the campaign's own database");
  }
  return value.text();
}

std::string operation::text_in(Value params, const char* key, size_t longest) {
  const auto given = params.find(key);
  if (given && given->text().size() > longest)
    given->fail(fmt::format("may have {} characters at most", longest));
  return given ? given->text() : "";
}

char operation::decimal_mark_in(Value params) {
  const auto given = params.find("decimal");
  if (given && given->text() != "." && given->text() != ",") given->refuse(R"("." or ",")");
  return given ? given->text()[0] : '\0';
}

std::string Operation::preparation(const Subject& subject, const Json& params) const {
  return prepare != nullptr ? prepare(subject, Params(*this, params).root()) : "";
}

Json Operation::operator()(Subject subject, const Json& params) const {
  const Params read(*this, params);
  subject.signals = read.signals();
  return perform(subject, read.root());
}

std::span<const Operation> operations() {
  using enum Operation::Effect;
  namespace op = operation;
  static const std::vector<Operation> table{
      {"status", reads, {}, op::status},
      {"trials", computes, {"from", "last"}, op::trials},
      {"best", models, {}, op::best},
      {"predict", models, {"points"}, op::predict},
      {"confirmation", computes, {"first"}, op::confirmation},
      {"signals", scans, {"trial"}, op::signals},
      {"query", scans, {"sql"}, op::query},
      {"backup", scans, {"file"}, op::backup},
      {"exclude", writes, {"trial", "reason", "undo"}, op::exclude},
      {"pause", writes, {}, op::pause},
      {"resume", writes, {"go_ahead"}, op::resume},
      {"ask", records, {"worker", "another"}, op::ask},
      {"tell",
       records,
       {"trial", "cost", "status", "message", "metrics", "applied", "signals", "decimal"},
       op::tell},
      {"try", records, {"parameters"}, op::try_values},
      {"confirm", records, {"repeats"}, op::confirm, op::choose_pair},
      {"import", imports, {"file", "columns", "decimal"}, op::import, op::read_source},
      {"stop", steers, {}, op::stop},
      {"abort", steers, {"unstable"}, op::abort},
  };
  return table;
}

const Operation& operation_named(std::string_view name) {
  for (const Operation& operation : operations()) {
    if (name == operation.name) return operation;
  }
  throw std::logic_error("no operation named " + std::string(name));
}

}  // namespace gaintune
