#include "emulator.hpp"

#include <cmath>

#include "gaintune/random.hpp"

namespace gaintune {
namespace {

/// To a device the references are inputs like its sensors, and so count in place of the campaign's.
RigShape with_references(RigShape shape, const Campaign& campaign) {
  for (const Assignment& reference : campaign.references) shape.signals.push_back(reference.name);
  return shape;
}

}  // namespace

Emulator::Emulator(const Setup& setup, double watchdog)
    : campaign_(setup.campaign()),
      plant_(make_rig_plugin(Library(setup.plugins().front().file), campaign_)),
      sensor_count_(setup.shape().signals.size()),
      gain_count_(campaign_.gain_names().size()),
      plan_(make_plan(campaign_, with_references(setup.shape(), campaign_))),
      setting_names_(campaign_.gain_names()),
      signal_names_(setup.shape().signals),
      watchdog_(watchdog) {
  for (const Assignment& reference : campaign_.references) setting_names_.push_back(reference.name);
  for (const auto& input : plan_.inputs) signal_names_.push_back(input.name);
  settings_.resize(setting_names_.size());
  signals_.resize(signal_names_.size());
}

void Emulator::reset() {
  plant_.call(&gt_plant::reset, *campaign_.dt, derive_seed(campaign_.seed, ticks_));
  steps_ = 0;
}

void Emulator::start() {
  reset();
  law_.emplace(campaign_, plan_, Proposal{}, Episode::Use::watch);
  running_ = true;
  feed();
}

bool Emulator::watchdog_bit() {
  if (!running_ || watchdog_ == 0 || now() - fed_ < watchdog_) return false;
  stop();
  return true;
}

void Emulator::step() {
  ++ticks_;
  if (!running_) reset();
  const double t = static_cast<double>(steps_++) * *campaign_.dt;
  const std::span outputs = std::span(signals_).subspan(sensor_count_);
  plant_.call(&gt_plant::sense, t, signals_.data());
  std::ranges::fill(outputs, 0);
  if (!running_) return;

  std::vector<double> seen(signals_.begin(), signals_.end() - std::ssize(outputs));
  for (size_t i = 0; i < settings_.size(); ++i) {
    if (i < gain_count_) {
      law_->set(i, settings_[i]);
    } else {
      seen.push_back(settings_[i]);
    }
  }
  law_->step(t, seen);
  law_->inputs(outputs);
  plant_.call(&gt_plant::advance, t, outputs.data());
}

uint32_t Emulator::clock() const {
  return static_cast<uint32_t>(std::llround(static_cast<double>(ticks_) * *campaign_.dt * 1e6));
}

}  // namespace gaintune
