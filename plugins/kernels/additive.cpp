#include <limits>

#include "gaintune/kernel.hpp"
#include "groups.hpp"
#include "scales.hpp"

namespace gaintune {

/// A sum of functions of a few coordinates each (Wang and Jegelka 2017), and of a remainder over
/// all of them. Without that, interactions that the trials do not yet reveal would pass for noise.
/// It has only one lengthscale, so that it cannot stand in for a group.
///
/// For each coordinate, theta holds the logarithm of its lengthscale over the common one; then, for
/// each, that of its share of the amplitude; then, for each, the first coordinate of its group.
/// With few trials for each coordinate, the data can settle only the common values, which follow.
class Additive {
 public:
  static sdk::About about() {
    sdk::About about{"1.0", "a sum over groups of parameters, which it learns", scale_settings()};
    about.settings.push_back({"largest_group", GT_NUMBER, "5", "the most coordinates in a group"});
    return about;
  }

  Additive(Value settings, const gt_context& context)
      : dimensions_(context.dimensions), largest_(settings["largest_group"].integer(1, 1000)) {
    const gt_prior departure{0, 0.5, -3, 3};
    const gt_prior usual = usual_lengthscale(0.4);
    const bool given = settings.find("lengthscale").has_value();
    priors_ = lengthscale_priors(settings, dimensions_, given ? usual : departure);
    priors_.insert(priors_.end(), dimensions_, departure);
    for (size_t d = 0; d < dimensions_; ++d) {
      const auto alone = static_cast<double>(d);
      priors_.push_back({alone, std::numeric_limits<double>::infinity(), 0, alone});
    }
    priors_.push_back(given ? gt_prior{0, 1, 0, 0} : usual);
    priors_.push_back(amplitude_prior(settings));
    priors_.push_back(whole_lengthscale(dimensions_));
    priors_.push_back(sdk::log_normal(0.5, 1, 1e-3, 10));
  }

  const std::vector<gt_prior>& priors() const { return priors_; }

  void covariance(const double* theta, const double* a, size_t a_count, const double* b,
                  size_t b_count, double* out) const {
    const Scales scales = scales_in(theta);
    scales.remainder({a, a_count}).covariance({b, b_count}, false, out);
    for (const Group& group : groups_in(theta)) {
      scales.term(group, {a, a_count}).covariance({b, b_count}, true, out);
    }
  }

  void variance(const double* theta, const double* /*points*/, size_t count, double* out,
                double* gradient) const {
    constant_variance(height(theta), count, dimensions_, out, gradient);
  }

  void theta_gradient(const double* theta, const double* points, size_t count,
                      const double* weights, double* out) const {
    const Scales scales = scales_in(theta);
    const Batch all{points, count};
    const auto rest = scales.remainder(all).theta_gradient(all, weights);
    std::fill_n(out, priors_.size(), 0.0);
    double* shares = out + dimensions_;
    double* common = out + 3 * dimensions_;
    common[remainder_lengthscale] =
        std::accumulate(rest.lengthscales.begin(), rest.lengthscales.end(), 0.0);
    common[amplitude] = common[remainder_share] = 2 * rest.height;
    for (const Group& group : groups_in(theta)) {
      const auto slopes = scales.term(group, all).theta_gradient(all, weights);
      common[amplitude] += 2 * slopes.height;
      for (size_t i = 0; i < group.size(); ++i) {
        out[group[i]] = slopes.lengthscales[i];
        shares[group[i]] = 2 * slopes.height * scales.variances[group[i]] / scales.variance(group);
      }
    }
    common[lengthscale] = std::accumulate(out, shares, 0.0);
    // One's share grows at the expense of all.
    const double expense = common[amplitude] / height(theta);
    for (size_t d = 0; d < dimensions_; ++d) shares[d] -= expense * scales.variances[d];
    common[remainder_share] -= expense * scales.remainder_variance;
  }

  void point_gradient(const double* theta, const double* a, size_t a_count, const double* b,
                      size_t b_count, const double* weights, double* out) const {
    const Scales scales = scales_in(theta);
    scales.remainder({a, a_count}).point_gradient({b, b_count}, weights, false, out);
    for (const Group& group : groups_in(theta)) {
      scales.term(group, {a, a_count}).point_gradient({b, b_count}, weights, true, out);
    }
  }

  void restructure(double* theta, const double* points, size_t count, const double* values,
                   const double* noise) const {
    const Readings readings{{points, count}, view(values, count), view(noise, count)};
    for (const Group& group : regroup(groups_in(theta), scales_in(theta), readings, largest_)) {
      for (const size_t member : group) {
        theta[2 * dimensions_ + member] = static_cast<double>(std::ranges::min(group));
      }
    }
  }

 private:
  /// The places of the common values' logarithms, at the end of theta.
  enum Common { lengthscale, amplitude, remainder_lengthscale, remainder_share };

  double height(const double* theta) const {
    return std::exp(2 * theta[3 * dimensions_ + amplitude]);
  }

  Scales scales_in(const double* theta) const {
    const double* common = theta + 3 * dimensions_;
    double total = static_cast<double>(dimensions_) * std::exp(2 * common[remainder_share]);
    Scales scales{{}, {}, total, std::exp(common[remainder_lengthscale])};
    for (size_t d = 0; d < dimensions_; ++d) {
      scales.inverse_lengthscales.push_back(std::exp(-theta[d] - common[lengthscale]));
      total += scales.variances.emplace_back(std::exp(2 * theta[dimensions_ + d]));
    }
    const double factor = height(theta) / total;
    for (double& variance : scales.variances) variance *= factor;
    scales.remainder_variance *= factor;
    return scales;
  }

  /// A group that is too large, since `largest_group` was lowered, sheds its last members.
  std::vector<Group> groups_in(const double* theta) const {
    std::vector<Group> groups(dimensions_);
    for (size_t d = 0; d < dimensions_; ++d) {
      const auto first = std::min<size_t>(std::lround(theta[2 * dimensions_ + d]), d);
      groups[groups[first].size() < largest_ ? first : d].push_back(d);
    }
    std::erase(groups, Group());
    return groups;
  }

  size_t dimensions_, largest_;
  std::vector<gt_prior> priors_;
};

}  // namespace gaintune

GAINTUNE_KERNEL(gaintune::Additive)
