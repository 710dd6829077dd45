#include "core/twin/features.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gaintune {

Pack Term::value(const Packs& sources) const {
  if (kind == Kind::linear) return sources.col(source);
  if (kind == Kind::saturation) return ((sources.col(source) - zero) / width).max(-1.0F).min(1.0F);
  // Far from what was recorded, a product would only mislead.
  const auto held = [&](Index i) -> Pack { return sources.col(i).max(-6.0F).min(6.0F); };
  return held(source) * held(partner) / 4;
}

std::span<const float> Term::poles() const {
  static constexpr std::array<float, 3> few{0, 0.5F, 0.8F};
  static constexpr std::array<float, 10> some{0, 0, 0, 0.3F, 0.5F, 0.6F, 0.7F, 0.8F, 0.85F, 0.9F};
  static constexpr std::array<float, 16> all{0,    0,    0,     0,    0,     0.3F, 0.4F,  0.5F,
                                             0.6F, 0.7F, 0.75F, 0.8F, 0.85F, 0.9F, 0.93F, 0.96F};
  if (brief) return few;
  if (kind != Kind::linear) return some;
  return all;
}

Terms::Terms(std::span<const Term> terms, Index sensors, Index outputs)
    : terms_(terms),
      sensors_(sensors),
      sources_(Packs::Zero(lanes_abreast, 2 * sensors + outputs)),
      values_(lanes_abreast, std::ssize(terms)) {}

const Packs& Terms::next(const Packs& signals) {
  for (Index i = 0; begun_ && i < sensors_; ++i) {
    auto rate = sources_.col(signals.cols() + i);
    rate = (rate + signals.col(i) - sources_.col(i)) / 2 + 1e-20F;
  }
  begun_ = true;
  for (Index i = 0; i < signals.cols(); ++i) sources_.col(i) = signals.col(i);
  for (Index i = 0; i < values_.cols(); ++i) values_.col(i) = terms_[i].value(sources_);
  return values_;
}

FilterBank::FilterBank(std::span<const Term> terms) : passed_(lanes_abreast, std::ssize(terms)) {
  for (Index term = 0; term < std::ssize(terms); ++term) {
    Index depth = 0;
    for (const float pole : terms[term].poles()) {
      sections_.push_back({pole, std::sqrt(1 - pole * pole), term, std::ssize(owners_), depth++});
      owners_.push_back(term);
    }
  }
  std::ranges::stable_sort(sections_, {}, &Section::depth);
  states_.setZero(lanes_abreast, std::ssize(sections_));
}

void FilterBank::settle(const Packs& values) {
  for (const Section& section : sections_)
    states_.col(section.feature) = values.col(section.term) * section.gain / (1 - section.pole);
}

void FilterBank::advance(const Packs& values) {
  passed_ = values + 1e-20F;  // or a quiet signal would turn denormal, and slow
  float* const states = states_.data();
  float* const passed = passed_.data();
  for (const Section& section : sections_) {
    Eigen::Map<Pack> state(states + lanes_abreast * section.feature);
    Eigen::Map<Pack> onward(passed + lanes_abreast * section.term);
    const Pack held = state;
    const Pack given = onward;
    const float pole = section.pole;
    const float gain = section.gain;
    state = pole * held + gain * given;
    onward = gain * held - pole * given;
  }
}

}  // namespace gaintune
