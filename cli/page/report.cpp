// `report`: all that the page may ask for is worked out beforehand, so it has to be rationed.
#include "cli/page/report.hpp"

#include <fmt/core.h>

#include <ctime>
#include <fstream>
#include <list>
#include <nlohmann/json.hpp>
#include <numeric>
#include <thread>

#include "cli/common/operate.hpp"
#include "cli/common/text.hpp"
#include "cli/page/beliefs.hpp"
#include "cli/page/page.hpp"
#include "cli/page/records.hpp"

namespace gaintune {
namespace {

/// Points of signals, shared among the trials.
constexpr size_t signal_ration = 300'000;
constexpr size_t fewest_points = 48;
constexpr size_t most_episodes = 10'000;
constexpr double slowest_frame = 600;

/// Closer together at first, when each trial teaches the most. The last trial is not among them.
std::vector<int64_t> earlier_steps(const History& history, int count) {
  const auto has_cost = [](const Trial& trial) { return trial.outcome.cost && !trial.excluded; };
  std::vector<int64_t> steps;
  int64_t step = std::ranges::find_if(history, has_cost) - history.begin() + 1;
  for (int left = count - 1; left > 0 && step < std::ssize(history); --left) {
    steps.push_back(step);
    const auto now = static_cast<double>(step);
    const double growth = std::pow(static_cast<double>(history.size()) / now, 1.0 / left);
    step = std::max<int64_t>(step + 1, std::llround(now * growth));
  }
  return steps;
}

Sections sections_for(const std::vector<double>& importance, size_t mapped) {
  std::vector<size_t> places(importance.size());
  std::iota(places.begin(), places.end(), 0);
  Sections sections;
  for (const size_t place : places) sections.push_back({place});
  std::ranges::stable_sort(places, std::greater(), [&](size_t i) { return importance[i]; });
  places.resize(std::min(mapped, places.size()));
  for (const size_t x : places) {
    for (const size_t y : places) {
      if (x < y) sections.push_back({x, y});
    }
  }
  return sections;
}

/// The earlier steps are worked out in forks, side by side. One that fails is left out.
Json frames_of(const Subject& subject, const Beliefs& latest,
               const std::vector<double>& importance) {
  const Detail ration = latest.affordable();
  const Sections sections = sections_for(importance, ration.mapped);
  Json frames = Json::array();
  std::list<Job> jobs;
  const auto collect = [&](size_t left) {
    for (; jobs.size() > left; jobs.pop_front()) {
      try {
        frames.push_back(Json::parse(jobs.front().result()));
      } catch (const std::runtime_error& failure) {
        complain(fmt::format("a step of the model is left out: {}", failure.what()));
      }
    }
  };
  for (const int64_t step : earlier_steps(subject.ledger.history(), ration.steps)) {
    collect(std::thread::hardware_concurrency());
    const Snapshot snapshot(subject, step);
    const auto work = [&] {
      const Beliefs then(snapshot);
      return dump_json(then.frame(sections, then.affordable().map_size));
    };
    jobs.emplace_back("the model", work, slowest_frame);
  }
  Json last = latest.frame(sections, ration.map_size);
  collect(0);
  frames.push_back(std::move(last));
  return frames;
}

/// The latest trials share the ration, and the `featured` ones are in detail.
Json episodes_of(const Ledger& ledger, const std::set<int64_t>& featured) {
  std::vector<const Trial*> recorded;
  for (const Trial& trial : ledger.history()) {
    if (trial.outcome.samples > 0) recorded.push_back(&trial);
  }
  Json episodes = Json::array();
  if (recorded.empty()) return episodes;
  const size_t signals = ledger.store().signals(recorded.back()->attempt).names.size();
  const size_t points =
      std::clamp(signal_ration / recorded.size() / (signals + 1), fewest_points, detailed_points);
  for (size_t i = 0; i < recorded.size(); ++i) {
    const int64_t number = recorded[i]->proposal.trial;
    const bool close = featured.contains(number);
    if (close || i + most_episodes >= recorded.size())
      episodes[number - 1] = stored_episode(ledger, number, close ? detailed_points : points);
  }
  return episodes;
}

Json report_of(const Subject& subject) {
  const History& history = subject.ledger.history();
  Json answer;
  Json frames = Json::array();
  try {
    const Snapshot snapshot(subject, std::ssize(history));
    const Beliefs latest(snapshot);
    answer = latest.answer();
    if (answer.contains("importance")) frames = frames_of(subject, latest, answer["importance"]);
  } catch (const std::runtime_error& failure) {
    // The trials are worth seeing even where the model's plugin is missing.
    complain(fmt::format("the report lacks the model: {}", failure.what()));
    answer = {{"why_none", failure.what()}};
  }
  std::set<int64_t> featured;
  if (answer.contains("best")) featured.insert(answer["best"]["trial"].get<int64_t>());
  if (const Trial* start = start_trial(history)) featured.insert(start->proposal.trial);

  Json status = operation_named("status")(subject, Json::object());
  for (const char* local : {"socket", "tcp", "seconds_left"}) status.erase(local);
  return {{"written", std::time(nullptr)},    {"status", std::move(status)},
          {"answer", std::move(answer)},      {"frames", std::move(frames)},
          {"overview", overview_of(subject)}, {"episodes", episodes_of(subject.ledger, featured)}};
}

bool is_report(const std::filesystem::path& file) {
  std::string head(200, '\0');
  if (is_regular_file(file)) std::ifstream(file).read(head.data(), std::ssize(head));
  return head.find(R"(name="generator" content="gaintune")") != std::string::npos;
}

}  // namespace

Exit report_command(const Arguments& arguments) {
  const Location location(arguments);
  const std::filesystem::path file = arguments.value("output").value_or(
      std::filesystem::path(location.file).replace_extension(".html"));
  if (exists(file) && !(is_regular_file(file) && is_empty(file)) && !is_report(file))
    throw InputError(file.string() + " is there already, and is no report; name another with -o");
  if (!file.has_filename() || !is_directory(absolute(file).parent_path()))
    throw InputError(fmt::format("cannot write \"{}\": there is no such folder", file.string()));

  Json data;
  read_campaign_at(location, [&](const Subject& subject) { data = report_of(subject); });
  const std::string page = page_with(location, std::move(data));
  if (!(std::ofstream(file, std::ios::binary) << page << std::flush))
    throw_errno("cannot write " + file.string());
  show(printable(fmt::format("Wrote {}, of {} kB.", file.string(), page.size() / 1000)) + '\n');
  return done;
}

}  // namespace gaintune
