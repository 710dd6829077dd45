#include "core/expression/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

namespace gaintune {
namespace {

constexpr size_t any_number = std::numeric_limits<size_t>::max();

double unless_nan(double a, double b, double value) {
  return std::isunordered(a, b) ? std::numeric_limits<double>::quiet_NaN() : value;
}
double truth(double a, double b, bool holds) { return unless_nan(a, b, holds ? 1 : 0); }
double lesser(double a, double b) { return unless_nan(a, b, std::min(a, b)); }
double greater(double a, double b) { return unless_nan(a, b, std::max(a, b)); }

template <class Function>
Operator operation_of(Function single) {
  return {single,
          [](LaneValues& to, const LaneValues& a, const LaneValues& b, const LaneValues& c) {
#pragma omp simd
            for (int i = 0; i < lanes_abreast; ++i) to[i] = Function()(a[i], b[i], c[i]);
          }};
}

struct Builtin {
  template <class Function>
  Builtin(Function function, size_t fewest, size_t greatest)
      : operation(operation_of(function)), least(fewest), most(greatest) {}

  Operator operation;
  size_t least, most;
};

const std::map<std::string_view, Builtin>& builtins() {
  using D = double;
  static const std::map<std::string_view, Builtin> table{
      {"+", {[](D a, D b, D) { return a + b; }, 2, 2}},
      {"-", {[](D a, D b, D) { return a - b; }, 1, 2}},
      {"*", {[](D a, D b, D) { return a * b; }, 2, 2}},
      {"/", {[](D a, D b, D) { return a / b; }, 2, 2}},
      {"^", {[](D a, D b, D) { return b == 2 ? a * a : unless_nan(a, b, std::pow(a, b)); }, 2, 2}},
      {"<", {[](D a, D b, D) { return truth(a, b, a < b); }, 2, 2}},
      {">", {[](D a, D b, D) { return truth(a, b, a > b); }, 2, 2}},
      {"<=", {[](D a, D b, D) { return truth(a, b, a <= b); }, 2, 2}},
      {">=", {[](D a, D b, D) { return truth(a, b, a >= b); }, 2, 2}},
      {"==", {[](D a, D b, D) { return truth(a, b, a == b); }, 2, 2}},
      {"!=", {[](D a, D b, D) { return truth(a, b, a != b); }, 2, 2}},
      {"&&", {[](D a, D b, D) { return truth(a, b, a != 0 && b != 0); }, 2, 2}},
      {"||", {[](D a, D b, D) { return truth(a, b, a != 0 || b != 0); }, 2, 2}},
      {"if", {[](D a, D b, D c) { return unless_nan(a, a, a != 0 ? b : c); }, 3, 3}},
      {"min", {[](D a, D b, D) { return lesser(a, b); }, 2, any_number}},
      {"max", {[](D a, D b, D) { return greater(a, b); }, 2, any_number}},
      {"clamp", {[](D a, D b, D c) { return lesser(greater(a, b), c); }, 3, 3}},
      {"abs", {[](D a, D, D) { return std::abs(a); }, 1, 1}},
      {"sign", {[](D a, D, D) { return truth(a, a, a > 0) - truth(a, a, a < 0); }, 1, 1}},
      {"floor", {[](D a, D, D) { return std::floor(a); }, 1, 1}},
      {"round", {[](D a, D, D) { return std::round(a); }, 1, 1}},
      {"mod", {[](D a, D b, D) { return a - b * std::floor(a / b); }, 2, 2}},
      {"sqrt", {[](D a, D, D) { return std::sqrt(a); }, 1, 1}},
      {"exp", {[](D a, D, D) { return std::exp(a); }, 1, 1}},
      {"log", {[](D a, D, D) { return std::log(a); }, 1, 1}},
      {"sin", {[](D a, D, D) { return std::sin(a); }, 1, 1}},
      {"cos", {[](D a, D, D) { return std::cos(a); }, 1, 1}},
      {"tan", {[](D a, D, D) { return std::tan(a); }, 1, 1}},
      {"tanh", {[](D a, D, D) { return std::tanh(a); }, 1, 1}},
      {"atan2", {[](D a, D b, D) { return std::atan2(a, b); }, 2, 2}},
  };
  return table;
}

[[noreturn]] void refuse_unknown(const Node& node, const Expression& source, const Scope& scope) {
  if (const auto why = scope.barred.find(node.name); why != scope.barred.end()) {
    source.fail(fmt::format("\"{}\" {}", node.name, why->second));
  }
  Names known;
  if (node.kind == Node::Kind::name) {
    for (const auto& [name, slot] : scope.names) known.push_back(name);
  } else {
    for (const auto& [name, function] : scope.functions) known.push_back(name);
    for (const auto& [name, builtin] : builtins()) {
      if (std::isalpha(name[0]) != 0) known.emplace_back(name);
    }
  }
  source.fail(fmt::format("unknown {} \"{}\"{}",
                          node.kind == Node::Kind::name ? "name" : "function", node.name,
                          suggestion(node.name, known)));
}

}  // namespace

void check_arguments(const Node& call, const Expression& source, size_t least, size_t most) {
  const size_t given = call.arguments.size();
  if (given >= least && given <= most) return;
  std::string wanted = std::to_string(least);
  if (most > least) wanted += most == any_number ? " or more" : " or " + std::to_string(most);
  source.fail(fmt::format("{} takes {} argument{}, not {}", call.name, wanted, most == 1 ? "" : "s",
                          given));
}

Slot Program::compile(const Node& node, const Expression& source, const Scope& scope,
                      Memory& memory) {
  if (node.kind == Node::Kind::number) return memory.add(node.number);
  if (node.kind == Node::Kind::name) {
    const auto found = scope.names.find(node.name);
    if (found == scope.names.end()) refuse_unknown(node, source, scope);
    return found->second;
  }
  if (const auto own = scope.functions.find(node.name); own != scope.functions.end()) {
    return own->second(node, source);
  }
  const auto builtin = builtins().find(node.name);
  if (builtin == builtins().end()) refuse_unknown(node, source, scope);
  auto [operation, least, most] = builtin->second;
  check_arguments(node, source, least, most);

  std::vector<Slot> slots;
  if (node.name == "-" && node.arguments.size() == 1) slots.push_back(memory.add(0));
  for (const Node& argument : node.arguments) {
    slots.push_back(compile(argument, source, scope, memory));
  }
  const Slot result = memory.add();
  if (node.name == "^" && node.arguments[1].kind == Node::Kind::number &&
      node.arguments[1].number == 2) {
    operation = builtins().at("*").operation;
    slots[1] = slots[0];
  }
  code_.push_back({operation, result, slots[0], slots[slots.size() > 1 ? 1 : 0], slots.back()});
  for (size_t i = 2; most == any_number && i < slots.size(); ++i) {
    code_.push_back({operation, result, result, slots[i], result});
  }
  return result;
}

void Program::copy(Slot from, Slot to) {
  code_.push_back({operation_of([](double a, double, double) { return a; }), to, from, from, from});
}

void Program::run(Memory& memory) const {
  for (const Instruction& step : code_) {
    memory[step.to] = step.operation.single(memory[step.a], memory[step.b], memory[step.c]);
  }
}

void Program::run(std::vector<LaneValues>& memory) const {
  for (const Instruction& step : code_) {
    step.operation.across(memory[step.to], memory[step.a], memory[step.b], memory[step.c]);
  }
}

bool Program::reads(Slot slot) const {
  return std::ranges::any_of(code_, [slot](const Instruction& step) {
    return step.a == slot || step.b == slot || step.c == slot;
  });
}

}  // namespace gaintune
