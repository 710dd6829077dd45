#include "gaintune/acquisition.hpp"
#include "plugins/acquisitions/posterior.hpp"
#include "plugins/acquisitions/soft_log.hpp"

namespace gaintune {

class ConfidenceBound {
 public:
  static sdk::About about() {
    return {"1.0",
            "the confidence bound: try where the cost might be lowest",
            {{"deviations", GT_NUMBER, "2", "how far below the mean the bound lies"}}};
  }

  explicit ConfidenceBound(Value settings) : deviations_(settings["deviations"].non_negative()) {}

  void prepare(const gt_model* model, uint64_t /*seed*/) { posterior_ = Posterior(model); }

  void score(const double* points, size_t count, double* out, double* gradient) const {
    auto [bound, variance] =
        posterior_.predict(posterior_.points_at(points, count), wanted(gradient));
    for (Index i = 0; i < bound.value.size(); ++i) {
      const double deviation = std::sqrt(variance.value(i));
      bound.value(i) -= deviations_ * deviation;
      if (gradient == nullptr) continue;
      bound.gradient.row(i) -= deviations_ / (2 * deviation) * variance.gradient.row(i);
    }
    copy_out(hoped_gain(bound, posterior_.incumbent()), out, gradient);
  }

 private:
  double deviations_;
  Posterior posterior_;
};

}  // namespace gaintune

GAINTUNE_ACQUISITION(gaintune::ConfidenceBound)
