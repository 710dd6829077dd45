#include "plugins/acquisitions/entropy.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/numerics/orthant.hpp"
#include "plugins/acquisitions/gaps.hpp"

namespace gaintune {

MinimumBelief minimum_belief(const Vector& mean, const Matrix& covariance, double tolerance) {
  constexpr double sure = 6;  // deviations
  const Index n = mean.size();
  MinimumBelief belief{Vector::Constant(n, -std::numeric_limits<double>::infinity()),
                       Matrix::Zero(n, n), 0};
  for (Index k = 0; k < n; ++k) {
    // The gaps likeliest to fail come first, which saves sweeps, and those that cannot fail are
    // left out.
    const Gaps gaps(mean, covariance, k);
    if (gaps.fewest_deviations() < -sure) continue;
    std::vector<Index> rivals;
    for (Index l = 0; l < n; ++l) {
      if (l != k && gaps.deviations(l) < sure) rivals.push_back(l);
    }
    std::ranges::stable_sort(rivals, {}, [&](Index l) { return gaps.deviations(l); });

    const Orthant found =
        orthant_probability(gaps.mean(rivals), gaps.covariance(rivals), tolerance);
    if (!std::isfinite(found.log_probability) || !found.gradient.allFinite()) continue;
    belief.log_probability(k) = found.log_probability;
    belief.gradient(k, rivals) = found.gradient.transpose();
    belief.gradient(k, k) = -found.gradient.sum();
    belief.total += std::exp(found.log_probability);
  }
  if (belief.total == 0 || std::isinf(belief.total)) {
    throw NumericalError("expectation propagation found no place for the minimum");
  }
  belief.log_probability.array() -= std::log(belief.total);
  return belief;
}

EntropyGain::EntropyGain(const Posterior& posterior, const Representers& representers,
                         Index innovations)
    : posterior_(posterior),
      representers_(representers.points),
      innovations_(normal_quadrature(innovations)) {
  const Joint joint = posterior.joint(representers_);
  const MinimumBelief belief = minimum_belief(joint.mean, joint.covariance, 1e-2);

  std::vector<Index> contenders;
  for (Index k = 0; k < representers_.rows(); ++k) {
    if (belief.log_probability(k) > -20) contenders.push_back(k);
  }
  log_probability_ = belief.log_probability(contenders);
  log_density_ = representers.log_density(contenders).array() - representers.log_density.maxCoeff();
  sensitivity_ = belief.gradient(contenders, Eigen::all);
  negative_entropy_ = gain(Vector::Zero(log_probability_.size()), nullptr);
}

// A trial moves the representers' mean by L w, with w standard normal, and their covariance by
// -L L'. In the expansion of log p_k, the Hessian in the mean and the gradient in the covariance
// cancel but for one square, which leaves log p_k + a_k w - a_k^2 / 2, with a = sensitivity L.
// That is O(N^2) for a candidate, where the tensors of the paper take O(N^3).
double EntropyGain::gain(const Vector& pull, Vector* slope) const {
  const Eigen::ArrayXd base = log_probability_.array() - pull.array().square() / 2;
  Eigen::ArrayXd level(base.size());
  Eigen::ArrayXd chance(base.size());
  if (slope != nullptr) slope->setZero(base.size());
  double expected = 0;
  for (Index i = 0; i < innovations_.nodes.size(); ++i) {
    const double w = innovations_.nodes(i);
    level = base + w * pull.array();
    level = (level - level.maxCoeff()).max(-100);
    chance = level.exp();
    const double total = chance.sum();
    // A representer stands for a volume of 1 / density, so its density of p_min is p density.
    level += log_density_.array() - std::log(total);
    const double negative_entropy = (chance * level).sum() / total;
    expected += innovations_.weights(i) * negative_entropy;
    if (slope != nullptr) {
      slope->array() += innovations_.weights(i) / total * chance * (level - negative_entropy) *
                        (w - pull.array());
    }
  }
  return expected - negative_entropy_;
}

Field EntropyGain::operator()(const Points& points, Gradients gradients) const {
  const bool sloped = gradients == Gradients::yes;
  const Field variance = posterior_.predict(points, gradients).variance;
  const Vector scale = (variance.value.array() + posterior_.noise_variance()).rsqrt();
  const Matrix pulls =
      sensitivity_ * posterior_.covariance(representers_, points) * scale.asDiagonal();

  Field result = field_for(points, gradients);
  Matrix slopes(pulls.rows(), sloped ? pulls.cols() : 0);
  Vector slope;
  for (Index j = 0; j < points.rows(); ++j) {
    result.value(j) = gain(pulls.col(j), sloped ? &slope : nullptr);
    if (sloped) slopes.col(j) = slope;
  }
  if (sloped) {
    const Vector in_variance = -0.5 *
                               slopes.cwiseProduct(pulls).colwise().sum().transpose().array() *
                               scale.array().square();
    result.gradient =
        posterior_.covariance_gradient(representers_, points,
                                       sensitivity_.transpose() * slopes * scale.asDiagonal()) +
        in_variance.asDiagonal() * variance.gradient;
  }
  return result;
}

}  // namespace gaintune
