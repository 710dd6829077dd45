#include "core/search/step.hpp"

#include "gaintune/random.hpp"

namespace gaintune {

uint64_t SearchStep::seed(Stream stream) const {
  return derive_seed(derive_seed(campaign.seed, static_cast<uint64_t>(stream)), trial);
}

Instance SearchStep::make_rule() const {
  return space.make_plugin(acquisition, campaign.search.acquisition, campaign.document.folder);
}

Box SearchStep::box_round(const Vector& centre) const {
  if (max_step == 1 || centre.size() == 0) return space.whole();
  return space.around(centre.array().isFinite().select(centre, 0), max_step);
}

double SearchStep::clearance(const Vector& point) const {
  return (evidence.failures.rowwise() - point.transpose()).rowwise().norm().minCoeff();
}

Proposal SearchStep::exactly(const Values& parameters, Origin origin) const {
  return {trial, origin, parameters, gains_for(parameters), {}, {}};
}

Proposal SearchStep::first_usable(Index count, Origin origin,
                                  const std::function<Vector(Index)>& offer) const {
  std::string obstacle = "each has been unstable";
  for (Index i = 0; i < count; ++i) {
    const Values parameters = space.decode(offer(i));
    if (evidence.failed_at(space.encode(parameters))) continue;
    try {
      return exactly(parameters, origin);
    } catch (const std::runtime_error& refusal) {
      obstacle = refusal.what();
    }
  }
  throw NumericalError("no point within reach can be tried: " + obstacle);
}

}  // namespace gaintune
