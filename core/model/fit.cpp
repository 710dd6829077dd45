#include "core/model/fit.hpp"

#include <limits>
#include <vector>

#include "core/numerics/minimise.hpp"

namespace gaintune {
namespace {

/// A fit costs the cube of the observations' number, and gains little from more than this.
constexpr Index most_fitted = 256;

/// A row for each hyperparameter: mean, deviation, lower and upper bound.
Matrix prior_table(const Kernel& kernel) {
  std::vector<gt_prior> priors(kernel.priors().begin(), kernel.priors().end());
  priors.push_back({std::log(0.1), 1.5, std::log(1e-3), std::log(2.0)});  // the noise
  Matrix table(priors.size(), 4);
  for (Index i = 0; i < table.rows(); ++i) {
    table.row(i) << priors[i].mean, priors[i].deviation, priors[i].lower, priors[i].upper;
  }
  return table;
}

Observations thinned(const Observations& data) {
  const Index count = data.values.size();
  std::vector<Index> kept(std::min(count, most_fitted));
  for (Index i = 0; i < std::ssize(kept); ++i) kept[i] = i * count / std::ssize(kept);
  return {data.points(kept, Eigen::all), data.values(kept),
          data.extra_noise.size() > 0 ? Vector(data.extra_noise(kept)) : Vector()};
}

}  // namespace

Field hyperparameter_loss(const Kernel& kernel, const Observations& data, const Points& rows) {
  const Matrix priors = prior_table(kernel);
  Field loss{Vector(rows.rows()), Matrix::Zero(rows.rows(), rows.cols())};
  for (Index i = 0; i < rows.rows(); ++i) {
    const Hyperparameters at = rows.row(i);
    const Vector z = (at - priors.col(0)).cwiseQuotient(priors.col(1));
    try {
      const GaussianProcess process(kernel, at, data);
      loss.value(i) = z.squaredNorm() / 2 - process.log_likelihood();
      loss.gradient.row(i) = z.cwiseQuotient(priors.col(1)) - process.log_likelihood_gradient();
    } catch (const NumericalError&) {
      loss.value(i) = std::numeric_limits<double>::infinity();
    }
  }
  return loss;
}

Hyperparameters fit_hyperparameters(const Kernel& kernel, const Observations& data,
                                    const Hyperparameters& previous) {
  const Matrix priors = prior_table(kernel);
  const Index count = previous.size() == priors.rows() ? 2 : 1;
  const auto rows_of = [&](Index column) -> Points {
    return priors.col(column).transpose().replicate(count, 1);
  };
  Points starts = rows_of(0);
  if (count == 2) starts.row(1) = previous;

  const Observations fitted = thinned(data);
  const Minima minima = minimise(
      [&](const Points& rows) { return hyperparameter_loss(kernel, fitted, rows); }, starts,
      rows_of(2), rows_of(3), {.evaluations = 60, .tolerance = 1e-3, .first_step = 0.7});
  Index best = 0;
  if (std::isinf(minima.values.minCoeff(&best))) {
    throw NumericalError("the kernel gives no valid covariance for these trials");
  }
  return minima.points.row(best);
}

}  // namespace gaintune
