// Factors L L' of a covariance, of which only the lower triangle is read. The diagonal is raised,
// from 1e-10 to 1e-2 of its mean, if that is what it takes; past that, NumericalError is thrown.
#pragma once

#include "core/numerics/matrix.hpp"

namespace gaintune {

Matrix cholesky(const Matrix& covariance);

/// L^-1. With it, solving for a batch is one matrix product.
Matrix inverse_cholesky(const Matrix& covariance);

Matrix lower_times(const Matrix& lower, const Matrix& right);
Matrix lower_transposed_times(const Matrix& lower, const Matrix& right);

}  // namespace gaintune
