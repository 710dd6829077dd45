// What the next measurement is predicted from: filtered pasts of the signals, and of a few
// nonlinear terms in them. All of it runs on lanes, which are episodes in a fit and candidate gains
// in a replay.
#pragma once

#include <span>
#include <vector>

#include "core/expression/program.hpp"
#include "core/numerics/matrix.hpp"

namespace gaintune {

using Pack = Eigen::Array<float, lanes_abreast, 1>;
/// A column for each quantity.
using Packs = Eigen::Array<float, lanes_abreast, Eigen::Dynamic>;

/// A term of the plant's equations. Its sources are the sensors, the outputs, and the sensors'
/// rates of change, in that order, each on a scale of about 1.
struct Term {
  enum class Kind {
    linear,
    saturation,  ///< A ramp between two plateaus: dry friction, a dead zone, an actuator's limit.
    product
  };
  Kind kind;
  Index source;
  Index partner = 0;
  float zero = 0, width = 1;  ///< The middle of a ramp, and half its length.
  bool brief = false;         ///< It has a short memory, which is enough to see whether it matters.

  Pack value(const Packs& sources) const;
  /// Those of its filters.
  std::span<const float> poles() const;
};

/// Turns the loop's signals into the values of some terms, sample by sample.
class Terms {
 public:
  Terms(std::span<const Term> terms, Index sensors, Index outputs);

  const Packs& next(const Packs& signals);

 private:
  std::span<const Term> terms_;
  Index sensors_;
  Packs sources_, values_;
  bool begun_ = false;
};

/// A chain of all-pass sections for each term. With poles at 0 they are plain delays; the later
/// ones reach far into the past with few coefficients (the orthonormal basis of Takenaka and
/// Malmquist). Its states are the features.
class FilterBank {
 public:
  explicit FilterBank(std::span<const Term> terms);

  const Packs& features() const { return states_; }
  /// The term that each feature is of.
  const std::vector<Index>& owners() const { return owners_; }
  /// As if the terms had always had these values.
  void settle(const Packs& values);
  void advance(const Packs& values);

 private:
  struct Section {
    float pole, gain;
    Index term, feature, depth;
  };

  /// By depth, so that none has to wait for the one just before it.
  std::vector<Section> sections_;
  std::vector<Index> owners_;
  Packs states_, passed_;
};

}  // namespace gaintune
