#include "core/search/outlook.hpp"

#include "gaintune/random.hpp"

namespace gaintune {
namespace {

/// Each is replayed at every step, so they are kept to those round the best.
constexpr Index most_guided = 64;
/// With more trials than this, the process averages the noise away better than further replays.
constexpr Index plenty = 100;

}  // namespace

Outlook::Outlook(const Campaign& campaign, const Kernel& kernel, const Space& space,
                 const History& history, const Evidence& evidence, const Traces& traces,
                 const GainsFor& gains_for) {
  if (!evidence.completed.empty()) plain_.emplace(campaign, kernel, evidence);
  try {
    twin_.emplace(campaign, lessons_from(campaign, history, traces),
                  derive_seed(~campaign.seed, history.size()));
    if (!plain_) return;
    if (twin_->partial()) throw NoTwin("no completed trial has signals that it can use");
    if (evidence.points.rows() > plenty) twin_->economise();
    const Vector best = plain_->ranked().row(0);
    const Evidence near = evidence.round(best, most_guided);
    guide_.emplace(*twin_, space, gains_for, Warp(near.costs), best);
    guided_.emplace(campaign, kernel, near, &*guide_);
    trust_ = trust_in_twin(history, plain_->model().warp);
    if (!trust_.leads) twin_state_ = "it foretold the latest trials worse than the costs alone did";
  } catch (const NoTwin& reason) {
    twin_state_ = reason.what();
  } catch (const NumericalError& failure) {
    twin_state_ = std::string("it could not be fitted: ") + failure.what();
  }
  if (!guided_) {
    guide_.reset();
    twin_.reset();
  }
}

void Outlook::forecast(Proposal& proposal, const Vector& point) const {
  proposal.twin = twin_state_;
  if (plain_) write_forecast(proposal, Forecaster::model, plain_->forecast(point));
  if (guided_) write_forecast(proposal, Forecaster::twin, guided_->forecast(point));
}

}  // namespace gaintune
