#pragma once

#include <optional>

#include "gaintune/acquisition.hpp"
#include "plugins/acquisitions/hypotheses.hpp"
#include "plugins/acquisitions/soft_log.hpp"

namespace gaintune {

/// An acquisition that values a trial by what it tells about optima drawn from the posterior.
template <Suppose* Supposition>
class Informed {
 public:
  explicit Informed(Value settings) : samples_(settings["samples"].integer(1, 1000)) {}

  void prepare(const gt_model* model, uint64_t seed) {
    posterior_ = Posterior(model);
    const Paths paths(posterior_, samples_, seed);
    gain_.emplace(posterior_, Supposition(posterior_, paths.optima(), paths.anchors()));
  }

  void score(const double* points, size_t count, double* out, double* gradient) const {
    copy_out(soft_log((*gain_)(posterior_.points_at(points, count), wanted(gradient)), 1e-100), out,
             gradient);
  }

 protected:
  static sdk::About described(const char* summary) {
    return {"1.0", summary, {{"samples", GT_NUMBER, "12", "optima drawn from the model"}}};
  }

 private:
  Index samples_;
  Posterior posterior_;
  std::optional<InformationGain> gain_;
};

}  // namespace gaintune
