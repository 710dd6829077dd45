#include "core/twin/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/twin/law.hpp"

namespace gaintune {
namespace {

constexpr Index fewest_samples = 20;
constexpr size_t most_sensors = 24;
constexpr double most_missing = 0.05;

/// Time, then the plan's signals, without the rows that hold a NaN.
Matrix finite_rows(const Plan& plan, const Trace& trace) {
  Matrix table(trace.columns[0].size(), plan.recorded.size());
  for (Index j = 0; j <= std::ssize(plan.signals); ++j) {
    const std::string& name = plan.recorded[j].name;
    const auto place = std::ranges::find(trace.names, name) - trace.names.begin();
    if (place == std::ssize(trace.names))
      throw NoTwin(fmt::format("\"{}\" was not recorded", name));
    table.col(j) = view(trace.columns[place].data(), trace.columns[place].size());
    const bool read = j == 0 || plan.reads(plan.recorded[j].slot);
    if (!read) table.col(j).setZero();
  }
  std::vector<Index> rows;
  const auto columns = Eigen::seqN(0, plan.signals.size() + 1);
  for (Index k = 0; k < table.rows(); ++k) {
    if (table(k, columns).allFinite()) rows.push_back(k);
  }
  return table(rows, columns);
}

/// The place of each sample on an even grid. A device's own time stamps show its gaps. A host's
/// come in bunches, but keep pace with the count of the samples if none was lost.
std::vector<Index> grid_places(const Vector& t) {
  const Index count = t.size();
  const Vector gaps = t.tail(count - 1) - t.head(count - 1);
  const Eigen::ArrayXd steps = gaps / median_of(gaps);
  const bool stamped =
      steps.mean() < 3 && ((steps - steps.round()).abs() < 0.1 && steps > 0.5).all();
  const double missing = stamped ? 1 - static_cast<double>(count - 1) / steps.round().sum() : 0;
  if (missing > most_missing)
    throw NoTwin(fmt::format("{:.0f}% of the samples are missing", 100 * missing));
  std::vector<Index> places{0};
  for (const double step : steps)
    places.push_back(places.back() + (stamped ? std::lround(step) : 1));
  if (stamped) return places;

  const double span = t(count - 1) - t(0);
  const double strayed = median_of((t - Vector::LinSpaced(count, t(0), t(count - 1))).cwiseAbs());
  const double allowed = std::max(span / static_cast<double>(count), 0.02);
  if (!(span > 0) || strayed > allowed) throw NoTwin("the samples are unevenly spaced");
  return places;
}

Record evenly_sampled(const Matrix& table, bool completed) {
  if (table.rows() < fewest_samples)
    throw NoTwin(fmt::format("an episode has fewer than {} usable samples", fewest_samples));
  const std::vector<Index> places = grid_places(table.col(0));
  const auto signals = table.rightCols(table.cols() - 1);
  const double span = table(table.rows() - 1, 0) - table(0, 0);
  Record record{table(0, 0),
                span / static_cast<double>(places.back()),
                Matrix(places.back() + 1, signals.cols()),
                {},
                {},
                completed};
  record.signals.row(0) = signals.row(0);
  for (Index i = 1; i < table.rows(); ++i) {
    const Index gap = places[i] - places[i - 1];
    for (Index back = 0; back < gap; ++back) {
      const double share = static_cast<double>(back) / static_cast<double>(gap);
      record.signals.row(places[i] - back) =
          (1 - share) * signals.row(i) + share * signals.row(i - 1);
    }
  }
  return record;
}

Proposal as_applied(const Trial& trial) {
  Proposal proposal = trial.proposal;
  for (Values* values : {&proposal.parameters, &proposal.gains})
    *values = as_applied(*values, trial.outcome);
  return proposal;
}

/// Noise has no memory, so no sample says anything of the next.
void refuse_noise(const Wiring& wiring, const Record& record) {
  const Index count = record.signals.rows();
  const auto has_memory = [&](Index sensor) {
    const Vector y = record.signals.col(sensor).array() - record.signals.col(sensor).mean();
    const double chance = 4 / std::sqrt(static_cast<double>(count));
    return std::abs(y.head(count - 1).dot(y.tail(count - 1))) >
           std::min(chance, 0.5) * y.squaredNorm();
  };
  const auto moves = [&](Index sensor) {
    return record.signals.col(sensor).maxCoeff() > record.signals.col(sensor).minCoeff();
  };
  if (std::ranges::none_of(wiring.sensors, moves)) throw NoTwin("the measured signals never move");
  if (std::ranges::none_of(wiring.sensors, has_memory))
    throw NoTwin("the recorded signals show nothing but noise");
}

}  // namespace

Wiring::Wiring(const Campaign& campaign, const Names& recorded) {
  try {
    plan = make_replay_plan(campaign, recorded);
  } catch (const InputError& error) {
    throw NoTwin(fmt::format("the recorded signals do not fit the campaign: {}", error.what()));
  }
  Names driven;
  for (const Plan::Output& output : plan.outputs)
    driven.push_back(plan.signals[output.signal].name);
  for (const auto& name : campaign.controller.outputs) {
    if (std::ranges::count(plan.signals, name, &Plan::Variable::name) == 0)
      throw NoTwin(fmt::format("the output \"{}\" is not recorded", name));
  }
  if (driven.empty()) throw NoTwin(R"("controller.outputs" names nothing that the law assigns)");
  for (Index j = 0; j < std::ssize(plan.signals); ++j) {
    const auto& [name, slot] = plan.signals[j];
    const bool given = std::ranges::count(campaign.references, name, &Assignment::name) > 0;
    if (std::ranges::count(driven, name) == 0 && plan.reads(slot))
      (given ? references : sensors).push_back(j);
  }
  if (sensors.empty()) throw NoTwin("the law and the cost use no measured signal");
  if (sensors.size() + driven.size() > most_sensors)
    throw NoTwin(fmt::format("it can follow {} signals at most", most_sensors));
}

Memory Wiring::memory_for(const Proposal& proposal, double interval) const {
  Memory memory = plan.memory_for(proposal);
  memory[plan.dt] = interval;
  return memory;
}

std::vector<Index> Wiring::loop_signals() const {
  std::vector<Index> signals = sensors;
  for (const Plan::Output& output : plan.outputs)
    signals.push_back(static_cast<Index>(output.signal));
  return signals;
}

Record make_record(const Campaign& campaign, const Wiring& wiring, const Trial& trial,
                   const Trace& trace) {
  Record record = evenly_sampled(finite_rows(wiring.plan, trace), trial.outcome.cost.has_value());
  // The stated sample time is exact, and the measured one is not.
  const double stated = campaign.dt.value_or(0) * static_cast<double>(trace.stride);
  if (std::abs(record.interval - stated) < 0.03 * stated) record.interval = stated;
  refuse_noise(wiring, record);
  follow_law(wiring, wiring.memory_for(as_applied(trial), record.interval), record);
  return record;
}

}  // namespace gaintune
