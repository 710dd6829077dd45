// Matrix products that skip the zeros of triangles. Large ones are shared among the cores, but each
// entry is summed in one fixed order by one thread, so a search repeats to the bit.
#pragma once

#include "core/numerics/matrix.hpp"

namespace gaintune {

enum class Shape { full, lower, upper };

/// A view of a matrix, a block or a transpose. A triangle's other entries must be stored as 0.
struct Operand {
  template <class Stored>
  Operand(const Stored& matrix, Shape form = Shape::full)
      : data(matrix.data()),
        rows(matrix.rows()),
        columns(matrix.cols()),
        row_step(matrix.rowStride()),
        column_step(matrix.colStride()),
        shape(form) {}

  const double* data;
  Index rows, columns, row_step, column_step;
  Shape shape;
};

/// A copy of a left factor, laid out in the order that products read it. Keep one for a factor
/// that is used often.
class Packed {
 public:
  explicit Packed(const Operand& left);

  Matrix operator*(const Operand& right) const;

  enum class Mode { set, add };
  /// Sets `out` to, or adds to it, scale * this * right. If only the lower triangle is `wanted`,
  /// what `out` holds above the diagonal afterwards means nothing.
  void multiply(const Operand& right, double scale, Mode mode, Eigen::Ref<Matrix> out,
                Shape wanted = Shape::full) const;

 private:
  struct Span {
    Index first, last;
  };
  /// The columns that are not all zero in the panel that begins at `row`.
  Span span_at(Index row) const;

  Index rows_ = 0, columns_ = 0;
  Shape shape_ = Shape::full;
  Vector panels_;
};

inline Matrix product(const Operand& left, const Operand& right) { return Packed(left) * right; }

/// The lower triangle of factor factor'; the entries above it mean nothing.
Matrix lower_square(const Operand& factor);
/// The lower triangle of scale * lower' lower, likewise.
Matrix lower_gram(const Matrix& lower, double scale);

}  // namespace gaintune
