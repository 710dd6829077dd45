// Expressions compiled to straight-line code on an array of numbers. NaN spreads through every
// operation, comparisons and clamps too, so that a dead sensor cannot pass for a valid reading.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/expression/expression.hpp"

namespace gaintune {

/// A place in a Memory.
using Slot = uint32_t;

class Memory {
 public:
  Slot add(double value = 0) {
    values_.push_back(value);
    return static_cast<Slot>(values_.size() - 1);
  }
  double& operator[](Slot slot) { return values_[slot]; }
  double operator[](Slot slot) const { return values_[slot]; }
  size_t size() const { return values_.size(); }

 private:
  std::vector<double> values_;
};

/// A value in each of several runs that advance in step, so that one instruction serves them all.
inline constexpr int lanes_abreast = 16;
struct alignas(64) LaneValues : std::array<double, lanes_abreast> {};

/// An operator or a function, on one run and on all lanes.
struct Operator {
  double (*single)(double, double, double);
  void (*across)(LaneValues& to, const LaneValues& a, const LaneValues& b, const LaneValues& c);
};

/// What an expression may refer to.
struct Scope {
  std::map<std::string, Slot> names;
  /// Functions that the caller works out itself. It is given the call, and says where the value
  /// will be.
  std::map<std::string, std::function<Slot(const Node&, const Expression&)>> functions;
  /// Why a name or function that exists elsewhere cannot be used here.
  std::map<std::string, std::string> barred;
};

class Program {
 public:
  /// Appends the code for `node`, a part of `source`, and says where it leaves the value.
  /// Throws InputError.
  Slot compile(const Node& node, const Expression& source, const Scope& scope, Memory& memory);
  Slot compile(const Expression& source, const Scope& scope, Memory& memory) {
    return compile(source.root, source, scope, memory);
  }
  void copy(Slot from, Slot to);
  void run(Memory& memory) const;
  /// `memory` has an element for each slot.
  void run(std::vector<LaneValues>& memory) const;
  bool reads(Slot slot) const;

 private:
  struct Instruction {
    Operator operation;
    Slot to, a, b, c;
  };
  std::vector<Instruction> code_;
};

/// Throws unless `call` has from `least` to `most` arguments.
void check_arguments(const Node& call, const Expression& source, size_t least, size_t most);

}  // namespace gaintune
