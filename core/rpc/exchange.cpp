#include "core/rpc/exchange.hpp"

#include <fmt/core.h>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr int parse_error = -32700;
constexpr int method_not_found = -32601;
constexpr int method_failed = -32000;
constexpr size_t longest_batch = 1000;
constexpr double slowest_method = 600;

bool well_formed(const Json& request) {
  if (!request.is_object()) return false;
  const Json id = request.value("id", Json());
  return request.value("jsonrpc", Json()) == "2.0" && request.value("method", Json()).is_string() &&
         request.value("params", Json::object()).is_structured() &&
         (id.is_null() || id.is_string() || id.is_number());
}

}  // namespace

std::string error_reply(const Json& id, int code, const std::string& message) {
  return dump_json(
      {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", code}, {"message", message}}}});
}

Exchange::Exchange(const std::map<std::string, Method>& methods, std::string_view message)
    : methods_(methods) {
  try {
    Json parsed = parse_json(message);
    batch_ = parsed.is_array() && !parsed.empty() && parsed.size() <= longest_batch;
    requests_ = batch_ ? std::move(parsed) : Json::array({std::move(parsed)});
  } catch (const InputError& error) {
    replies_ = error_reply(nullptr, parse_error, error.what());
  }
}

std::optional<std::string> Exchange::answer(const Json& request) {
  const Json id = request.value("id", Json());
  const std::string name = request["method"];
  const auto method = methods_.find(name);
  if (method == methods_.end()) return error_reply(id, method_not_found, "no method named " + name);
  const auto call = [&] {
    return dump_json(method->second.call(request.value("params", Json::object())));
  };
  try {
    if (method->second.slow && !job_) job_.emplace(name, call, slowest_method);
    if (job_ && !job_->done()) return std::nullopt;
    return fmt::format(R"({{"jsonrpc":"2.0","id":{},"result":{}}})", dump_json(id),
                       job_ ? job_->result() : call());
  } catch (const InputError& error) {
    return error_reply(id, invalid_params, error.what());
  } catch (const std::exception& error) {
    return error_reply(id, method_failed, error.what());
  }
}

bool Exchange::advance() {
  if (finished()) return false;
  const Json& request = requests_[next_];
  const bool valid = well_formed(request);
  const auto reply =
      valid ? answer(request)
            : error_reply(nullptr, invalid_request,
                          fmt::format("expected a JSON-RPC 2.0 request, or up to {} in a list",
                                      longest_batch));
  if (!reply) return true;
  if (!valid || request.contains("id")) replies_ += (replies_.empty() ? "" : ",") + *reply;
  job_.reset();
  ++next_;
  return false;
}

std::string Exchange::reply() const {
  return batch_ && !replies_.empty() ? "[" + replies_ + "]" : replies_;
}

}  // namespace gaintune
