#pragma once

#include <vector>

#include "gaintune/kernel.hpp"
#include "radial.hpp"
#include "scales.hpp"

namespace gaintune {

/// k(a, b) = amplitude^2 Profile(|(a - b) / lengthscales|^2), with a lengthscale for each
/// coordinate. theta holds the logarithms of the lengthscales, of the amplitude, and of the
/// profile's shape if it has one.
template <class Profile>
class Stationary {
 public:
  static sdk::About about() {
    sdk::About about{"1.0", Profile::summary, scale_settings()};
    if constexpr (shaped) {
      about.settings.push_back(
          {Profile::shape_name, GT_NUMBER | GT_OBJECT, sdk::optional, Profile::shape_help});
    }
    return about;
  }

  Stationary(Value settings, const gt_context& context) : dimensions_(context.dimensions) {
    priors_ = lengthscale_priors(settings, dimensions_, whole_lengthscale(dimensions_));
    priors_.push_back(amplitude_prior(settings));
    if constexpr (shaped) {
      priors_.push_back(prior_of(settings, Profile::shape_name, Profile::shape_prior()));
    }
  }

  const std::vector<gt_prior>& priors() const { return priors_; }

  void covariance(const double* theta, const double* a, size_t a_count, const double* b,
                  size_t b_count, double* out) const {
    term(theta, {a, a_count}).covariance({b, b_count}, false, out);
  }

  void variance(const double* theta, const double* /*points*/, size_t count, double* out,
                double* gradient) const {
    constant_variance(height(theta), count, dimensions_, out, gradient);
  }

  void theta_gradient(const double* theta, const double* points, size_t count,
                      const double* weights, double* out) const {
    const auto slopes = term(theta, {points, count}).theta_gradient({points, count}, weights);
    std::ranges::copy(slopes.lengthscales, out);
    out[dimensions_] = 2 * slopes.height;
    if constexpr (shaped) out[dimensions_ + 1] = slopes.shape;
  }

  void point_gradient(const double* theta, const double* a, size_t a_count, const double* b,
                      size_t b_count, const double* weights, double* out) const {
    term(theta, {a, a_count}).point_gradient({b, b_count}, weights, false, out);
  }

 private:
  static constexpr bool shaped = requires { Profile::shape_name; };

  double height(const double* theta) const { return std::exp(2 * theta[dimensions_]); }

  Radial<Profile> term(const double* theta, Batch a) const {
    std::vector<Axis> axes(dimensions_);
    for (size_t d = 0; d < dimensions_; ++d) axes[d] = {d, std::exp(-theta[d])};
    return {std::move(axes), height(theta), shaped ? std::exp(theta[dimensions_ + 1]) : 0, a};
  }

  size_t dimensions_;
  std::vector<gt_prior> priors_;
};

}  // namespace gaintune
