#include <optional>

#include "gaintune/acquisition.hpp"
#include "plugins/acquisitions/entropy.hpp"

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
    Field gain = (*gain_)(posterior_.points_at(points, count), wanted(gradient));
    // The approximate gain can dip below zero. This is its logarithm where it is clearly
    // positive, and keeps the order elsewhere.
    constexpr double floor = 1e-7;
    for (Index i = 0; i < gain.value.size(); ++i) {
      if (gradient != nullptr) gain.gradient.row(i) /= std::hypot(gain.value(i), 2 * floor);
      gain.value(i) = std::asinh(gain.value(i) / (2 * floor)) + std::log(floor);
    }
    copy_out(gain, out, gradient);
  }

 private:
  Index representers_, innovations_;
  Posterior posterior_;
  std::optional<EntropyGain> gain_;
};

}  // namespace gaintune

GAINTUNE_ACQUISITION(gaintune::EntropySearch)
