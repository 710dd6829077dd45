#include "core/search/space.hpp"

#include <algorithm>
#include <cmath>

namespace gaintune {

// On a linear scale each discrete value has an equal share of the axis, and sits in its middle.
double Space::Axis::unit_of(double value) const {
  const Parameter& p = parameter;
  if (p.log) return std::log(value / p.min) / std::log(p.max / p.min);
  if (levels == 0) return (value - p.min) / (p.max - p.min);
  if (p.choices.empty()) return ((value - p.min) / p.step + 0.5) / static_cast<double>(levels);
  const auto distance = [&](const Named& choice) { return std::abs(choice.value - value); };
  return unit_of_level(std::ranges::min_element(p.choices, {}, distance) - p.choices.begin());
}

double Space::Axis::value_of(double unit) const {
  const Parameter& p = parameter;
  if (unit <= 0 || unit >= 1) return unit <= 0 ? p.min : p.max;
  return std::clamp(p.log ? p.min * std::pow(p.max / p.min, unit) : std::lerp(p.min, p.max, unit),
                    p.min, p.max);
}

double Space::Axis::unit_of_level(int64_t level) const {
  const auto place = static_cast<double>(level);
  return parameter.log ? unit_of(parameter.min + place * parameter.step)
                       : (place + 0.5) / static_cast<double>(levels);
}

int64_t Space::Axis::nearest_level(double unit) const {
  const double place = parameter.log ? (value_of(unit) - parameter.min) / parameter.step
                                     : unit * static_cast<double>(levels) - 0.5;
  return std::clamp<int64_t>(std::llround(place), 0, levels - 1);
}

Space::Space(const std::vector<Parameter>& parameters) {
  for (const Parameter& parameter : parameters) {
    axes_.push_back({parameter, dimensions_, parameter.levels()});
    dimensions_ += parameter.coordinates();
  }
}

Vector Space::encode(const Values& values) const {
  Vector point = Vector::Zero(dimensions_);
  for (const Axis& axis : axes_) {
    const Named* given = find_named(values, axis.parameter.name);
    if (given == nullptr || (axis.parameter.words() && !axis.parameter.allows(given->value))) {
      point(axis.first) = std::nan("");
    } else if (axis.parameter.words()) {
      point(axis.first + static_cast<Index>(given->value)) = 1;
    } else {
      point(axis.first) = axis.unit_of(given->value);
    }
  }
  return point;
}

Values Space::decode(const Vector& point) const {
  Values values;
  for (const Axis& axis : axes_) {
    const Parameter& parameter = axis.parameter;
    Index level = 0;
    if (parameter.words()) {
      point.segment(axis.first, axis.levels).maxCoeff(&level);
    } else if (axis.levels > 0) {
      level = axis.nearest_level(point(axis.first));
    }
    values.push_back(parameter.named(axis.levels > 0 ? parameter.value_at(level)
                                                     : axis.value_of(point(axis.first))));
  }
  return values;
}

Values Space::relax(const Vector& point) const {
  Values values = decode(point);
  for (size_t i = 0; i < axes_.size(); ++i) {
    const auto& [parameter, first, levels] = axes_[i];
    const double unit = point(first);
    const bool inside = unit >= 0 && unit <= 1;
    if (!parameter.choices.empty() || (inside && levels <= 12)) continue;
    double value = std::lerp(parameter.min, parameter.max, unit);
    if (parameter.log) {
      value = parameter.min * std::pow(parameter.max / parameter.min, unit);
    } else if (levels > 0) {
      value = parameter.min + (unit * static_cast<double>(levels) - 0.5) * parameter.step;
    }
    // A law may test a whole number for equality.
    if (levels > 0 && std::abs(value - values[i].value) < 1e-6 * parameter.step) continue;
    values[i].value = inside ? std::clamp(value, parameter.min, parameter.max) : value;
  }
  return values;
}

void Space::snap(Points& points) const {
  for (const Axis& axis : axes_) {
    for (Index i = 0; axis.levels > 0 && i < points.rows(); ++i) {
      if (axis.parameter.words()) {
        Index level = 0;
        points.row(i).segment(axis.first, axis.levels).maxCoeff(&level);
        points.row(i).segment(axis.first, axis.levels).setZero();
        points(i, axis.first + level) = 1;
      } else {
        points(i, axis.first) = axis.unit_of_level(axis.nearest_level(points(i, axis.first)));
      }
    }
  }
}

Box Space::around(const Vector& centre, double step) const {
  Box box = whole();
  for (const Axis& axis : axes_) {
    if (axis.parameter.words()) continue;
    const double middle = std::clamp(centre(axis.first), 0.0, 1.0);
    const auto edge = [&](int64_t side) {
      const double unit = std::clamp(middle + static_cast<double>(side) * step, 0.0, 1.0);
      if (axis.levels == 0) return unit;
      int64_t level = axis.nearest_level(unit);
      if (std::abs(axis.unit_of_level(level) - middle) > step + 1e-12) level -= side;
      const int64_t next = axis.nearest_level(middle) + side;
      level = side > 0 ? std::max(level, next) : std::min(level, next);
      return axis.unit_of_level(std::clamp<int64_t>(level, 0, axis.levels - 1));
    };
    box.lower(axis.first) = edge(-1);
    box.upper(axis.first) = edge(1);
  }
  return box;
}

Box Space::hold_words(Box box, const Vector& point) const {
  for (const Axis& axis : axes_) {
    if (!axis.parameter.words()) continue;
    box.lower.segment(axis.first, axis.levels) = point.segment(axis.first, axis.levels);
    box.upper.segment(axis.first, axis.levels) = point.segment(axis.first, axis.levels);
  }
  return box;
}

Points Space::neighbours(const Vector& point, const Box& box) const {
  std::vector<Vector> found;
  for (const Axis& axis : axes_) {
    if (axis.parameter.words()) {
      for (Index level = 0; level < axis.levels; ++level) {
        if (point(axis.first + level) == 1) continue;
        found.push_back(point);
        found.back().segment(axis.first, axis.levels) = Vector::Unit(axis.levels, level);
      }
    } else if (axis.levels > 0) {
      const auto level_of = [&](const Vector& at) { return axis.nearest_level(at(axis.first)); };
      for (const int64_t level : {level_of(point) - 1, level_of(point) + 1}) {
        if (level < level_of(box.lower) || level > level_of(box.upper)) continue;
        found.push_back(point);
        found.back()(axis.first) = axis.unit_of_level(level);
      }
    }
  }
  return stack(found, dimensions_);
}

Points stack(const std::vector<Vector>& rows, Index columns) {
  Points points(std::ssize(rows), columns);
  for (Index i = 0; i < points.rows(); ++i) points.row(i) = rows[i];
  return points;
}

}  // namespace gaintune
