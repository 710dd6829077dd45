#include "stationary.hpp"

namespace {

using Eigen::ArrayXXd;

struct Matern52 {
  static constexpr const char* summary = "Matern 5/2, with a lengthscale for each parameter";

  static ArrayXXd value(const ArrayXXd& squared) {
    const ArrayXXd r = (5 * squared).sqrt();
    return (1 + r + 5.0 / 3 * squared) * gaintune::decay(r);
  }

  static ArrayXXd slope(const ArrayXXd& squared) {
    const ArrayXXd r = (5 * squared).sqrt();
    return -5.0 / 6 * (1 + r) * gaintune::decay(r);
  }
};

}  // namespace

GAINTUNE_KERNEL(gaintune::Stationary<Matern52>)
