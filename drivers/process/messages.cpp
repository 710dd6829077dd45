#include "messages.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <span>

#include "core/json/tree.hpp"

namespace gaintune {
namespace {

/// Sorted keys, since lookups in the ordered kind are linear.
using Reply = nlohmann::json;

template <class... Arguments>
[[noreturn]] void breach(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw std::runtime_error("the rig's program " +
                           fmt::format(format, std::forward<Arguments>(arguments)...));
}

Json object_of(const gt_named* values, size_t count) {
  Json object = Json::object();
  for (const gt_named& named : std::span(values, count)) {
    object[named.name] = named.label != nullptr ? Json(named.label)
                         : named.integer != 0   ? Json(static_cast<int64_t>(named.value))
                                                : Json(named.value);
  }
  return object;
}

/// Python's json module writes NaN, Infinity and -Infinity, which are not JSON.
std::string with_nulls(std::string_view line) {
  std::string json;
  json.reserve(line.size());
  bool quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '"') quoted = !quoted;
    if (quoted && c == '\\') {
      json += line.substr(i++, 2);
    } else if (!quoted && (c == 'N' || c == 'I') &&
               (line.substr(i, 3) == "NaN" || line.substr(i, 8) == "Infinity")) {
      if (json.ends_with('-')) json.pop_back();
      json += "null";
      i += c == 'N' ? 2 : 7;
    } else {
      json += c;
    }
  }
  return json;
}

Reply parse_reply(std::string_view line, const gt_sink& sink) {
  size_t events = 0;
  const auto watch = [&](int depth, Reply::parse_event_t /*event*/, Reply& /*value*/) {
    if (depth > 32) breach("sent JSON nested over 32 deep");
    if (++events % 4096 == 0) sink.alive(sink.host);
    return true;
  };
  Reply reply = Reply::parse(with_nulls(line), watch, false);
  if (!reply.is_object()) {
    breach("printed a line that is no JSON object (print messages to standard error): {}",
           line.substr(0, 120));
  }
  return reply;
}

double number_of(const Reply& value, std::string_view name) {
  if (value.is_null()) return std::nan("");
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  if (!value.is_number())
    breach("sent \"{}\" as {}, not as a number", name.substr(0, 80), value.type_name());
  return value.get<double>();
}

bool pass_signals(const Reply& block, const Names& names, const gt_sink& sink, size_t& total) {
  if (names.empty() || block.empty()) return true;
  std::optional<size_t> count;
  const auto append = [&](const std::string& name, std::vector<double>& values) {
    if (!block.contains(name) || !block[name].is_array())
      breach("sent signals with no list \"{}\"", name);
    if (block[name].size() != count.value_or(block[name].size())) {
      breach("sent {} samples of \"{}\" with {} of \"{}\"", block[name].size(), name, *count,
             names[0]);
    }
    count = block[name].size();
    for (const Reply& value : block[name]) values.push_back(number_of(value, name));
    sink.alive(sink.host);
  };
  std::vector<double> values;
  std::vector<double> t;
  for (const auto& name : names) append(name, values);
  if (block.contains("t")) append("t", t);
  total += *count;
  return sink.samples(sink.host, t.empty() ? nullptr : t.data(), values.data(), *count) == 0;
}

void pass_numbers(const Reply& reply, const char* key, void* host,
                  void (*pass)(void*, const char*, double)) {
  if (!reply.contains(key) || reply[key].is_null()) return;
  if (!reply[key].is_object())
    breach("sent \"{}\" as {}, not as an object", key, reply[key].type_name());
  for (const auto& item : reply[key].items()) {
    // A choice among words comes back as it went.
    if (item.value().is_string() && std::string_view(key) == "applied") continue;
    pass(host, item.key().c_str(), number_of(item.value(), item.key()));
  }
}

void pass_result(const Reply& reply, const gt_sink& sink) {
  const Reply& status = reply["status"];
  if (status != "completed" && status != "unstable" && status != "error") {
    breach(R"(sent the status {:.80}, not "completed", "unstable" or "error")", status.dump());
  }
  if (reply.contains("cost")) sink.cost(sink.host, number_of(reply["cost"], "cost"));
  pass_numbers(reply, "metrics", sink.host, sink.metric);
  pass_numbers(reply, "applied", sink.host, sink.applied);
  if (status == "completed") return sink.end(sink.host, GT_COMPLETED, "");
  const Reply message = reply.value("message", Reply("the rig said so"));
  sink.end(sink.host, status == "error" ? GT_ERROR : GT_UNSTABLE,
           (message.is_string() ? message.get<std::string>() : message.dump()).c_str());
}

}  // namespace

std::string request_line(const gt_episode& episode) {
  return dump_json({{"trial", episode.trial},
                    {"attempt", episode.attempt},
                    {"seed", episode.seed},
                    {"parameters", object_of(episode.parameters, episode.parameter_count)},
                    {"gains", object_of(episode.gains, episode.gain_count)},
                    {"episode", json_of(Value(*episode.episode))}}) +
         '\n';
}

void ReplyReader::read(std::string_view line) {
  if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
  const Reply reply = parse_reply(line, sink_);
  ended_ = reply.contains("status");
  if (reply.contains("signals") && !refused_) {
    refused_ = !pass_signals(reply["signals"], signals_, sink_, samples_);
  }
  if (ended_) pass_result(reply, sink_);
}

}  // namespace gaintune
