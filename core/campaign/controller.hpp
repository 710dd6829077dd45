#pragma once

#include <optional>
#include <vector>

#include "core/campaign/parameter.hpp"
#include "core/expression/expression.hpp"

namespace gaintune {

/// Row by row.
template <class Entry>
using Table = std::vector<std::vector<Entry>>;

struct Lqr {
  Table<double> a, b;
  std::optional<Value> plant;  ///< To linearise, in place of `a` and `b`.
  bool continuous = false;
  Table<Expression> q, r;
  Table<std::string> gains;  ///< The entries of F in u = F x.
};

struct Controller {
  std::vector<Assignment> law;
  Names outputs;
  std::optional<Lqr> lqr;
  bool on_host = false;  ///< With a driver: the worker runs the law, not the device.

  Names gain_names() const;
};

/// Expands the `pid` shorthand into a law. Throws InputError.
Controller read_controller(Value value, const std::vector<Parameter>& parameters);

}  // namespace gaintune
