#include "groups.hpp"

#include <algorithm>
#include <tuple>

#include "core/numerics/cholesky.hpp"
#include "core/numerics/product.hpp"

namespace gaintune {
namespace {

constexpr Index degrees = 3;

/// Polynomials in each coordinate, orthonormal over the points and free of a constant.
Matrix polynomials(const Points& points) {
  Matrix features(points.rows(), degrees * points.cols());
  for (Index d = 0; d < points.cols(); ++d) {
    const Vector centred = points.col(d).array() - points.col(d).mean();
    Vector next = centred;
    for (Index k = 0; k < degrees; ++k) {
      next.array() -= next.mean();
      for (Index earlier = degrees * d; earlier < degrees * d + k; ++earlier) {
        next -= next.dot(features.col(earlier)) * features.col(earlier);
      }
      features.col(degrees * d + k) = next / (next.norm() + 1e-9);
      next = features.col(degrees * d + k).cwiseProduct(centred);
    }
  }
  return features;
}

/// A greedy climb of the likelihood over partitions. A Gibbs sampler would factorise for each
/// coordinate and each group; here a score test first picks the few joins that are worth that.
class Regrouping {
 public:
  Regrouping(std::vector<Group> groups, const Scales& scales, const Readings& readings,
             size_t largest)
      : groups_(std::move(groups)),
        scales_(scales),
        readings_(readings),
        largest_(largest),
        dimensions_(scales.variances.size()),
        covariance_(readings.noise.asDiagonal()) {
    scales.remainder(readings.points).covariance(readings.points, true, covariance_.data());
    for (const Group& group : groups_) add(group, 1, covariance_);
    fitness_ = fitness(covariance_);
  }

  std::vector<Group> run() {
    for (size_t i = 0; i < dimensions_; ++i) {
      if (groups_[group_of(i)].size() == 1) continue;
      if (!groups_.back().empty()) groups_.emplace_back();
      try_moving({i}, groups_.size() - 1);
    }
    for (const auto& [score, i, j] : suspects()) {
      if (group_of(i) == group_of(j) || try_moving(groups_[group_of(i)], group_of(j))) continue;
      if (groups_[group_of(i)].size() > 1 && try_moving({i}, group_of(j))) continue;
      if (groups_[group_of(j)].size() > 1) try_moving({j}, group_of(i));
    }
    return groups_;
  }

 private:
  size_t group_of(size_t coordinate) const {
    const auto holds = [&](const Group& group) {
      return std::ranges::count(group, coordinate) > 0;
    };
    return std::ranges::find_if(groups_, holds) - groups_.begin();
  }

  void add(const Group& group, double sign, Matrix& covariance) const {
    if (group.empty()) return;
    const Batch points = readings_.points;
    scales_.term(group, points, sign).covariance(points, true, covariance.data());
  }

  /// The residuals from the best constant, whitened.
  Vector whitened(const Matrix& whitener) const {
    Matrix both(readings_.values.size(), 2);
    both << Vector::Ones(both.rows()), readings_.values;
    both = lower_times(whitener, both);
    return both.col(1) - both.col(0).dot(both.col(1)) / both.col(0).squaredNorm() * both.col(0);
  }

  /// The log likelihood, up to a constant.
  double fitness(const Matrix& covariance) const {
    const Matrix whitener = inverse_cholesky(covariance);
    return whitener.diagonal().array().log().sum() - whitened(whitener).squaredNorm() / 2;
  }

  /// The pairs from different groups whose products best explain what the model leaves over.
  std::vector<std::tuple<double, size_t, size_t>> suspects() const {
    const Matrix whitener = inverse_cholesky(covariance_);
    const Vector residuals = lower_transposed_times(whitener, whitened(whitener));
    const Vector precisions = whitener.colwise().squaredNorm();
    const Matrix features =
        polynomials(view(readings_.points.data, readings_.points.count, dimensions_));
    const Matrix squares = features.cwiseAbs2();
    const Matrix pulls = product(features.transpose(), Matrix(residuals.asDiagonal() * features));
    const Matrix spreads = product(squares.transpose(), Matrix(precisions.asDiagonal() * squares));
    const Matrix scores = pulls.array().square() / (spreads.array() + 1e-12);

    std::vector<Index> homes;
    for (size_t i = 0; i < dimensions_; ++i) homes.push_back(static_cast<Index>(group_of(i)));
    std::vector<std::tuple<double, size_t, size_t>> pairs;
    for (Index i = 0; i < std::ssize(homes); ++i) {
      for (Index j = 0; j < i; ++j) {
        if (homes[i] == homes[j]) continue;
        // The likeliest interaction is the plain product, so that counts twice.
        const auto block = scores.block<degrees, degrees>(degrees * i, degrees * j);
        pairs.emplace_back(block.sum() + block(0, 0), i, j);
      }
    }
    std::ranges::sort(pairs, std::greater());
    pairs.resize(std::min(pairs.size(), std::clamp<size_t>(dimensions_ / 2, 10, 30)));
    return pairs;
  }

  /// Moves members of one group to another, if that is a gain.
  bool try_moving(const Group& members, size_t target) {
    const size_t source = group_of(members.front());
    Group left = groups_[source];
    Group joined = groups_[target];
    if (joined.size() + members.size() > largest_) return false;
    for (const size_t member : members) {
      std::erase(left, member);
      joined.push_back(member);
    }
    Matrix covariance = covariance_;
    add(groups_[source], -1, covariance);
    add(groups_[target], -1, covariance);
    add(left, 1, covariance);
    add(joined, 1, covariance);

    // Among so many possible joins some look good by luck, so the prior favours more groups.
    const int more_groups = (groups_[target].empty() ? 1 : 0) - (left.empty() ? 1 : 0);
    const double found = fitness(covariance);
    if (found + more_groups * std::log(static_cast<double>(dimensions_)) <= fitness_) {
      return false;
    }
    fitness_ = found;
    covariance_ = std::move(covariance);
    groups_[source] = std::move(left);
    groups_[target] = std::move(joined);
    return true;
  }

  std::vector<Group> groups_;
  const Scales& scales_;
  const Readings& readings_;
  size_t largest_, dimensions_;
  Matrix covariance_;
  double fitness_;
};

}  // namespace

double Scales::variance(const Group& group) const {
  double sum = 0;
  for (const size_t member : group) sum += variances[member];
  return sum;
}

Radial<SquaredExponential> Scales::term(const Group& group, Batch a, double sign) const {
  std::vector<Axis> axes;
  for (const size_t member : group) axes.push_back({member, inverse_lengthscales[member]});
  return {std::move(axes), sign * variance(group), 0, a};
}

Radial<Matern52> Scales::remainder(Batch a) const {
  std::vector<Axis> axes(variances.size());
  for (size_t d = 0; d < axes.size(); ++d) axes[d] = {d, 1 / remainder_lengthscale};
  return {std::move(axes), remainder_variance, 0, a};
}

std::vector<Group> regroup(std::vector<Group> groups, const Scales& scales,
                           const Readings& readings, size_t largest) {
  return Regrouping(std::move(groups), scales, readings, largest).run();
}

}  // namespace gaintune
