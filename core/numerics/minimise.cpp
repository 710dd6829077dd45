#include "core/numerics/minimise.hpp"

#include <algorithm>
#include <cmath>

#include <limits>
#include <utility>
#include <vector>

namespace gaintune {
namespace {

/// One descent: it names the point that it wants to know about, and is told.
class Descent {
 public:
  Descent(const Vector& start, Box box, const Patience& patience)
      : box_(std::move(box)),
        patience_(patience),
        point_(inside(start)),
        probe_(point_),
        memory_(patience.known) {}

  bool done() const { return done_; }
  const Vector& probe() const { return probe_; }
  const Vector& point() const { return point_; }
  double value() const { return value_; }
  const Curvature& memory() const { return memory_; }

  void tell(double value, const Vector& gradient) {
    const bool usable = std::isfinite(value) && gradient.allFinite();
    if (gradient_.size() == 0) {
      done_ = !usable;
      if (usable) move_on(value, gradient);
      return;
    }
    const Vector step = probe_ - point_;
    const double slope = gradient_.dot(step);
    if (usable && value <= value_ + 1e-4 * std::min(slope, 0.0)) {
      done_ = value_ - value < patience_.tolerance;
      memory_.push_back({step, gradient - gradient_});
      if (memory_.size() > patience_.memory) memory_.erase(memory_.begin());
      move_on(value, gradient);
      return;
    }
    // Back off to the bottom of the parabola through what is known.
    const double bottom = usable && slope < 0 ? -slope / (2 * (value - value_ - slope)) : 0;
    length_ *= std::clamp(bottom, 0.1, 0.5);
    probe_ = inside(point_ + length_ * direction_);
    done_ = -length_ * gradient_.dot(direction_) < patience_.tolerance / 10;
  }

 private:
  Vector inside(const Vector& x) const { return x.cwiseMax(box_.lower).cwiseMin(box_.upper); }

  void move_on(double value, const Vector& gradient) {
    point_ = probe_;
    value_ = value;
    gradient_ = gradient;
    const Vector free = ((point_.array() > box_.lower.array() || gradient.array() < 0) &&
                         (point_.array() < box_.upper.array() || gradient.array() > 0) &&
                         box_.lower.array() < box_.upper.array())
                            .cast<double>();
    if (gradient.cwiseProduct(free).norm() < 1e-12) {
      done_ = true;
      return;
    }
    direction_ = -newton_step(free);
    length_ = std::min(1.0, 4 * patience_.first_step / direction_.norm());
    probe_ = inside(point_ + length_ * direction_);
  }

  /// The two-loop recursion, on the coordinates that no bound holds.
  Vector newton_step(const Vector& free) const {
    struct Used {
      Secant pair;
      double curvature, share;
    };
    std::vector<Used> used;
    Vector q = gradient_.cwiseProduct(free);
    for (auto newest = memory_.rbegin(); newest != memory_.rend(); ++newest) {
      Secant pair{newest->step.cwiseProduct(free), newest->change.cwiseProduct(free)};
      const double curvature = pair.step.dot(pair.change);
      if (curvature <= 1e-10 * pair.step.norm() * pair.change.norm()) continue;
      const double share = pair.step.dot(q) / curvature;
      q -= share * pair.change;
      used.push_back({std::move(pair), curvature, share});
    }
    q *= used.empty() ? patience_.first_step / q.norm()
                      : used[0].curvature / used[0].pair.change.squaredNorm();
    for (auto oldest = used.rbegin(); oldest != used.rend(); ++oldest) {
      q += (oldest->share - oldest->pair.change.dot(q) / oldest->curvature) * oldest->pair.step;
    }
    return q;
  }

  Box box_;
  const Patience& patience_;
  Vector point_, probe_, gradient_, direction_;
  double value_ = std::numeric_limits<double>::infinity();
  double length_ = 1;
  bool done_ = false;
  Curvature memory_;
};

}  // namespace

LocalMinima minimise(const Objective& objective, const Points& starts, const Points& lower,
                     const Points& upper, const Patience& patience) {
  std::vector<Descent> descents;
  descents.reserve(starts.rows());
  for (Index i = 0; i < starts.rows(); ++i) {
    descents.emplace_back(starts.row(i), Box{lower.row(i), upper.row(i)}, patience);
  }
  for (int round = 0; round < patience.evaluations; ++round) {
    std::vector<Descent*> active;
    for (Descent& descent : descents) {
      if (!descent.done()) active.push_back(&descent);
    }
    if (active.empty()) break;
    Points probes(std::ssize(active), starts.cols());
    for (Index i = 0; i < probes.rows(); ++i) probes.row(i) = active[i]->probe();
    const Field found = objective(probes);
    for (Index i = 0; i < probes.rows(); ++i)
      active[i]->tell(found.value(i), found.gradient.row(i));
  }
  LocalMinima minima{starts, Vector(starts.rows())};
  for (Index i = 0; i < starts.rows(); ++i) {
    minima.points.row(i) = descents[i].point();
    minima.values(i) = descents[i].value();
    minima.learned.push_back(descents[i].memory());
  }
  return minima;
}

}  // namespace gaintune
