#include <optional>

#include "gaintune/acquisition.hpp"
#include "plugins/acquisitions/entropy.hpp"
#include "plugins/acquisitions/soft_log.hpp"

namespace gaintune {

class EntropySearch {
 public:
  static sdk::About about() {
    return {"1.0",
            "Entropy Search: learn the most about where the minimum lies",
            {{"representers", GT_NUMBER, "50", "points on which p_min is kept"},
             {"innovations", GT_NUMBER, "21", "outcomes of a trial that are averaged over"}}};
  }

  explicit EntropySearch(Value settings)
      : representers_(settings["representers"].integer(2, 300)),
        innovations_(settings["innovations"].integer(5, 1000)) {}

  void prepare(const gt_model* model, uint64_t seed) {
    posterior_ = Posterior(model);
    gain_.emplace(posterior_, draw_representers(posterior_, representers_, seed), innovations_);
  }

  void score(const double* points, size_t count, double* out, double* gradient) const {
    // The approximate gain can dip below zero.
    copy_out(soft_log((*gain_)(posterior_.points_at(points, count), wanted(gradient)), 1e-7), out,
             gradient);
  }

 private:
  Index representers_, innovations_;
  Posterior posterior_;
  std::optional<EntropyGain> gain_;
};

}  // namespace gaintune

GAINTUNE_ACQUISITION(gaintune::EntropySearch)
