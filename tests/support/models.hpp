#pragma once

#include "core/model/gaussian_process.hpp"
#include "core/numerics/cholesky.hpp"
#include "plugins/acquisitions/posterior.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {

/// A gt_model of a process whose hyperparameters the test chose. Trials succeed where the first
/// coordinate is at least `edge`, and points snap to multiples of `step`, unless that is 0.
struct FixedModel {
  using In = const double*;
  using Out = double*;

  explicit FixedModel(GaussianProcess fixed) : process(std::move(fixed)) {}
  FixedModel(const FixedModel&) = delete;

  Points at(In data, size_t count) const { return view(data, count, lower.size()); }

  void predict(In points, size_t count, Out mean, Out variance, Out d_mean, Out d_variance) const {
    const Prediction found = process.predict(at(points, count), wanted(d_mean));
    copy_out(found.mean, mean, d_mean);
    copy_out(found.variance, variance, d_variance);
  }
  void covariance(In a, size_t m, In b, size_t n, Out out) const {
    copy_out(process.covariance(at(a, m), at(b, n)), out);
  }
  void slope(In a, size_t m, In b, size_t n, In weights, Out out) const {
    copy_out(process.covariance_gradient(at(a, m), at(b, n), view(weights, m, n)), out);
  }
  void log_chance(In points, size_t count, Out out) const {
    for (size_t i = 0; i < count; ++i) out[i] = points[i] >= edge ? 0 : -50;
  }
  void snap(Out points, size_t count) const {
    if (step > 0) copy_out(step * (at(points, count) / step).array().round().matrix(), points);
  }

  GaussianProcess process;
  double edge = 0, step = 0;
  Vector lower = Vector::Zero(process.points().cols());
  Vector upper = Vector::Ones(lower.size());
  gt_model model{sizeof(gt_model),
                 this,
                 static_cast<size_t>(lower.size()),
                 lower.data(),
                 upper.data(),
                 process.points().data(),
                 count_of(process.points()),
                 process.mean(process.points()).minCoeff(),
                 process.noise_variance(),
                 sdk::forward<FixedModel, &FixedModel::predict, In, size_t, Out, Out, Out, Out>,
                 sdk::forward<FixedModel, &FixedModel::covariance, In, size_t, In, size_t, Out>,
                 sdk::forward<FixedModel, &FixedModel::slope, In, size_t, In, size_t, In, Out>,
                 sdk::forward<FixedModel, &FixedModel::log_chance, In, size_t, Out>,
                 sdk::forward<FixedModel, &FixedModel::snap, Out, size_t>};
  Posterior posterior{&model};
};

/// The scores that an acquisition plugin gives to some points.
inline Vector scores_of(const std::string& name, const std::string& settings, const gt_model& model,
                        const Points& points) {
  const Instance rule = bundled(GT_ACQUISITION, name, model.dimensions, settings);
  rule.call(&gt_acquisition::prepare, &model, uint64_t{1});
  Vector scores(points.rows());
  rule.call(&gt_acquisition::score, points.data(), count_of(points), scores.data(), nullptr);
  return scores;
}

/// A draw in each column.
inline Matrix joint_draws(const Vector& mean, const Matrix& covariance, Index count,
                          Random& random) {
  const Matrix white = normal_vector(mean.size() * count, random).reshaped(mean.size(), count);
  return lower_times(cholesky(covariance), white).colwise() + mean;
}

/// The values go together, and the best by `fast` is nearly the best by `counted`.
inline void check_ranks_alike(const Vector& fast, const Vector& counted, double correlation) {
  INFO(fast.transpose(), "\n", counted.transpose());
  const Vector a = fast.array() - fast.mean();
  const Vector b = counted.array() - counted.mean();
  CHECK(a.normalized().dot(b.normalized()) > correlation);
  Index chosen = 0;
  fast.maxCoeff(&chosen);
  CHECK(counted(chosen) > 0.9 * counted.maxCoeff());
}

}  // namespace gaintune::testing
