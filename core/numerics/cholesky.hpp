#pragma once

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// L^-1, where L L' is the covariance. With it, solving for a batch is one matrix product.
/// Raises the diagonal, from 1e-10 to 1e-2 of its mean, if that is what it takes; past that,
/// throws NumericalError.
Matrix inverse_cholesky(const Matrix& covariance);

Matrix lower_times(const Matrix& lower, const Matrix& right);
Matrix lower_transposed_times(const Matrix& lower, const Matrix& right);

}  // namespace gaintune
