// How correlation falls with the squared distance s, measured in lengthscales.
#pragma once

#include "core/numerics/lanes.hpp"
#include "gaintune/prior.hpp"

namespace gaintune {

struct Correlation {
  Lanes value;
  Lanes slope;          ///< The derivative in s.
  Lanes in_shape = {};  ///< That in the logarithm of the profile's own hyperparameter, if any.
};

struct SquaredExponential {
  static constexpr const char* summary =
      "squared exponential, with a lengthscale for each parameter";

  static Correlation at(Lanes s, double /*shape*/) {
    const Lanes value = lane_decay(0.5 * s);
    return {value, -0.5 * value};
  }
};

struct Matern32 {
  static constexpr const char* summary = "Matern 3/2, with a lengthscale for each parameter";

  static Correlation at(Lanes s, double /*shape*/) {
    const Lanes r = lane_root(3 * s);
    const Lanes decay = lane_decay(r);
    return {(1 + r) * decay, -1.5 * decay};
  }
};

struct Matern52 {
  static constexpr const char* summary = "Matern 5/2, with a lengthscale for each parameter";

  static Correlation at(Lanes s, double /*shape*/) {
    const Lanes r = lane_root(5 * s);
    const Lanes decay = lane_decay(r);
    return {(1 + r + 5.0 / 3 * s) * decay, -5.0 / 6 * (1 + r) * decay};
  }
};

struct RationalQuadratic {
  static constexpr const char* summary =
      "rational quadratic: a mixture of scales round a lengthscale for each parameter";
  static constexpr const char* shape_name = "alpha";
  static constexpr const char* shape_help = "the smaller, the wider the mixture of scales";
  static gt_prior shape_prior() { return sdk::log_normal(2, 1, 0.1, 100); }

  static Correlation at(Lanes s, double alpha) {
    const Lanes base = 1 + s * (0.5 / alpha);
    const Lanes exponent = alpha * lane_log(base);
    const Lanes value = lane_decay(exponent);
    const Lanes slope = -0.5 * value / base;
    return {value, slope, -exponent * value - s * slope};
  }
};

}  // namespace gaintune
