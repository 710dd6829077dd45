#include "cli/page/watch.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "cli/page/records.hpp"
#include "core/posix/lock.hpp"
#include "core/rpc/client.hpp"
#include "db/sqlite_store.hpp"

namespace gaintune {
namespace {

/// A hidden tab is woken only once a second.
constexpr double page_silence = 3;

std::string stamp_of(const std::filesystem::path& file) {
  struct stat status {};
  stat(file.c_str(), &status);
  return fmt::format("{}.{}+{} ", status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size);
}

}  // namespace

bool Watch::watched() const { return now() < asked_ + page_silence; }

Json Watch::pulse() {
  asked_ = now();
  const int runner = CampaignLock::runner(database_);
  if (runner != 0 && !engine_) subscribe(runner);
  // A commit shows only some time after its last write, but the engine's news follows it.
  Json json = {{"stamp", fmt::format("{}{}{} {}", stamp_of(database_),
                                     stamp_of(real_path(database_) += "-wal"), runner, news_)}};
  if (envelope_) json["live"] = {{"trial", trial_}, {"signals", episode_json(names_, *envelope_)}};
  return json;
}

void Watch::subscribe(int runner) {
  try {
    if (const auto run = open_store(database_, Access::read)->last_run())
      engine_ = request_remote(run->socket, runner, "subscribe", Json::object());
  } catch (const std::runtime_error&) {
    // The page's own reading of the database will say what is wrong with it.
  }
}

void Watch::listen() {
  if (!engine_) return;
  engine_->exchange(0);
  while (const auto line = engine_->take_line()) hear(Json::parse(*line));
  if (watched() && !engine_->ended()) return;
  engine_.reset();
  envelope_.reset();
}

void Watch::hear(const Json& message) {
  const std::string method = message.value("method", "");
  if (method != "signals") {
    ++news_;
    if (method == "trial" && message["params"]["trial"] == trial_) envelope_.reset();
    return;
  }
  const Json& params = message["params"];
  // Of several simulations at once, one is followed to its end.
  if (envelope_ && params["attempt"] != attempt_) return;
  if (!envelope_) envelope_.emplace(detailed_points);
  trial_ = params["trial"];
  attempt_ = params["attempt"];
  names_.clear();
  Chunk chunk;
  for (const auto& signal : params["signals"].items()) {
    names_.push_back(signal.key());
    auto& column = chunk.emplace_back();
    for (const Json& value : signal.value())
      column.push_back(value.is_null() ? std::nan("") : value.get<double>());
  }
  envelope_->add(chunk);
}

}  // namespace gaintune
