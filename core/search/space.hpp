#pragma once

#include <vector>

#include "core/loader/instance.hpp"
#include "core/numerics/matrix.hpp"

namespace gaintune {

/// The parameters as points of the unit cube. A number takes one coordinate, along its scale. A
/// choice among words takes one for each word, of which the chosen one is 1.
class Space {
 public:
  explicit Space(const std::vector<Parameter>& parameters);

  Index dimensions() const { return dimensions_; }
  Box whole() const { return {Vector::Zero(dimensions_), Vector::Ones(dimensions_)}; }

  /// A kernel or an acquisition, for points of this space.
  Instance make_plugin(const Library& library, const PluginChoice& choice,
                       const std::filesystem::path& folder) const {
    return {library, choice, folder, static_cast<size_t>(dimensions_)};
  }

  /// A value beyond its range lands outside the cube. NaN where there is no such place.
  Vector encode(const Values& values) const;
  /// The nearest allowed values.
  Values decode(const Vector& point) const;
  /// The same, but a number with many steps may fall between them, so that it has a slope,
  /// and a point outside the cube stays outside the ranges.
  Values relax(const Vector& point) const;
  /// Moves each row to the nearest allowed point.
  void snap(Points& points) const;

  /// Within `step` of `centre`, though a discrete parameter can always reach its next values.
  Box around(const Vector& centre, double step) const;
  /// `box` with the words held as they are at `point`, since no gradient leads between them.
  Box hold_words(Box box, const Vector& point) const;
  /// The points in `box` that differ from `point` by one move of one discrete parameter.
  Points neighbours(const Vector& point, const Box& box) const;

 private:
  struct Axis {
    Parameter parameter;
    Index first;
    int64_t levels;

    double unit_of(double value) const;
    double value_of(double unit) const;
    double unit_of_level(int64_t level) const;
    int64_t nearest_level(double unit) const;
  };

  std::vector<Axis> axes_;
  Index dimensions_ = 0;
};

Points stack(const std::vector<Vector>& rows, Index columns);

}  // namespace gaintune
