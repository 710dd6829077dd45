#include "core/twin/replay.hpp"

#include <cmath>

namespace gaintune {
namespace {

/// In a signal's own spreads. A loop that diverges is held here, so that its cost stays finite.
constexpr float furthest = 1e4F;
constexpr Index group = 4;

auto array_of(LaneValues& values) {
  return Eigen::Map<Eigen::Array<double, lanes_abreast, 1>>(values.data());
}

}  // namespace

/// One pass through the episode, with a set of gains in each lane.
class Replay::Batch {
 public:
  Batch(const Replay& replay, std::span<const Proposal> proposals)
      : replay_(replay),
        plan_(replay.wiring_.plan),
        model_(replay.model_),
        record_(replay.record_),
        used_(std::ssize(proposals)),
        sensors_(std::ssize(model_.sensors)),
        memory_(plan_.memory.size()),
        terms_(model_.terms, sensors_, model_.outputs()),
        bank_(model_.terms),
        shifts_(Packs::Zero(lanes_abreast, replay.coefficients_.rows())),
        signals_(lanes_abreast, std::ssize(model_.signals)),
        changes_(lanes_abreast, std::ssize(model_.terms)) {
    for (Index lane = 0; lane < lanes_abreast; ++lane) {
      const Memory own =
          replay.wiring_.memory_for(proposals[std::min(lane, used_ - 1)], record_.interval);
      for (Slot slot = 0; slot < own.size(); ++slot) memory_[slot][lane] = own[slot];
    }
    memory_[plan_.obey].fill(1);
    for (const auto& reduction : plan_.reductions) {
      for (Index lane = 0; lane < used_; ++lane) tallies_.emplace_back(*reduction.kind);
    }
  }

  void run(Replayed& result, Index first_row) {
    for (Index k = 0; k < record_.signals.rows(); ++k) {
      const double t = record_.first_time + static_cast<double>(k) * record_.interval;
      sense(k);
      memory_[plan_.t].fill(t);
      plan_.each_sample.run(memory_);
      judge({t, k == 0 ? 0 : record_.interval});
      actuate(k);
    }
    auto tally = tallies_.begin();
    for (const auto& reduction : plan_.reductions) {
      for (Index lane = 0; lane < used_; ++lane)
        memory_[reduction.result][lane] = tally++->result(record_.interval);
    }
    plan_.at_end.run(memory_);
    result.cost.segment(first_row, used_) = array_of(memory_[*plan_.cost]).head(used_);
    result.reach.segment(first_row, used_) = reach_.head(used_);
    for (Index j = 0; j < result.metrics.cols(); ++j)
      result.metrics.col(j).segment(first_row, used_) =
          array_of(memory_[plan_.metrics[j].slot]).head(used_);
  }

 private:
  auto signal(Index place) { return array_of(memory_[plan_.signals[place].slot]); }

  /// For `group` sensors at once, whose sums then need not wait for each other.
  void predict(Index first) {
    const Packs& features = bank_.features();
    const float* weights = replay_.coefficients_.data() + first;
    const Index stride = replay_.coefficients_.rows();
    Pack a = shifts_.col(first);
    Pack b = shifts_.col(first + 1);
    Pack c = shifts_.col(first + 2);
    Pack d = shifts_.col(first + 3);
    for (Index i = 0; i < features.cols(); ++i, weights += stride) {
      const Pack feature = features.col(i);
      a += weights[0] * feature;
      b += weights[1] * feature;
      c += weights[2] * feature;
      d += weights[3] * feature;
    }
    for (const Pack* shift : {&a, &b, &c, &d})
      shifts_.col(first++) = shift->max(-furthest).min(furthest);
  }

  void sense(Index k) {
    for (Index j = 0; j < record_.signals.cols(); ++j) signal(j).setConstant(record_.signals(k, j));
    for (Index j = 0; j < record_.surplus.cols(); ++j)
      signal(model_.signals[sensors_ + j]).setConstant(record_.surplus(k, j));
    for (Index first = 0; first < sensors_; first += group) predict(first);
    for (Index i = 0; i < sensors_; ++i) {
      const Pack shift = shifts_.col(i);
      signals_.col(i) = shift + replay_.signals_(i, k);
      signal(model_.signals[i]) += model_.scale(i) * shift.cast<double>();
    }
  }

