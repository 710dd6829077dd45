#pragma once

#include "core/search/belief.hpp"

namespace gaintune {

/// A belief, behind the C interface that acquisition plugins see. It refers to its arguments.
class ModelView {
 public:
  ModelView(const Belief& belief, const Space& space, const Box& box);
  ModelView(const ModelView&) = delete;
  ModelView& operator=(const ModelView&) = delete;

  const gt_model& get() const { return model_; }

 private:
  Points points_at(const double* data, size_t count) const;
  void predict(const double* points, size_t count, double* mean, double* variance,
               double* mean_gradient, double* variance_gradient) const;
  void covariance(const double* a, size_t a_count, const double* b, size_t b_count,
                  double* out) const;
  void covariance_gradient(const double* a, size_t a_count, const double* b, size_t b_count,
                           const double* weights, double* out) const;
  void log_chance(const double* points, size_t count, double* out) const;
  void snap(double* points, size_t count) const;

  const Belief& belief_;
  const Space& space_;
  gt_model model_;
};

/// An acquisition plugin that draws its points, with no model.
bool draws_blindly(const Library& acquisition);

/// An acquisition plugin, ready for one suggestion. It refers to the belief, space and box.
class Acquisition {
 public:
  Acquisition(Instance rule, const Belief& belief, const Space& space, const Box& box,
              uint64_t seed);

  /// The logarithm of a trial's worth times its chance of success. Minus infinity where the
  /// plugin's answer is not finite.
  Field operator()(const Points& points, Gradients gradients) const;

 private:
  const Belief& belief_;
  ModelView view_;
  Instance rule_;
};

}  // namespace gaintune
