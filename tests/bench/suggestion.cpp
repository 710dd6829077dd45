// The search alone, in one process, for the benchmarks in acquisitions/ to drive and to time.
//
//   bench_suggestion PARAMETERS SEED SEARCH
//
// SEARCH is that block of a campaign file, and the parameters run from 0 to 1. A line of input is
// a trial's point and its cost. An empty line asks for a suggestion; the answer is its CPU seconds,
// the peak memory so far in MiB, and its point.
#include <fmt/core.h>

#include <ctime>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <utility>

#include "core/search/search.hpp"
#include "support/campaigns.hpp"

namespace gaintune::testing {
namespace {

/// getrusage would count the parent's memory at the fork as well.
double peak_mebibytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

void serve(const Campaign& campaign) {
  const Search search(campaign, Catalogue(), false);
  History history;
  Proposal asked;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    std::vector<double> numbers(std::istream_iterator<double>(words), {});
    if (!numbers.empty()) {
      const double cost = numbers.back();
      numbers.pop_back();
      asked.parameters = at(numbers).parameters;
      append(history, std::exchange(asked, {}), cost);
      continue;
    }
    const std::clock_t began = std::clock();
    asked = search.propose(history, std::ssize(history) + 1, no_gains);
    const double seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
    if (asked.origin != Origin::search) throw std::runtime_error("no model: " + asked.note);
    std::cout << fmt::format("{} {}", seconds, peak_mebibytes());
    for (const Named& value : asked.parameters) std::cout << fmt::format(" {}", value.value);
    std::cout << std::endl;
  }
}

}  // namespace
}  // namespace gaintune::testing

int main(int argc, char** argv) try {
  using namespace gaintune::testing;
  if (argc != 4) throw std::runtime_error("usage: bench_suggestion PARAMETERS SEED SEARCH");
  serve(campaign_with(fmt::format(R"({}, "seed": {}, "search": {})",
                                  unit_parameters(std::stoi(argv[1])), argv[2], argv[3])));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
