#include "operate.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "core/engine/operations.hpp"
#include "core/posix/lock.hpp"
#include "core/posix/process.hpp"
#include "core/rpc/client.hpp"
#include "db/sqlite_store.hpp"
#include "print.hpp"
#include "text.hpp"

namespace gaintune {
namespace {

Json params_of(const Arguments& arguments) {
  Json params = Json::object();
  if (arguments.operands.size() > 1) params["trial"] = whole_number(arguments.operands[1], "TRIAL");
  for (const auto& [name, values] : arguments.options) {
    if (name != "db" && name != "json")
      params[name] = values.empty() ? Json(true) : Json(values[0]);
  }
  return params;
}

Json on_database(const Operation& operation, const Json& params, const Location& location,
                 Access access) {
  const bool running = access == Access::read && CampaignLock::holder(location.database) != 0;
  const auto store = open_store(location.database, access);
  Ledger ledger(*store);
  const auto run = store->last_run();
  const Campaign campaign =
      run ? read_campaign(store->revision(run->revision)) : location.campaign();
  return operation({campaign, ledger, running}, params);
}

}  // namespace

Json perform(const std::string& name, const Json& params, const Location& location) {
  using enum Operation::Effect;
  const Operation& operation = operation_named(name);
  if (operation.effect == reads || operation.effect == computes)
    return on_database(operation, params, location, Access::read);
  if (!holds_campaign(location.database))
    throw InputError(location.file.string() + " has not been run yet");
  std::optional<Json> result;
  // The holder may be just starting, or just ending.
  wait_for(10, [&] {
    if (const auto lock = CampaignLock::try_take(location.database)) {
      if (operation.effect == steers)
        throw std::runtime_error("the campaign is not running; `gaintune run` resumes it");
      result = on_database(operation, params, location, Access::write);
    } else if (const auto run = open_store(location.database, Access::read)->last_run();
               run && run->ending.empty()) {
      result = call_remote(run->socket, name, params);
    }
    return result.has_value();
  });
  if (!result) {
    throw std::runtime_error(fmt::format("process {} has {} locked, and does not answer",
                                         CampaignLock::holder(location.database),
                                         location.database.string()));
  }
  return *result;
}

void show_result(const Arguments& arguments, const std::string& operation, const Json& result) {
  show(arguments.has("json") ? dump_json(result) + '\n' : result_text(operation, result));
}

Exit operation_command(const Arguments& arguments) {
  show_result(arguments, arguments.command,
              perform(arguments.command, params_of(arguments), Location(arguments)));
  return done;
}

}  // namespace gaintune
