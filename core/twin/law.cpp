#include "core/twin/law.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gaintune {
namespace {

/// As a fraction of the output's own spread. Rounded telemetry stays well below it.
constexpr double most_mismatch = 0.25;
/// Below this, no late reference is looked for.
constexpr double negligible_mismatch = 0.01;
constexpr Index most_delay = 100;
constexpr int most_steps_moved = 12;

double spread_of(const Vector& values) {
  return std::sqrt((values.array() - values.mean()).square().mean());
}

class LawFollower {
 public:
  LawFollower(const Plan& plan, const Memory& memory, Record& record)
      : plan_(plan), memory_(memory), record_(record) {
    mismatch_ = run();
  }

  /// The recorded reference is the host's, and the device has it some samples later: by a steady
  /// delay, and at each step by a little more or less.
  void align(Index column) {
    if (!(mismatch_ > negligible_mismatch)) return;
    const Index count = record_.signals.rows();
    for (Index delay = 0; delay < most_delay; ++delay) {
      if (!improves(column, [&](Vector& r) { r.tail(count - 1) = r.head(count - 1).eval(); }))
        break;
    }
    const auto reference = record_.signals.col(column);
    Vector jumps = (reference.tail(count - 1) - reference.head(count - 1)).cwiseAbs();
    const double large = (reference.maxCoeff() - reference.minCoeff()) / 10;
    Index before = 0;  // the last sample of the old value
    for (int step = 0; step < most_steps_moved && jumps.maxCoeff(&before) > large; ++step) {
      jumps(before) = 0;
      Index k = before;
      while (k + 1 < count && improves(column, [&](Vector& r) { r(k + 1) = r(k); })) ++k;
      while (k <= before && k >= 0 && improves(column, [&](Vector& r) { r(k) = r(k + 1); })) --k;
    }
  }

  void refuse_mismatch() {
    run();
    for (Index j = 0; j < record_.surplus.cols(); ++j) {
      const double miss = mismatch_of(j);
      if (miss <= most_mismatch) continue;
      throw NoTwin(fmt::format(
          "the law does not match the device: it misses the recorded \"{}\" by {:.0f}%",
          plan_.signals[plan_.outputs[j].signal].name, std::isfinite(miss) ? 100 * miss : 100));
    }
  }

 private:
  /// Gives the sum of the outputs' mismatches.
  double run() {
    Memory memory = memory_;
    const Index count = record_.signals.rows();
    record_.surplus.resize(count, std::ssize(plan_.outputs));
    record_.limited.resize(count, std::ssize(plan_.limits));
    for (Index k = 0; k < count; ++k) {
      memory[plan_.t] = record_.first_time + static_cast<double>(k) * record_.interval;
      for (Index j = 0; j < record_.signals.cols(); ++j)
        memory[plan_.signals[j].slot] = record_.signals(k, j);
      plan_.each_sample.run(memory);
      for (Index j = 0; j < record_.surplus.cols(); ++j) {
        const auto [signal, asked] = plan_.outputs[j];
        record_.surplus(k, j) = memory[plan_.signals[signal].slot] - memory[asked];
      }
      for (Index j = 0; j < record_.limited.cols(); ++j)
        record_.limited(k, j) = memory[plan_.limits[j].slot];
    }
    double total = 0;
    for (Index j = 0; j < record_.surplus.cols(); ++j) total += mismatch_of(j);
    return total;
  }

  double mismatch_of(Index output) const {
    const Vector recorded = record_.signals.col(static_cast<Index>(plan_.outputs[output].signal));
    const double miss = spread_of(record_.surplus.col(output));
    return miss == 0 ? 0
                     : miss / std::max(spread_of(recorded),
                                       spread_of(recorded - record_.surplus.col(output)));
  }

  /// Keeps a change to a column if the law then matches better.
  bool improves(Index column, const std::function<void(Vector&)>& change) {
    const Vector before = record_.signals.col(column);
    Vector after = before;
    change(after);
    record_.signals.col(column) = after;
    const double found = run();
    if (found < mismatch_) {
      mismatch_ = found;
      return true;
    }
    record_.signals.col(column) = before;
    return false;
  }

  const Plan& plan_;
  const Memory& memory_;
  Record& record_;
  double mismatch_ = 0;
};

}  // namespace

void follow_law(const Wiring& wiring, const Memory& memory, Record& record) {
  LawFollower follower(wiring.plan, memory, record);
  for (const Index reference : wiring.references) follower.align(reference);
  follower.refuse_mismatch();
}

}  // namespace gaintune