  void judge(Instant instant) {
    for (const auto& [slot, from, per] : replay_.fences_)
      reach_ = reach_.max((array_of(memory_[slot]) - from) * per);
    auto tally = tallies_.begin();
    for (const auto& reduction : plan_.reductions) {
      const size_t count = reduction.arguments.size();
      std::array<double, 3> arguments{};
      for (Index lane = 0; lane < used_; ++lane) {
        for (size_t i = 0; i < count; ++i) arguments[i] = memory_[reduction.arguments[i]][lane];
        tally++->add(instant, {arguments.data(), count});
      }
    }
  }

  void actuate(Index k) {
    for (Index j = 0; j < record_.surplus.cols(); ++j) {
      const Index i = sensors_ + j;
      const auto output =
          array_of(memory_[plan_.outputs[j].asked]) + (record_.surplus(k, j) - model_.centre(i));
      signals_.col(i) = (output * (1 / model_.scale(i))).cast<float>();
    }
    const Packs& values = terms_.next(signals_);
    for (Index i = 0; i < values.cols(); ++i)
      changes_.col(i) = values.col(i) - replay_.terms_(i, k);
    for (Index i = 0; i < sensors_; ++i) changes_.col(i) = shifts_.col(i);  // the same, unrounded
    bank_.advance(changes_);
  }

  const Replay& replay_;
  const Plan& plan_;
  const PlantModel& model_;
  const Record& record_;
  Index used_, sensors_;
  std::vector<LaneValues> memory_;
  std::vector<Accumulator> tallies_;
  Terms terms_;
  FilterBank bank_;  ///< Of `changes_`.
  Packs shifts_;     ///< Of the sensors from their recording.
  Packs signals_;
  Packs changes_;  ///< Of the terms from their recording.
  Eigen::Array<double, lanes_abreast, 1> reach_ = decltype(reach_)::Zero();
};

Replay::Replay(const Wiring& wiring, const PlantModel& model, const Record& record,
               const Matrix& coefficients)
    : wiring_(wiring),
      model_(model),
      record_(record),
      coefficients_(Eigen::MatrixXf::Zero((coefficients.cols() + group - 1) / group * group,
                                          coefficients.rows())),
      signals_(model.scaled(record)),
      terms_(model.terms.size(), signals_.cols()) {
  coefficients_.topRows(coefficients.cols()) = coefficients.transpose().cast<float>();
  Terms terms(model.terms, std::ssize(model.sensors), model.outputs());
  Packs signals(lanes_abreast, signals_.rows());
  for (Index k = 0; k < signals_.cols(); ++k) {
    signals.rowwise() = signals_.col(k).array().transpose();
    terms_.col(k) = terms.next(signals).row(0);
  }
  place_fences();
}

/// The way to a limit starts at the mean of what it is on.
void Replay::place_fences() {
  for (Index j = 0; j < record_.limited.cols(); ++j) {
    const Bound& bound = wiring_.plan.limits[j].bound;
    const Slot slot = wiring_.plan.limits[j].slot;
    const bool measured = std::ranges::count(wiring_.plan.signals, slot, &Plan::Variable::slot) > 0;
    const Eigen::ArrayXd values = record_.limited.col(j);
    double from = values.mean();
    if (!(from > bound.min && from < bound.max))
      from = std::isinf(bound.max) ? bound.min + 1
                                   : std::max(bound.max - 1, (bound.min + bound.max) / 2);
    for (const double edge : {bound.min, bound.max}) {
      if (!std::isfinite(edge)) continue;
      // What the law works out may be clamped at its limit, and a level may start at its limit of
      // 0. That is no near miss, so there touching is put at 0.8, and only passing leads on to 1.
      const double per = 1 / (edge - from);
      const bool touched =
          !measured || (record_.completed && ((values - from) * per).maxCoeff() > 0.999);
      fences_.push_back(touched ? Fence{slot, edge - 0.16 / per, 5 * per} : Fence{slot, from, per});
    }
  }
}

Replayed Replay::run(std::span<const Proposal> proposals) const {
  const auto count = std::ssize(proposals);
  Replayed result{Vector(count), Vector(count), Matrix(count, wiring_.plan.metrics.size())};
  for (Index first = 0; first < count; first += lanes_abreast)
    Batch(*this, proposals.subspan(first, std::min<Index>(lanes_abreast, count - first)))
        .run(result, first);
  return result;
}

}  // namespace gaintune
