// The live page. It posts JSON to /NAME, and each call but the pulse is answered in a fork.
#include "dashboard.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "../commands.hpp"
#include "../operate.hpp"
#include "../text.hpp"
#include "beliefs.hpp"
#include "core/posix/lock.hpp"
#include "page.hpp"
#include "records.hpp"
#include "watch.hpp"

namespace gaintune {
namespace {

constexpr int most_views = 6;
constexpr double slowest_call = 600;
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

Json operate(const Location& location, const std::string& name, const Json& params) {
  if (name == "abort") return abort_run(params, location);
  if (name == "try" && CampaignLock::runner(location.database) == 0)
    throw InputError("the campaign is not running; `gaintune try` runs a trial by itself");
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
  void turn() {
    loop_.wait(0.25, {watch_.descriptor()});
    watch_.listen();
  }

  PendingReply answer(const HttpRequest& request) {
    if (!request.post && request.path == "/")
      return at_once({200, "text/html; charset=utf-8", page_with(location_, {{"live", true}})});
    const std::string name = request.post && !request.path.empty() ? request.path.substr(1) : "";
    if (name == "pulse") {
      Json pulse = watch_.pulse();
      pulse["closing"] = loop_.interrupted();
      return at_once(json_reply(200, dump_json(pulse)));
    }
    if (name == "part") {
      parted_ = loop_.interrupted();
      return at_once(json_reply(200, "{}"));
    }
    if (!views.contains(name) && !offered_operations.contains(name))
      return at_once(failure_reply(404, "there is no such page"));
    return apart(name, request.body);
  }

  /// Views wait their turn, and run at the lowest priority. Operations do neither.
  PendingReply apart(const std::string& name, const std::string& body) {
    const bool view = views.contains(name);
    const auto work = [this, name, body, view] {
      const Json params = parse_json(body, Comments::refused);
      if (!params.is_object()) throw InputError("the request must be a JSON object");
      if (view) setpriority(PRIO_PROCESS, 0, PRIO_MAX - 1);
      return dump_json(view ? views.at(name)(location_, params) : operate(location_, name, params));
    };
    return [this, name, view, work, job = std::shared_ptr<Job>(),
            place = std::shared_ptr<int>()]() mutable -> std::optional<HttpReply> {
      try {
        if (!job && view && view_places_.use_count() > most_views) return std::nullopt;
        if (view) place = view_places_;
        if (!job) job = std::make_shared<Job>(name, work, slowest_call);
        return job->done() ? std::optional(json_reply(200, job->result())) : std::nullopt;
      } catch (const InputError& error) {
        return failure_reply(400, error.what());
      } catch (const std::exception& error) {
        return failure_reply(500, error.what());
      }
    };
  }

  const Location& location_;
  EventLoop loop_;
  Watch watch_;
  /// Each view at work has a copy.
  std::shared_ptr<int> view_places_ = std::make_shared<int>();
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
