#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <string>

#include "core/loader/instance.hpp"
#include "core/numerics/matrix.hpp"
#include "gaintune/random.hpp"

namespace gaintune::testing {

/// What `action` throws; empty if nothing.
inline std::string complaint(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

inline void check_complains(const std::string& part, const std::function<void()>& action) {
  const std::string said = complaint(action);
  INFO("wanted \"", part, "\" in \"", said, "\"");
  CHECK(said.find(part) != std::string::npos);
}

/// Purely relative.
inline doctest::Approx near(double value, double tolerance) {
  return doctest::Approx(value).epsilon(tolerance).scale(1e-300);
}

inline Points random_points(Index count, Index dimensions, uint64_t seed) {
  Random random(seed);
  Points points(count, dimensions);
  for (double& x : points.reshaped()) x = random.uniform();
  return points;
}

inline Vector normal_vector(Index count, Random& random) {
  Vector values(count);
  for (double& x : values) x = random.normal();
  return values;
}

/// Against central differences, at each row.
inline void check_gradient(const std::function<Field(const Points&)>& function,
                           const Points& points) {
  constexpr double h = 1e-5;
  const Matrix analytic = function(points).gradient;
  Matrix numeric(points.rows(), points.cols());
  for (Index j = 0; j < points.cols(); ++j) {
    Points step = Points::Zero(points.rows(), points.cols());
    step.col(j).setConstant(h);
    numeric.col(j) = (function(points + step).value - function(points - step).value) / (2 * h);
  }
  REQUIRE(numeric.norm() > 0);
  for (Index i = 0; i < points.rows(); ++i) {
    CHECK((analytic.row(i) - numeric.row(i)).norm() <= 1e-4 * numeric.row(i).norm() + 1e-8);
  }
}

inline Instance bundled(gt_kind kind, const std::string& name, size_t dimensions,
                        const std::string& settings = "{}") {
  const Tree tree(parse_json(settings), "test");
  return {Catalogue().load(kind, name), {kind, name, "test", tree.root()}, ".", dimensions};
}

}  // namespace gaintune::testing
