#pragma once

#include "gaintune/acquisition.hpp"
#include "plugins/acquisitions/posterior.hpp"

namespace gaintune {

/// An acquisition that needs only the prediction at each point, and a value to beat.
template <Field (*Rule)(const Prediction&, double threshold)>
class Pointwise {
 public:
  explicit Pointwise(Value settings) : margin_(settings["margin"].non_negative()) {}

  void prepare(const gt_model* model, uint64_t /*seed*/) { posterior_ = Posterior(model); }

  void score(const double* points, size_t count, double* out, double* gradient) const {
    const Prediction prediction =
        posterior_.predict(posterior_.points_at(points, count), wanted(gradient));
    copy_out(Rule(prediction, posterior_.incumbent() - margin_), out, gradient);
  }

 protected:
  static sdk::Setting margin(const char* fallback) {
    return {"margin", GT_NUMBER, fallback,
            "the least gain that counts, in standard deviations of the costs seen"};
  }

 private:
  double margin_;
  Posterior posterior_;
};

}  // namespace gaintune
