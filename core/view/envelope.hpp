#pragma once

#include "core/trial/trial.hpp"

namespace gaintune {

/// Thins an episode for drawing. Of each stretch of samples it keeps each signal's lowest and
/// highest value, in their order, so no peak is lost. Its memory does not grow with the episode.
class Envelope {
 public:
  /// For `most_points` of each signal. `expected` is the number of samples, where that is known.
  explicit Envelope(size_t most_points, int64_t expected = 0);

  /// The first column is the time.
  void add(const Chunk& chunk);
  /// NaN for a stretch with no finite value.
  Chunk points() const;
  /// The places among those points where a column had a value that was not finite.
  std::vector<size_t> lapses(size_t column) const;

 private:
  /// In the order in which they came.
  struct Extremes {
    double first, second;
    bool lapsed = false;

    void take(double value);
  };

  void halve();

  size_t most_stretches_;
  int64_t width_;
  int64_t filled_ = 0;  ///< Samples in the last stretch.
  std::vector<std::vector<Extremes>> columns_;
};

/// All of a stored episode, of so many samples.
Envelope thinned(const Recording& recording, int64_t samples, size_t most_points);

}  // namespace gaintune
