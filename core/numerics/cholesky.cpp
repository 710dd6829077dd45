#include "core/numerics/cholesky.hpp"

#include <Eigen/Cholesky>

namespace gaintune {

Matrix inverse_cholesky(const Matrix& covariance) {
  for (const double jitter : {0.0, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2}) {
    Matrix raised = covariance;
    raised.diagonal().array() += jitter * covariance.diagonal().mean();
    const Eigen::LLT<Matrix> factor(raised);
    if (factor.info() != Eigen::Success) continue;
    Matrix inverse = Matrix::Identity(raised.rows(), raised.rows());
    factor.matrixL().solveInPlace(inverse);
    if (std::isfinite(inverse.sum())) return inverse;
  }
  throw NumericalError("a covariance matrix is not positive definite");
}

Matrix lower_times(const Matrix& lower, const Matrix& right) {
  return lower.triangularView<Eigen::Lower>() * right;
}

Matrix lower_transposed_times(const Matrix& lower, const Matrix& right) {
  return lower.transpose().triangularView<Eigen::Upper>() * right;
}

}  // namespace gaintune
