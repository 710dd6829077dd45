// What the model believes, in the forms that can be drawn.
#pragma once

#include "core/search/acquisition.hpp"
#include "core/search/predict.hpp"

namespace gaintune {

/// A grid over some parameters, with the others held as in the best trial. The first parameter
/// varies fastest.
struct Section {
  std::vector<std::vector<double>> nodes;  ///< The values of each parameter.
  std::vector<CostInterval> costs;
  std::vector<double> unstable;
  std::vector<double> infeasible;  ///< Both are chances. Empty without constraints.
  /// The acquisition, as a fraction, above 0, of its highest here. Empty for one that uses no
  /// model.
  std::vector<double> worth;
};

struct PossibleMinimum {
  Values parameters;
  double chance;
};

/// It refers to its arguments. The predictor must have a belief.
class Survey {
 public:
  Survey(const Campaign& campaign, const Catalogue& catalogue, const Predictor& predictor);

  /// The best trial's parameters, which sections pass through.
  const Values& held() const { return held_; }
  /// `parameters` are places in the campaign's list. Each gets up to `size` nodes.
  Section section(const std::vector<size_t>& parameters, Index size) const;
  std::vector<PossibleMinimum> minima() const;

 private:
  const Campaign& campaign_;
  const Predictor& predictor_;
  Values held_;
  Box box_;
  std::optional<Acquisition> acquisition_;
};

/// Each parameter's share in how much the modelled cost changes when one is moved over its range,
/// from where trials have been: Jansen's estimate of its total effect. All 0 if nothing changes it.
std::vector<double> importance(const Campaign& campaign, const Predictor& predictor);

}  // namespace gaintune
