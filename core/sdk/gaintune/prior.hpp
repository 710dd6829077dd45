// A user's word on a positive hyperparameter, as a prior on its logarithm.
#pragma once

#include "gaintune/value.hpp"

namespace gaintune::sdk {

inline gt_prior log_normal(double median, double log_deviation, double min, double max) {
  return {std::log(median), log_deviation, std::log(min), std::log(max)};
}

inline double logarithm_of(Value scale) {
  if (scale.positive() < 1e-30 || scale.number() > 1e30) scale.refuse("from 1e-30 to 1e30");
  return std::log(scale.number());
}

/// A number fixes the hyperparameter. An object gives "mean" and "std", "min" and "max", or all
/// four; what it leaves out is as `usual`, widened to fit what it gives.
inline gt_prior read_prior(Value value, gt_prior usual) {
  value.expect(GT_NUMBER | GT_OBJECT);
  if (value.is(GT_NUMBER))
    return {logarithm_of(value), 1, logarithm_of(value), logarithm_of(value)};

  value.allow({"mean", "std", "min", "max"});
  gt_prior prior = usual;
  const bool centred = value.find("mean") || value.find("std");
  if (centred) {
    // The log-normal distribution with these two moments.
    const double log_mean = logarithm_of(value["mean"]);
    const double variance = std::log1p(std::exp(2 * (logarithm_of(value["std"]) - log_mean)));
    prior.mean = log_mean - variance / 2;
    prior.deviation = std::sqrt(variance);
    prior.lower = std::min(prior.lower, prior.mean - 3 * prior.deviation);
    prior.upper = std::max(prior.upper, prior.mean + 3 * prior.deviation);
  }
  const auto min = value.find("min");
  const auto max = value.find("max");
  if (min && max && logarithm_of(*min) > logarithm_of(*max)) value.fail(R"("min" is above "max")");
  if (min) prior.lower = logarithm_of(*min);
  prior.upper = max ? logarithm_of(*max) : std::max(prior.upper, prior.lower);
  prior.lower = std::min(prior.lower, prior.upper);
  if (centred &&
      std::clamp(logarithm_of(value["mean"]), prior.lower, prior.upper) !=
          logarithm_of(value["mean"]) &&
      (min || max)) {
    value["mean"].refuse(R"(between "min" and "max")");
  }
  return prior;
}

}  // namespace gaintune::sdk
