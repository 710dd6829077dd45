#include "plugins/acquisitions/information.hpp"

#include <algorithm>

#include "core/numerics/normal.hpp"

namespace gaintune {
namespace {

/// The variance that a cost loses by lying above the minimum, with its derivatives.
struct Cut {
  double loss, in_lead, in_variance, in_covariance;
};

/// `lead` is the cost's mean less the minimum's.
Cut cut_at_minimum(double lead, double variance, double covariance, double minimum_variance) {
  const double spread = std::max(variance + minimum_variance - 2 * covariance, 1e-14);
  const double root = std::sqrt(spread);
  const double z = lead / root;
  const Narrowing gap = narrowing(z);
  // The cost follows its gap to the minimum with this slope.
  const double slope = (variance - covariance) / spread;
  const double in_spread = -slope * slope * (gap.share + z * gap.slope / 2);
  const double in_shared = 2 * slope * gap.share;
  return {slope * slope * spread * gap.share, slope * slope * root * gap.slope,
          in_spread + in_shared, -2 * in_spread - in_shared};
}

}  // namespace

InformationGain::InformationGain(const Posterior& posterior, Hypotheses hypotheses)
    : posterior_(posterior), hypotheses_(std::move(hypotheses)) {
  for (const Hypothesis& hypothesis : hypotheses_.each) {
    effects_.emplace_back(hypothesis.effects);
    transposed_effects_.emplace_back(hypothesis.effects.transpose());
  }
}

Field InformationGain::operator()(const Points& points, Gradients gradients) const {
  const bool sloped = gradients == Gradients::yes;
  const Points& landmarks = hypotheses_.landmarks;
  const Index count = points.rows();
  const Prediction prior = posterior_.predict(points, gradients);
  const Matrix cross =
      landmarks.rows() > 0 ? posterior_.covariance(landmarks, points) : Matrix(0, count);
  const double weight = 0.5 / static_cast<double>(hypotheses_.each.size());

  Field gain{Vector::Zero(count), {}};
  Vector in_mean = Vector::Zero(count);
  Vector in_variance = Vector::Zero(count);
  Matrix in_cross = Matrix::Zero(cross.rows(), sloped ? count : 0);
  for (size_t k = 0; k < effects_.size(); ++k) {
    const Hypothesis& supposed = hypotheses_.each[k];
    Matrix h = effects_[k] * Matrix(cross(supposed.landmarks, Eigen::all));
    for (Index j = 0; j < count; ++j) {
      auto whitened = h.col(j).tail(h.rows() - 2);
      const double variance = prior.variance.value(j);
      const double explained = std::min(whitened.squaredNorm(), variance);
      const Cut cut = cut_at_minimum(prior.mean.value(j) + h(0, j) - supposed.minimum_mean,
                                     variance - explained, h(1, j), supposed.minimum_variance);
      const double before = variance + posterior_.noise_variance();
      const double fall = std::min({explained + cut.loss, variance, (1 - 1e-14) * before});
      gain.value(j) -= weight * std::log1p(-fall / before);
      if (!sloped) continue;

      // From here on, h holds the derivatives in itself.
      const double in_fall = weight / (before - fall);
      in_mean(j) += in_fall * cut.in_lead;
      in_variance(j) += in_fall * (cut.in_variance - fall / before);
      h(0, j) = in_fall * cut.in_lead;
      h(1, j) = in_fall * cut.in_covariance;
      whitened *= 2 * in_fall * (1 - cut.in_variance);
    }
    if (sloped) in_cross(supposed.landmarks, Eigen::all) += transposed_effects_[k] * h;
  }
  if (!sloped) return gain;
  gain.gradient = in_mean.asDiagonal() * prior.mean.gradient +
                  in_variance.asDiagonal() * prior.variance.gradient;
  if (landmarks.rows() > 0) {
    gain.gradient += posterior_.covariance_gradient(landmarks, points, in_cross);
  }
  return gain;
}

}  // namespace gaintune
