#include "core/numerics/cholesky.hpp"

#include "core/numerics/product.hpp"

namespace gaintune {
namespace {

/// Turns a lower triangle into the inverse of its factor, by halves, so that nearly all of the
/// work is in matrix products. Writes the factor too, unless that is null.
class Factorisation {
 public:
  Factorisation(Matrix& work, Matrix* factor) : work_(work), factor_(factor) {}

  /// For the diagonal block at `first`. False if it is not positive definite.
  bool invert(Index first, Index size) {
    if (size <= leaf) return eliminate(first, size);
    const Index head = (size / 2 + leaf - 1) / leaf * leaf;
    const Index tail = size - head;
    const Index middle = first + head;
    const auto top = work_.block(first, first, head, head);
    auto corner = work_.block(middle, first, tail, head);
    auto bottom = work_.block(middle, middle, tail, tail);

    if (!invert(first, head)) return false;
    Packed(corner).multiply({top.transpose(), Shape::upper}, 1, Packed::Mode::set, corner);
    if (factor_ != nullptr) factor_->block(middle, first, tail, head) = corner;
    const Packed below(corner);
    below.multiply(corner.transpose(), -1, Packed::Mode::add, bottom, Shape::lower);
    if (!invert(middle, tail)) return false;
    Packed({bottom, Shape::lower})
        .multiply(below * Operand(top, Shape::lower), -1, Packed::Mode::set, corner);
    work_.block(first, middle, head, tail).setZero();
    return true;
  }

 private:
  static constexpr Index leaf = 16;
  using Leaf = Eigen::Matrix<double, leaf, leaf>;
  using Column = Eigen::Matrix<double, leaf, 1>;

  /// Gaussian elimination, which turns the identity into the inverse.
  bool eliminate(Index first, Index size) {
    auto block = work_.block(first, first, size, size);
    Leaf rest = Leaf::Zero();
    for (Index j = 0; j < size; ++j) {
      for (Index i = j; i < size; ++i) rest(i, j) = block(i, j);
    }
    Leaf inverse = Leaf::Identity();
    Column scales = Column::Zero();
    Column later = Column::Ones();
    for (Index j = 0; j < size; ++j) {
      const double pivot = rest(j, j);
      if (!(pivot > 0)) return false;
      scales(j) = 1 / std::sqrt(pivot);
      if (factor_ != nullptr) {
        factor_->col(first + j).segment(first + j, size - j) =
            scales(j) * rest.col(j).segment(j, size - j);
      }
      later(j) = 0;
      const Column ratios = rest.col(j).cwiseProduct(later) * (1 / pivot);
      for (Index k = j + 1; k < size; ++k) rest.col(k) -= rest(k, j) * ratios;
      for (Index k = 0; k <= j; ++k) inverse.col(k) -= inverse(j, k) * ratios;
    }
    inverse.array().colwise() *= scales.array();
    block = inverse.topLeftCorner(size, size);
    return true;
  }

  Matrix& work_;
  Matrix* factor_;
};

Matrix factorise(const Matrix& covariance, Matrix* factor) {
  const Index size = covariance.rows();
  Matrix work(size, size);
  if (size == 0) return work;
  for (const double jitter : {0.0, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2}) {
    for (Index j = 0; j < size; ++j) work.col(j).tail(size - j) = covariance.col(j).tail(size - j);
    work.diagonal().array() += jitter * covariance.diagonal().mean();
    // Whatever is not finite reaches a pivot, or else the last row.
    if (Factorisation(work, factor).invert(0, size) && std::isfinite(work.row(size - 1).sum())) {
      return work;
    }
  }
  throw NumericalError("a covariance matrix is not positive definite");
}

}  // namespace

Matrix cholesky(const Matrix& covariance) {
  Matrix factor = Matrix::Zero(covariance.rows(), covariance.rows());
  factorise(covariance, &factor);
  return factor;
}

Matrix inverse_cholesky(const Matrix& covariance) { return factorise(covariance, nullptr); }

Matrix lower_times(const Matrix& lower, const Matrix& right) {
  return product({lower, Shape::lower}, right);
}

Matrix lower_transposed_times(const Matrix& lower, const Matrix& right) {
  return product({lower.transpose(), Shape::upper}, right);
}

}  // namespace gaintune
