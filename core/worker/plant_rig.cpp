#include <cmath>

#include "core/worker/rig.hpp"

namespace gaintune {
namespace {

class PlantRig : public Rig {
 public:
  PlantRig(Instance plant, const Workshop& workshop)
      : plant_(std::move(plant)),
        shape_(shape_of(plant_)),
        campaign_(workshop.campaign),
        plan_(workshop.plan),
        link_(workshop.link) {}

  Stop connect() override { return Stop::confirmed; }

  void idle() override {
    link_.engage(false);
    link_.pulse(0.2);
  }
  Parting part() override { return {Stop::confirmed}; }

  /// A simulation is only ever asked for trials.
  Outcome perform(const Order& order) override {
    Episode episode(campaign_, plan_, order.proposal);
    Outcome outcome{Status::completed};
    try {
      simulate(order, episode);
      if (link_.halt()) outcome = {Status::interrupted, *link_.halt()};
    } catch (const std::runtime_error& failure) {
      outcome = {Status::error, failure.what()};
    }
    outcome.stop = Stop::confirmed;
    forward_samples(episode, link_, 1);
    return episode.finish(outcome);
  }

 private:
  void simulate(const Order& order, Episode& episode) {
    const double dt = *campaign_.dt;
    const int64_t samples = std::llround(*campaign_.duration / dt);
    std::vector<double> sensors(shape_.signals.size());
    std::vector<double> inputs(shape_.inputs.size());
    plant_.call(&gt_plant::reset, dt, noise_seed(campaign_, order));
    for (int64_t k = 0; k < samples && !link_.halt(); ++k) {
      const double t = static_cast<double>(k) * dt;
      plant_.call(&gt_plant::sense, t, sensors.data());
      episode.step(t, sensors);
      if (episode.verdict()) return;
      episode.inputs(inputs);
      plant_.call(&gt_plant::advance, t, inputs.data());
      forward_samples(episode, link_);
      link_.pulse();
      while (link_.backed_up() && !link_.halt()) link_.pulse(0.01);
    }
  }

  Instance plant_;
  RigShape shape_;
  const Campaign& campaign_;
  const Plan& plan_;
  Link& link_;
};

}  // namespace

std::unique_ptr<Rig> make_plant_rig(Instance plant, const Workshop& workshop) {
  return std::make_unique<PlantRig>(std::move(plant), workshop);
}

}  // namespace gaintune
