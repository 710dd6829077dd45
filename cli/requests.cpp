// The commands that are one operation each: from their words to its params.
#include "requests.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "cli/common/export.hpp"
#include "cli/common/operate.hpp"
#include "commands.hpp"
#include "core/operations/describe.hpp"
#include "core/posix/lock.hpp"
#include "core/table/numbers.hpp"
#include "db/sqlite_store.hpp"

namespace gaintune {
namespace {

/// Null for one that is not finite.
Json reading_in(const std::string& text, const std::string& what) {
  const auto number = read_number(text, text.find(',') == std::string::npos ? '.' : '\0');
  if (!number) throw InputError(fmt::format("{} must be a number, not \"{:.60}\"", what, text));
  return std::isfinite(*number) ? Json(*number) : Json();
}

/// `read` takes a name and its value's text.
Json object_of(const Names& words,
               const std::function<Json(const std::string&, const std::string&)>& read) {
  Json object = Json::object();
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    if (equals == std::string::npos || object.contains(name))
      throw InputError(fmt::format("\"{}\": give each once, as NAME=VALUE", word));
    object[name] = read(name, word.substr(equals + 1));
  }
  return object;
}

Json readings_in(const Names& words) {
  return object_of(words,
                   [](const auto& name, const auto& text) { return reading_in(text, name); });
}

std::string standard_input() {
  constexpr size_t most = size_t{64} << 20U;
  std::string text;
  std::array<char, 65536> block{};
  while (const size_t length = std::fread(block.data(), 1, block.size(), stdin)) {
    text.append(block.data(), length);
    if (text.size() > most) throw InputError("standard input may have 64 MiB at most");
  }
  return text;
}

/// A running campaign has another current folder.
std::string whole_path(const std::string& path) {
  if (path.empty()) throw InputError("a file's name cannot be empty");
  return std::filesystem::absolute(path);
}

}  // namespace

Json params_of(const Arguments& arguments) {
  const Names& keys = operation_named(arguments.command).keys;
  Json params = Json::object();
  if (!keys.empty() && keys[0] == "trial")
    params["trial"] = whole_number(arguments.operands[1], "TRIAL");
  for (const auto& [name, values] : arguments.options) {
    if (std::ranges::count(keys, name) == 0) continue;
    const bool counts = name == "from" || name == "last" || name == "repeats";
    params[name] = values.empty() ? Json(true)
                   : counts       ? Json(whole_number(values[0], "--" + name))
                                  : Json(values[0]);
  }
  return params;
}

Json chosen_values(const Arguments& arguments, const Campaign& campaign) {
  return object_of({arguments.operands.begin() + 1, arguments.operands.end()},
                   [&](const std::string& name, const std::string& text) {
                     return !campaign.in_words(name) && Json::accept(text) ? parse_json(text)
                                                                           : Json(text);
                   });
}

Exit operation_command(const Arguments& arguments) {
  return perform_and_show(arguments, params_of(arguments));
}

Exit tell_command(const Arguments& arguments) {
  Json params = params_of(arguments);
  if (arguments.has("unstable") && arguments.has("error"))
    throw InputError("give --unstable or --error, not both");
  if (arguments.has("unstable")) params["status"] = "unstable";
  if (arguments.has("error")) params["status"] = "error";
  if (const auto why = arguments.value("error")) params["message"] = *why;
  if (const auto cost = arguments.value("cost")) params["cost"] = reading_in(*cost, "--cost");
  if (arguments.has("metric")) params["metrics"] = readings_in(arguments.options.at("metric"));
  if (arguments.has("applied")) params["applied"] = readings_in(arguments.options.at("applied"));
  if (const auto signals = arguments.value("signals")) {
    params["signals"] = *signals == "-"             ? parse_json(standard_input())
                        : signals->starts_with('{') ? parse_json(*signals)
                                                    : Json(whole_path(*signals));
  }
  return perform_and_show(arguments, params);
}

Exit import_command(const Arguments& arguments) {
  Json params = params_of(arguments);
  params["file"] = whole_path(arguments.operands[1]);
  if (arguments.has("column")) {
    params["columns"] =
        object_of(arguments.options.at("column"),
                  [](const auto& /*name*/, const auto& heading) { return heading; });
  }
  return perform_and_show(arguments, params);
}

Exit query_command(const Arguments& arguments) {
  return perform_and_show(arguments, {{"sql", arguments.operands[1]}});
}

Exit backup_command(const Arguments& arguments) {
  return perform_and_show(arguments, {{"file", arguments.operands[1]}});
}

Exit predict_command(const Arguments& arguments) {
  const Json point = chosen_values(arguments, Location(arguments).campaign());
  return perform_and_show(arguments, {{"points", Json::array({point})}});
}

Exit signals_command(const Arguments& arguments) {
  if (arguments.has("json")) return operation_command(arguments);
  const auto store = open_store(Location(arguments).database, Access::read);
  show_csv(signals_of(Ledger(*store), params_of(arguments)["trial"]));
  return done;
}

/// It returns when the run has ended, so that it can say how the rig was left.
Exit abort_command(const Arguments& arguments) {
  const Location location(arguments);
  const Json result = abort_run(params_of(arguments), location);
  if (arguments.has("json")) show_result(arguments, "abort", result);
  if (!wait_for(15, [&] { return CampaignLock::holder(location.database) == 0; }))
    throw std::runtime_error(
        "the run has been told to stop the rig, but has not ended; go and look");
  if (!arguments.has("json"))
    show_result(arguments, "status", perform("status", Json::object(), location));
  return done;
}

}  // namespace gaintune
