#include "stationary.hpp"

namespace {

using Eigen::ArrayXXd;

struct SquaredExponential {
  static constexpr const char* summary =
      "squared exponential, with a lengthscale for each parameter";
  static ArrayXXd value(const ArrayXXd& squared) { return gaintune::decay(squared / 2); }
  static ArrayXXd slope(const ArrayXXd& squared) { return value(squared) / -2; }
};

}  // namespace

GAINTUNE_KERNEL(gaintune::Stationary<SquaredExponential>)
