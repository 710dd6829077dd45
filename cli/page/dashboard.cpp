// The live page. It posts JSON to /NAME, and each call but the pulse is answered in a fork.
// A browser opens only six connections, and an abort must find one free. So a call that takes more
// than a moment gets a ticket, which the page posts to /ticket until it has the answer.
#include "cli/page/dashboard.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "cli/common/operate.hpp"
#include "cli/common/text.hpp"
#include "cli/page/beliefs.hpp"
#include "cli/page/page.hpp"
#include "cli/page/records.hpp"
#include "cli/page/watch.hpp"
#include "core/posix/lock.hpp"

namespace gaintune {
namespace {

constexpr int most_views = 6;
constexpr double slowest_call = 600;
constexpr double longest_hold = 0.1;
/// A hidden tab may be woken only once a minute.
constexpr double unclaimed_seconds = 75;
/// An order that may start the rig is refused if the page had heard nothing for so long.
constexpr double oldest_view = 5;
/// For the page's last look, once the dashboard is to close.
constexpr double parting_seconds = 5;

using Call = Json (*)(const Location& location, const Json& params);

template <class Result>
Result read_from(const Location& location, const std::function<Result(const Subject&)>& read) {
  std::optional<Result> result;
  read_campaign_at(location, [&](const Subject& subject) { result = read(subject); });
  return std::move(*result);
}

Snapshot snapshot_of(const Location& location, int64_t after) {
  return read_from<Snapshot>(location,
                             [after](const Subject& subject) { return Snapshot(subject, after); });
}

Json view_overview(const Location& location, const Json& /*params*/) {
  return read_from<Json>(location, overview_of);
}

Json view_episode(const Location& location, const Json& params) {
  const int64_t trial = Tree(params).root()["trial"].integer(1, INT32_MAX);
  return read_from<Json>(location, [trial](const Subject& subject) {
    return stored_episode(subject.ledger, trial, detailed_points);
  });
}

Json view_answer(const Location& location, const Json& /*params*/) {
  return Beliefs(snapshot_of(location, INT64_MAX)).answer();
}

Json view_frame(const Location& location, const Json& params) {
  const Tree tree(params);
  const Snapshot snapshot = snapshot_of(location, tree.root()["after"].integer(0, INT32_MAX));
  Sections sections;
  for (const Value section : tree.root()["sections"].list()) {
    auto& places = sections.emplace_back();
    for (const Value place : section.list())
      places.push_back(place.integer(0, std::ssize(snapshot.campaign.parameters) - 1));
    if (places.empty() || places.size() > 2 || sections.size() > 2)
      section.fail("give a line, a map, or both");
  }
  const Beliefs beliefs(snapshot);
  return beliefs.frame(sections, 2 * beliefs.affordable().map_size - 1);
}

const std::map<std::string, Call> views{{"overview", view_overview},
                                        {"episode", view_episode},
                                        {"answer", view_answer},
                                        {"frame", view_frame}};
const std::set<std::string> offered_operations{"status", "pause", "resume", "stop",
                                               "abort",  "try",   "exclude"};

Json operate(const Location& location, const std::string& name, Json params) {
  if (name == "abort") return abort_run(params, location);
  if (name == "resume" || name == "try") {
    if (now() > Tree(params).root()["clock"].number() + oldest_view)
      throw InputError("the order came too late; look again, and repeat it");
    params.erase("clock");
  }
  if (name == "try") {
    const Json status = perform("status", Json::object(), location);
    if (!status.contains("socket"))
      throw InputError("the campaign is not running; `gaintune try` runs a trial by itself");
    // Unlike whoever gives the command, a page may be far from the rig.
    if (status.contains("waiting_for")) throw InputError("the campaign waits for a go-ahead");
  }
  return perform(name, params, location);
}

HttpReply json_reply(unsigned status, std::string body) {
  return {status, "application/json", std::move(body)};
}

HttpReply failure_reply(unsigned status, const std::string& message) {
  return json_reply(status, dump_json({{"message", message}}));
}

PendingReply at_once(HttpReply reply) {
  return [reply = std::move(reply)] { return reply; };
}

/// It refers to the location.
class Site {
 public:
  Site(const Location& location, HttpDoor door)
      : location_(location),
        watch_(location.database),
        server_(loop_, std::move(door), [this](const auto& request) { return answer(request); }) {}

  /// Until a signal comes.
  void serve() {
    while (!loop_.interrupted()) turn();
    const double deadline = now() + parting_seconds;
    while (watch_.watched() && !parted_ && now() < deadline && loop_.interruptions() == 1) turn();
  }

 private:
  struct Errand {
    std::string name, body;
    double asked = 0;
    std::optional<Job> job;
  };

