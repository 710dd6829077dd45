#include "core/view/envelope.hpp"

#include <algorithm>
#include <cmath>

namespace gaintune {

Envelope::Envelope(size_t most_points, int64_t expected)
    : most_stretches_(std::max<size_t>(most_points / 4, 1) * 2),
      width_(std::max<int64_t>(2, (expected - 1) / static_cast<int64_t>(most_stretches_) + 1)) {}

void Envelope::Extremes::take(double value) {
  if (!std::isfinite(value)) {
    lapsed = true;
  } else if (std::isnan(first)) {
    first = second = value;
  } else if (value < std::min(first, second)) {
    *this = {std::max(first, second), value, lapsed};
  } else if (value > std::max(first, second)) {
    *this = {std::min(first, second), value, lapsed};
  }
}

void Envelope::add(const Chunk& chunk) {
  columns_.resize(chunk.size());
  for (int64_t from = 0; !chunk.empty() && from < std::ssize(chunk[0]);) {
    if (columns_[0].empty() || filled_ == width_) {
      if (columns_[0].size() == most_stretches_) halve();
      for (auto& column : columns_) column.push_back({NAN, NAN});
      filled_ = 0;
    }
    const int64_t to = std::min(from + width_ - filled_, std::ssize(chunk[0]));
    for (size_t i = 0; i < chunk.size(); ++i) {
      for (int64_t k = from; k < to; ++k) columns_[i].back().take(chunk[i][k]);
    }
    filled_ += to - from;
    from = to;
  }
}

void Envelope::halve() {
  for (auto& column : columns_) {
    for (size_t k = 0; k < column.size() / 2; ++k) {
      Extremes joined = column[2 * k];
      joined.take(column[2 * k + 1].first);
      joined.take(column[2 * k + 1].second);
      joined.lapsed |= column[2 * k + 1].lapsed;
      column[k] = joined;
    }
    column.resize(column.size() / 2);
  }
  width_ *= 2;
}

Chunk Envelope::points() const {
  Chunk points;
  for (const auto& column : columns_) {
    auto& values = points.emplace_back();
    for (const Extremes& stretch : column)
      values.insert(values.end(), {stretch.first, stretch.second});
  }
  return points;
}

std::vector<size_t> Envelope::lapses(size_t column) const {
  std::vector<size_t> places;
  for (size_t k = 0; k < columns_[column].size(); ++k) {
    if (columns_[column][k].lapsed) places.push_back(2 * k);
  }
  return places;
}

Envelope thinned(const Recording& recording, int64_t samples, size_t most_points) {
  Envelope envelope(most_points, samples);
  for (size_t part = 0; part < recording.parts; ++part) envelope.add(recording.part(part));
  return envelope;
}

}  // namespace gaintune
