#include "core/model/condense.hpp"

#include <algorithm>
#include <numeric>

#include "core/numerics/cholesky.hpp"
#include "core/numerics/product.hpp"

namespace gaintune {
namespace {

/// A lower triangle R with R' R = I - settled' settled.
Matrix root_of_remainder(const Matrix& settled) {
  Matrix remainder = lower_gram(settled, -1);
  remainder.diagonal().array() += 1 + 1e-12;
  // Reversing rows and columns turns L L' into the R' R that is wanted.
  return cholesky(remainder.transpose().reverse()).transpose().reverse();
}

}  // namespace

std::vector<Index> telling_rows(const Vector& values, Index size) {
  const Index quarter = size / 4;
  std::vector<Index> rest(values.size());
  std::iota(rest.begin(), rest.end(), 0);
  std::vector<Index> rows(rest.end() - quarter, rest.end());
  rest.resize(rest.size() - quarter);
  std::ranges::stable_sort(rest, {}, [&](Index i) { return values(i); });
  rows.insert(rows.end(), rest.begin(), rest.begin() + quarter);
  for (const Index i : evenly(size - 2 * quarter, std::ssize(rest) - quarter)) {
    rows.push_back(rest[quarter + i]);
  }
  std::ranges::sort(rows);
  return rows;
}

Condensed condense_exactly(const Kernel& kernel, const Vector& theta, const Observations& data,
                           double noise_variance) {
  Matrix covariance = kernel.lower_covariance(theta, data.points);
  covariance.diagonal() += data.noise(noise_variance);
  Condensed result{data.points, inverse_cholesky(covariance), 0, {}};
  fit_mean(result, data.values);
  return result;
}

void fit_mean(Condensed& exact, const Vector& values) {
  Vector ones = Vector::Zero(values.size());
  Vector white = Vector::Zero(values.size());
  for (Index j = 0; j < values.size(); ++j) {
    ones += exact.whitener.col(j);
    white += values(j) * exact.whitener.col(j);
  }
  exact.level = ones.dot(white) / ones.squaredNorm();
  white -= exact.level * ones;
  exact.weights = exact.whitener.transpose().lazyProduct(white);
}

Condensed conditioned(const Condensed& model, const Kernel& kernel, const Vector& theta,
                      const Observations& more, double noise_variance) {
  const Index had = model.basis.rows();
  const Index added = more.values.size();
  const Matrix cross = kernel.covariance(theta, model.basis, more.points);
  const Matrix white = lower_times(model.whitener, cross);
  Matrix remaining = kernel.covariance(theta, more.points, more.points);
  // The subtraction's rounding must not outweigh what is left, even with no noise.
  remaining.diagonal() = (1 + 1e-9) * remaining.diagonal() + more.noise(noise_variance);
  remaining -= product(white.transpose(), white);
  const Matrix corner = inverse_cholesky(remaining);

  Condensed result{Points(had + added, more.points.cols()), Matrix::Zero(had + added, had + added),
                   model.level, Vector::Zero(had + added)};
  result.basis << model.basis, more.points;
  result.whitener.topLeftCorner(had, had) = model.whitener;
  auto rows = result.whitener.bottomRows(added);
  rows << -lower_times(corner, product(white.transpose(), {model.whitener, Shape::lower})), corner;
  const Vector surprise = (more.values - cross.transpose() * model.weights).array() - model.level;
  result.weights.head(had) = model.weights;
  result.weights += rows.transpose() * (corner * surprise);
  return result;
}

Condensed condense_onto(Index size, const Kernel& kernel, const Vector& theta,
                        const Observations& data, double noise_variance) {
  constexpr Index batch = 256;
  Condensed result{data.points(telling_rows(data.values, size), Eigen::all), {}, 0, {}};
  Matrix prior = kernel.lower_covariance(theta, result.basis);
  prior.diagonal() *= 1 + 1e-9;  // trials may repeat
  const Matrix unmixer = inverse_cholesky(prior);
  const Packed unmix({unmixer, Shape::lower});

  // This is linear regression on the features unmixer k, whose weights are standard normal, and
  // on a constant. The values ride along as a last feature.
  const Vector noise = data.noise(noise_variance);
  Matrix moments = Matrix::Zero(size + 2, size + 2);
  for (Index first = 0; first < noise.size(); first += batch) {
    const Index count = std::min(batch, noise.size() - first);
    const Points points = data.points.middleRows(first, count);
    const Vector variance = kernel.variance(theta, points, Gradients::no).value;
    Matrix features(size + 2, count);
    unmix.multiply(kernel.covariance(theta, result.basis, points), 1, Packed::Mode::set,
                   features.topRows(size));
    for (Index j = 0; j < count; ++j) {
      const double unexplained = variance(j) - features.col(j).head(size).squaredNorm();
      features.col(j).tail(2) << 1, data.values(first + j);
      features.col(j) *= 1 / std::sqrt(noise(first + j) + std::max(unexplained, 0.0));
    }
    Packed(features).multiply(features.transpose(), 1, Packed::Mode::add, moments, Shape::lower);
  }
  moments.diagonal().head(size).array() += 1;
  moments(size, size) *= 1 + 1e-14;  // the basis can all but mimic a constant

  const Matrix solver = inverse_cholesky(moments.topLeftCorner(size + 1, size + 1));
  const Vector best = lower_transposed_times(
      solver, lower_times(solver, moments.row(size + 1).head(size + 1).transpose()));
  result.level = best(size);
  result.weights = lower_transposed_times(unmixer, best.head(size));
  const Matrix root = root_of_remainder(solver.topLeftCorner(size, size));
  result.whitener = product({root, Shape::lower}, {unmixer, Shape::lower});
  return result;
}

}  // namespace gaintune