  void turn() {
    loop_.wait(0.25, {watch_.descriptor()});
    watch_.listen();
    std::erase_if(errands_,
                  [](const auto& entry) { return now() > entry.second.asked + unclaimed_seconds; });
  }

  PendingReply answer(const HttpRequest& request) {
    if (!request.post && request.path == "/")
      return at_once({200, "text/html; charset=utf-8", page_with(location_, {{"live", true}})});
    const std::string name = request.post && !request.path.empty() ? request.path.substr(1) : "";
    if (name == "pulse") {
      Json pulse = watch_.pulse();
      pulse["closing"] = loop_.interrupted();
      pulse["clock"] = now();
      return at_once(json_reply(200, dump_json(pulse)));
    }
    if (name == "part") {
      parted_ = loop_.interrupted();
      return at_once(json_reply(200, "{}"));
    }
    if (name == "ticket") return claim(request.body);
    if (!views.contains(name) && !offered_operations.contains(name))
      return at_once(failure_reply(404, "there is no such page"));
    const std::string ticket = std::to_string(++tickets_);
    errands_[ticket].name = name;
    errands_[ticket].body = request.body;
    return claim(ticket);
  }

  PendingReply claim(const std::string& ticket) {
    return [this, ticket, until = now() + longest_hold]() -> std::optional<HttpReply> {
      const auto errand = errands_.find(ticket);
      if (errand == errands_.end()) return failure_reply(410, "the answer was not fetched in time");
      if (auto reply = advance(errand->second)) {
        errands_.erase(errand);
        return reply;
      }
      return now() < until ? std::nullopt : std::optional(json_reply(202, ticket));
    };
  }

  /// Views wait their turn, and run at the lowest priority. Operations do neither.
  std::optional<HttpReply> advance(Errand& errand) {
    errand.asked = now();
    const bool view = views.contains(errand.name);
    const auto work = [&] {
      const Json params = parse_json(errand.body, Comments::refused);
      if (!params.is_object()) throw InputError("the request must be a JSON object");
      if (!view) return dump_json(operate(location_, errand.name, params));
      setpriority(PRIO_PROCESS, 0, PRIO_MAX - 1);
      return dump_json(views.at(errand.name)(location_, params));
    };
    const auto at_work = [](const auto& entry) {
      return entry.second.job && now() < entry.second.asked + 2;
    };
    try {
      if (!errand.job && view && std::ranges::count_if(errands_, at_work) >= most_views)
        return std::nullopt;
      if (!errand.job) errand.job.emplace(errand.name, work, slowest_call);
      return errand.job->done() ? std::optional(json_reply(200, errand.job->result()))
                                : std::nullopt;
    } catch (const InputError& error) {
      return failure_reply(400, error.what());
    } catch (const std::exception& error) {
      return failure_reply(500, error.what());
    }
  }

  const Location& location_;
  EventLoop loop_;
  Watch watch_;
  std::map<std::string, Errand> errands_;
  int64_t tickets_ = 0;
  bool parted_ = false;
  HttpServer server_;
};

HttpDoor door_for(const Arguments& arguments) {
  const int64_t port = whole_number(arguments.value("port").value_or("0"), "--port");
  if (port < 0 || port > UINT16_MAX) throw InputError("--port must be from 1 to 65535");
  return HttpDoor(static_cast<uint16_t>(port));
}

}  // namespace

Dashboard::Dashboard(const Arguments& arguments, const Location& location)
    : Dashboard(door_for(arguments), location) {}

Dashboard::Dashboard(HttpDoor door, const Location& location)
    : address_(door.address),
      child_(
          [&] {
            setpgid(0, 0);  // Ctrl-C is the run's, which closes the dashboard when the rig is safe
            Site site(location, std::move(door));
            sigset_t ours;
            sigemptyset(&ours);
            sigaddset(&ours, SIGTERM);
            sigprocmask(SIG_UNBLOCK, &ours, nullptr);
            site.serve();
          },
          door.listener.get()) {}

Dashboard::~Dashboard() {
  child_.signal(SIGTERM);
  wait_for(parting_seconds + 1, [this] { return child_.ending().has_value(); });
}

Exit dashboard_command(const Arguments& arguments) {
  const Location location(arguments);
  perform("status", Json::object(), location);  // a bad campaign is refused here, not in the page
  HttpDoor door = door_for(arguments);
  const std::string address = door.address;
  Site site(location, std::move(door));
  show(address + '\n');
  say("Open that in a browser. Ctrl-C closes the dashboard, and leaves any run going.\n");
  site.serve();
  return done;
}

}  // namespace gaintune
