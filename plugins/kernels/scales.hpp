// The settings that the bundled kernels share.
#pragma once

#include "gaintune/glue.hpp"
#include "gaintune/prior.hpp"

namespace gaintune {

inline std::vector<sdk::Setting> scale_settings() {
  return {{"lengthscale", GT_NUMBER | GT_OBJECT | GT_LIST, sdk::optional,
           "as a fraction of the range: a number to fix it, a prior such as "
           R"({"mean": 0.3, "std": 0.1}, or a list with either for each coordinate)"},
          {"amplitude", GT_NUMBER | GT_OBJECT, sdk::optional,
           "the standard deviation of the modelled cost: a number to fix it, or a prior"}};
}

inline gt_prior prior_of(Value settings, const char* name, const gt_prior& usual) {
  const auto given = settings.find(name);
  return given ? sdk::read_prior(*given, usual) : usual;
}

inline gt_prior amplitude_prior(Value settings) {
  return prior_of(settings, "amplitude", sdk::log_normal(1, 0.8, 0.1, 30));
}

inline gt_prior usual_lengthscale(double median) { return sdk::log_normal(median, 0.8, 0.02, 50); }

/// For a term over all coordinates. Distances in the cube grow as the root of its dimension, and so
/// must the lengthscales (Hvarfner, Hellsten and Nardi 2024).
inline gt_prior whole_lengthscale(size_t dimensions) {
  return usual_lengthscale(0.3 * std::sqrt(static_cast<double>(dimensions)));
}

inline std::vector<gt_prior> lengthscale_priors(Value settings, size_t dimensions,
                                                const gt_prior& usual) {
  std::vector<gt_prior> priors;
  const auto given = settings.find("lengthscale");
  if (!given || !given->is(GT_LIST)) {
    priors.assign(dimensions, prior_of(settings, "lengthscale", usual));
    return priors;
  }
  for (const Value item : given->list()) priors.push_back(sdk::read_prior(item, usual));
  if (priors.size() != dimensions) {
    given->fail("give " + std::to_string(dimensions) +
                " entries, one for each number and for each word of a choice, not " +
                std::to_string(priors.size()));
  }
  return priors;
}

}  // namespace gaintune
