#pragma once

#include <vector>

#include "profiles.hpp"

namespace gaintune {

/// One of the coordinates that a term of a kernel depends on.
struct Axis {
  size_t coordinate;
  double inverse_lengthscale;
};

/// A batch of points as it crosses the plugin interface.
struct Batch {
  const double* data;
  size_t count;

  const double* along(const Axis& axis) const { return data + axis.coordinate * count; }
};

/// gt_kernel.variance, for a sum of the terms below.
inline void constant_variance(double height, size_t count, size_t dimensions, double* out,
                              double* gradient) {
  std::fill_n(out, count, height);
  if (gradient != nullptr) std::fill_n(gradient, count * dimensions, 0.0);
}

/// The term height * Profile(squared distance along some axes), between the points `a` and others.
/// Its functions are those of gt_kernel.
template <class Profile>
class Radial {
 public:
  Radial(std::vector<Axis> axes, double height, double shape, Batch a)
      : axes_(std::move(axes)),
        height_(height),
        shape_(shape),
        count_(static_cast<Place>(a.count)),
        packs_((count_ + 2 * lane_count - 1) / (2 * lane_count) * 2),
        scaled_(packs_ * axes_.size()) {
    for (size_t d = 0; d < axes_.size(); ++d) {
      for (Place i = 0; i < packs_; ++i) {
        scaled_[d * packs_ + i] = axes_[d].inverse_lengthscale * load(a.along(axes_[d]), i);
      }
    }
  }

  /// Sets `out` to the covariance, or adds that to it.
  void covariance(Batch b, bool add, double* out) const {
    std::vector<double> point(axes_.size());
    for (size_t j = 0; j < b.count; ++j, out += count_) {
      scale(b, j, point);
      sweep(point, 0, [&, out, height = height_](Place i, const Correlation& found) {
        const Lanes sum = height * found.value + (add ? load(out, i) : Lanes{});
        store_lanes(sum, out + i * lane_count, count_ - i * lane_count);
      });
    }
  }

  /// Derivatives in logarithms.
  struct Slopes {
    std::vector<double> lengthscales;
    double height, shape;
  };

  /// `a` must be the constructor's. Leading zeros in the columns of `weights` cost nothing.
  Slopes theta_gradient(Batch a, const double* weights) const {
    std::vector<double> point(axes_.size());
    std::vector<Lanes> pulls(packs_);
    std::vector<Lanes> spreads(axes_.size());
    Lanes values{};
    Lanes shapes{};
    for (size_t j = 0; j < a.count; ++j, weights += count_) {
      const Place first = leading_zeros(weights);
      scale(a, j, point);
      sweep(point, first, [&](Place i, const Correlation& found) {
        const Lanes weight = load(weights, i);
        pulls[i] = weight * found.slope;
        values += weight * found.value;
        shapes += weight * found.in_shape;
      });
      for (size_t d = 0; d < axes_.size(); ++d) {
        spreads[d] += pulled(pulls, first, d, point[d], [](Lanes gap) { return gap * gap; });
      }
    }
    Slopes slopes{{}, height_ * lane_sum(values), height_ * lane_sum(shapes)};
    for (const Lanes sum : spreads) slopes.lengthscales.push_back(-2 * height_ * lane_sum(sum));
    return slopes;
  }

  /// Sets the columns of its own axes, or adds to them.
  void point_gradient(Batch b, const double* weights, bool add, double* out) const {
    std::vector<double> point(axes_.size());
    std::vector<Lanes> pulls(packs_);
    for (size_t j = 0; j < b.count; ++j, weights += count_) {
      scale(b, j, point);
      sweep(point, 0,
            [&](Place i, const Correlation& found) { pulls[i] = load(weights, i) * found.slope; });
      for (size_t d = 0; d < axes_.size(); ++d) {
        const Lanes sum = pulled(pulls, 0, d, point[d], [](Lanes gap) { return gap; });
        const size_t place = axes_[d].coordinate * b.count + j;
        out[place] =
            (add ? out[place] : 0) - 2 * height_ * axes_[d].inverse_lengthscale * lane_sum(sum);
      }
    }
  }

 private:
  using Place = std::ptrdiff_t;

  Lanes load(const double* column, Place pack) const {
    return load_lanes(column + pack * lane_count, count_ - pack * lane_count);
  }

  /// In whole pairs of packs.
  Place leading_zeros(const double* column) const {
    Place pack = 0;
    for (; pack < packs_; pack += 2) {
      const LaneBits seen = __builtin_bit_cast(LaneBits, load(column, pack)) |
                            __builtin_bit_cast(LaneBits, load(column, pack + 1));
      if (lane_sum(seen != 0 ? Lanes{} + 1 : Lanes{}) > 0) break;
    }
    return pack;
  }

  void scale(Batch b, size_t row, std::vector<double>& point) const {
    for (size_t d = 0; d < axes_.size(); ++d) {
      point[d] = axes_[d].inverse_lengthscale * b.along(axes_[d])[row];
    }
  }

  /// Visits the correlations of `point` with each pack from `first` on. They go in pairs, so that
  /// one's arithmetic fills the other's waits.
  template <class Visit>
  [[gnu::flatten]] void sweep(const std::vector<double>& point, Place first, Visit visit) const {
    for (Place i = first; i < packs_; i += 2) {
      Lanes one{};
      Lanes other{};
      const Lanes* pair = &scaled_[i];
      for (const double x : point) {
        one += (pair[0] - x) * (pair[0] - x);
        other += (pair[1] - x) * (pair[1] - x);
        pair += packs_;
      }
      const Correlation found[] = {Profile::at(one, shape_), Profile::at(other, shape_)};
      visit(i, found[0]);
      visit(i + 1, found[1]);
    }
  }

  /// The sum of pulls times a function of the gap from x, along one axis.
  template <class Function>
  Lanes pulled(const std::vector<Lanes>& pulls, Place first, size_t axis, double x,
               Function function) const {
    const Lanes* along = &scaled_[axis * packs_];
    Lanes one{};
    Lanes other{};
    for (Place i = first; i < packs_; i += 2) {
      one += pulls[i] * function(along[i] - x);
      other += pulls[i + 1] * function(along[i + 1] - x);
    }
    return one + other;
  }

  std::vector<Axis> axes_;
  double height_, shape_;
  Place count_, packs_;
  std::vector<Lanes> scaled_;  ///< Axis by axis, padded with zeros.
};

}  // namespace gaintune
