// The time and memory of one suggestion from cold: the fit, the acquisition and its maximum.
//
//   bench_suggestion [ACQUISITION KERNEL TRIALS PARAMETERS]
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "core/posix/descriptor.hpp"
#include "core/search/search.hpp"
#include "gaintune/random.hpp"
#include "support/campaigns.hpp"

namespace gaintune::testing {
namespace {

History noisy_waves(int trials, int parameters, uint64_t seed) {
  Random random(seed);
  History history;
  std::vector<double> x(parameters);
  for (int trial = 0; trial < trials; ++trial) {
    std::ranges::generate(x, [&] { return random.uniform(); });
    double cost = 0.05 * random.normal();
    for (int i = 0; i < parameters; ++i) {
      cost += (std::sin(5 * x[i] + i) + 4 * std::pow(x[i] - 0.35, 2)) / (1 + 0.3 * i);
      if (i > 0) cost += x[i - 1] * x[i];
    }
    append(history, at(x), cost);
  }
  return history;
}

void measure(const std::string& acquisition, const std::string& kernel, int trials,
             int parameters) {
  const Campaign campaign =
      campaign_with(fmt::format(R"({}, "search": {{"acquisition": "{}", "kernel": "{}"}})",
                                unit_parameters(parameters), acquisition, kernel));
  const Search search(campaign, Catalogue(), false);
  std::vector<double> times;
  for (uint64_t seed = 0; seed < 21; ++seed) {
    const History history = noisy_waves(trials, parameters, seed);
    const double began = now();
    const Proposal proposal = search.propose(history, trials + 1, no_gains);
    times.push_back(1e3 * (now() - began));
    if (proposal.origin != Origin::search)
      throw std::runtime_error("no model was used: " + proposal.note);
  }
  std::ranges::sort(times);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{:4}{:10}{:6} x {:<4}{:10.1f}{:10.1f}{:12.1f}\n", acquisition, kernel, trials,
             parameters, times[times.size() / 2], times.back(),
             static_cast<double>(usage.ru_maxrss) / 1024);
}

}  // namespace
}  // namespace gaintune::testing

int main(int argc, char** argv) try {
  using gaintune::testing::measure;
  fmt::print("{:14}{:13}{:>10}{:>10}{:>12}\n", "", "trials x d", "median ms", "worst ms",
             "peak MiB");
  if (argc == 5) {
    measure(argv[1], argv[2], std::stoi(argv[3]), std::stoi(argv[4]));
    return 0;
  }
  // The peak is the process's, so the sizes rise.
  for (const auto& [trials, parameters] : {std::pair{20, 2}, {50, 4}, {200, 6}}) {
    measure("ei", "matern52", trials, parameters);
    measure("es", "se", trials, parameters);
    measure("es", "matern52", trials, parameters);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
