#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <stdexcept>

namespace gaintune {

// Eigen's vector code treats unaligned ends apart, which changes rounding. A search must repeat
// to the bit, so compute only on storage that Eigen allocated, never on a std::vector's.
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Index = Eigen::Index;

/// A batch of points, one in each row.
using Points = Matrix;

struct Box {
  Vector lower, upper;
};

/// Values at a batch of points and, where asked for, their gradients, one in each row.
struct Field {
  Vector value;
  Matrix gradient;

  Field& operator+=(const Field& other) {
    value += other.value;
    gradient += other.gradient;
    return *this;
  }
  Field operator*(double factor) const { return {factor * value, factor * gradient}; }
};

struct Prediction {
  Field mean, variance;
};

enum class Gradients { no, yes };

struct NumericalError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Views of arrays that cross the plugin interface.
inline Eigen::Map<const Matrix> view(const double* data, size_t rows, size_t columns = 1) {
  return {data, static_cast<Index>(rows), static_cast<Index>(columns)};
}

inline void copy_out(const Eigen::Ref<const Matrix>& from, double* to) {
  if (to != nullptr) Eigen::Map<Matrix>(to, from.rows(), from.cols()) = from;
}

inline size_t count_of(const Points& points) { return static_cast<size_t>(points.rows()); }

/// For the plugin interface, where a null pointer says that no gradient is wanted.
inline Gradients wanted(const double* gradient) {
  return gradient != nullptr ? Gradients::yes : Gradients::no;
}

inline void copy_out(const Field& from, double* values, double* gradient) {
  copy_out(from.value, values);
  copy_out(from.gradient, gradient);
}

/// Room for a field; its gradient's data() is null unless wanted.
inline Field field_for(const Points& points, Gradients gradients) {
  return {Vector(points.rows()),
          gradients == Gradients::yes ? Matrix(points.rows(), points.cols()) : Matrix()};
}

inline Field zero_field(const Points& points, Gradients gradients) {
  Field field = field_for(points, gradients);
  field.value.setZero();
  field.gradient.setZero();
  return field;
}

/// The upper of the two middle values, if there are two.
inline double median_of(Vector values) {
  std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
  return values(values.size() / 2);
}

}  // namespace gaintune
