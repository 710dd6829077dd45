#include <optional>

#include "gaintune/acquisition.hpp"
#include "plugins/acquisitions/paths.hpp"
#include "plugins/acquisitions/soft_log.hpp"

namespace gaintune {

class ThompsonSampling {
 public:
  static sdk::About about() {
    return {"1.0", "Thompson sampling: try the minimum of one cost drawn from the model"};
  }

  explicit ThompsonSampling(Value /*settings*/) {}

  void prepare(const gt_model* model, uint64_t seed) {
    posterior_ = Posterior(model);
    paths_.emplace(posterior_, 1, seed);
  }

  void score(const double* points, size_t count, double* out, double* gradient) const {
    const Field cost = paths_->at(posterior_.points_at(points, count), std::vector<Index>(count, 0),
                                  wanted(gradient));
    copy_out(hoped_gain(cost, posterior_.incumbent()), out, gradient);
  }

 private:
  Posterior posterior_;
  std::optional<Paths> paths_;
};

}  // namespace gaintune

GAINTUNE_ACQUISITION(gaintune::ThompsonSampling)
