#include "core/twin/regression.hpp"

#include <algorithm>

#include "core/numerics/cholesky.hpp"

namespace gaintune {
namespace {

/// The features are single-precision numbers of about 1.
constexpr double least_noise = 1e-12;

Matrix outer_products(const Matrix& columns) {
  Matrix lower = Matrix::Zero(columns.rows(), columns.rows());
  lower.selfadjointView<Eigen::Lower>().rankUpdate(columns);
  return lower.selfadjointView<Eigen::Lower>();
}

}  // namespace

Regression::Regression(std::vector<Matrix> episodes, Index targets)
    : episodes_(std::move(episodes)), targets_(targets), weights_(std::ssize(episodes_)) {
  Index longest = 0;
  for (Index e = 0; e < weights_.size(); ++e) {
    const Matrix& episode = episodes_[e];
    longest = std::max(longest, episode.cols());
    squares_.push_back(outer_products(episode));
    weights_(e) = 1 / (episode.bottomRows(targets).array().square().mean() + least_noise);
  }
  weights_ /= weights_.maxCoeff();
  blocks_ = std::clamp<Index>(longest / 12, 1, 30);
  mean_.resize(episodes_[0].rows(), longest);
  shares_.setConstant(blocks_, episodes_.size() > 1 ? 0.1 : 1);
  average();
  sum_moments();
}

void Regression::average() {
  mean_.setZero();
  totals_.setZero(mean_.cols());
  for (Index e = 0; e < weights_.size(); ++e) {
    mean_.leftCols(episodes_[e].cols()) += weights_(e) * episodes_[e];
    totals_.head(episodes_[e].cols()).array() += weights_(e);
  }
  mean_.array().rowwise() /= totals_.array().transpose();
  ripple_ = mean_;
  for (Index block = 0; block < blocks_; ++block) {
    const auto span = Eigen::seq(block_start(block), block_start(block + 1) - 1);
    const Vector level = mean_(Eigen::all, span) * totals_(span) / totals_(span).sum();
    ripple_(Eigen::all, span).colwise() -= level;
  }
}

void Regression::sum_moments() {
  Vector counted = totals_;
  count_ = -static_cast<double>(mean_.cols());
  for (Index block = 0; block < blocks_; ++block) {
    const Index length = block_start(block + 1) - block_start(block);
    counted.segment(block_start(block), length) *= shares_(block);
    count_ += shares_(block) * static_cast<double>(length - 1);
  }
  moments_ = outer_products(ripple_ * counted.cwiseSqrt().asDiagonal()) -
             outer_products(mean_ * totals_.cwiseSqrt().asDiagonal());
  for (Index e = 0; e < weights_.size(); ++e) {
    moments_ += weights_(e) * squares_[e];
    count_ += static_cast<double>(episodes_[e].cols());
  }
}

std::vector<Coefficients> Regression::solve(const std::vector<Index>& groups, int rounds) const {
  const auto size = std::ssize(groups);
  const auto gram = moments_.topLeftCorner(size, size);
  Vector taper(size);  // the further back, the less a sample is expected to matter
  for (Index i = 0; i < size; ++i)
    taper(i) = i > 0 && groups[i] == groups[i - 1] ? 0.7 * taper(i - 1) : 1;

  std::vector<Coefficients> fit;
  for (Index target = moments_.rows() - targets_; target < moments_.rows(); ++target) {
    const Vector cross = moments_.col(target).head(size);
    Vector scales = Vector::Constant(groups.back() + 1, 1);
    Coefficients found{{}, {}, std::max(0.01 * moments_(target, target) / count_, least_noise)};
    for (int round = 0; round <= rounds; ++round) {
      const Vector prior = scales(groups).cwiseProduct(taper);
      Matrix precision = gram / found.noise;
      precision.diagonal() += prior.cwiseInverse();
      found.root = inverse_cholesky(precision);
      found.mean = found.root.transpose() * (found.root * cross) / found.noise;
      const Vector known =
          1 - found.root.colwise().squaredNorm().transpose().cwiseQuotient(prior).array();
      const double left = moments_(target, target) - found.mean.dot(2 * cross - gram * found.mean);
      found.noise = std::max(left / std::max(count_ - known.sum(), 1.0), least_noise);
      Vector energy = Vector::Zero(scales.size());
      Vector freedom = Vector::Constant(scales.size(), 1e-3);
      for (Index i = 0; i < size; ++i) {
        energy(groups[i]) += found.mean(i) * found.mean(i) / taper(i);
        freedom(groups[i]) += std::max(known(i), 0.0);
      }
      scales = energy.cwiseQuotient(freedom).cwiseMax(1e-10).cwiseMin(100);
    }
    fit.push_back(std::move(found));
  }
  return fit;
}

void Regression::reweigh(const std::vector<Coefficients>& fit) {
  Matrix errors = Matrix::Zero(targets_, mean_.rows());  // times a sample, gives its errors
  for (Index i = 0; i < targets_; ++i) {
    errors.row(i).head(fit[i].mean.size()) = -fit[i].mean;
    errors(i, mean_.rows() - targets_ + i) = 1;
    errors.row(i) /= std::sqrt(fit[i].noise);
  }
  const Matrix slow = errors * (mean_ - ripple_);
  for (Index e = 0; e < weights_.size(); ++e) {
    const Matrix own = errors * episodes_[e] - slow.leftCols(episodes_[e].cols());
    weights_(e) = 1 / (own.array().square().mean() + 0.01);
  }

  weights_ /= weights_.maxCoeff();
  average();

  const Matrix common = (errors * ripple_).array().square().rowwise() * totals_.array().transpose();
  Matrix variances(targets_, blocks_);
  for (Index block = 0; block < blocks_; ++block)
    variances.col(block) =
        common(Eigen::all, Eigen::seq(block_start(block), block_start(block + 1) - 1))
            .rowwise()
            .mean();
  shares_.setOnes();
  for (Index i = 0; i < targets_; ++i) {
    const double usual = std::clamp(median_of(variances.row(i)), 0.01, 1.0);
    shares_ = shares_.cwiseMin((1.5 * usual / variances.row(i).array()).matrix().transpose());
  }
  sum_moments();
}

}  // namespace gaintune
