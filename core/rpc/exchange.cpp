#include "core/rpc/exchange.hpp"

#include <fmt/core.h>

#include "core/rpc/token.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr size_t longest_batch = 1000;
constexpr size_t longest_batch_reply = size_t{16} << 20U;

const Json& member(const Json& request, const char* key) {
  static const Json absent;
  return request.contains(key) ? request[key] : absent;
}

bool is_id(const Json& id) { return id.is_null() || id.is_string() || id.is_number(); }

std::optional<std::string> fault_in(const Json& request) {
  if (!request.is_object())
    return fmt::format("expected a request, or from 1 to {} of them in a list", longest_batch);
  if (member(request, "jsonrpc") != "2.0") return R"(a request must have "jsonrpc": "2.0")";
  if (!member(request, "method").is_string()) return R"("method" must be text)";
  if (request.contains("params") && !request["params"].is_structured())
    return R"("params" must be an object or a list)";
  if (!is_id(member(request, "id"))) return R"("id" must be text, a number or null)";
  return std::nullopt;
}

}  // namespace

std::string error_reply(const Json& id, ErrorCode code, const std::string& message) {
  return dump_json(
      {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", code}, {"message", message}}}});
}

Exchange::Exchange(const Methods& methods, const std::string& token, Peer& peer,
                   std::string_view message)
    : methods_(methods), token_(token), peer_(peer) {
  try {
    Json parsed = parse_json(message, Comments::refused);
    batch_ = parsed.is_array() && !parsed.empty() && parsed.size() <= longest_batch;
    if (batch_) {
      requests_ = std::move(parsed);
    } else {
      requests_.push_back(std::move(parsed));
    }
  } catch (const InputError& error) {
    replies_ = error_reply(nullptr, ErrorCode::parse_error, error.what());
  }
}

void Exchange::admit(Json& params) {
  if (const Json& given = member(params, "token"); given.is_string()) {
    peer_.trusted = peer_.trusted || token_matches(token_, given.get<std::string>());
    params.erase("token");
  }
  if (!peer_.trusted) {
    throw RpcError(ErrorCode::unauthorised,
                   R"(the first request must have the campaign's "token" among its params)");
  }
}

void Exchange::begin(Json& request) {
  Json params = request.contains("params") ? std::move(request["params"]) : Json::object();
  admit(params);
  const std::string name = request["method"];
  const auto method = methods_.find(name);
  if (method == methods_.end()) {
    Names known;
    for (const auto& entry : methods_) known.push_back(entry.first);
    throw RpcError(ErrorCode::method_not_found,
                   fmt::format("no method named \"{:.64}\"{}", name, suggestion(name, known)));
  }
  dispensable_ = method->second.only_reads;
  if (dispensable_ && replies_.size() > longest_batch_reply)
    throw std::runtime_error("the replies to this batch have passed 16 MiB");
  call_ = method->second.begin(std::move(params), peer_);
}

std::optional<std::string> Exchange::answer(Json& request, const Json& id) {
  try {
    if (!call_) begin(request);
    const auto result = call_();
    if (!result) return std::nullopt;
    return fmt::format(R"({{"jsonrpc":"2.0","id":{},"result":{}}})", dump_json(id), *result);
  } catch (const RpcError& error) {
    return error_reply(id, error.code, error.what());
  } catch (const InputError& error) {
    return error_reply(id, ErrorCode::invalid_params, error.what());
  } catch (const std::exception& error) {
    return error_reply(id, ErrorCode::failed, error.what());
  }
}

bool Exchange::advance() {
  if (finished()) return false;
  Json& request = requests_[next_];
  const Json id = is_id(member(request, "id")) ? member(request, "id") : Json();
  const auto fault = call_ ? std::nullopt : fault_in(request);
  auto reply = fault ? error_reply(id, ErrorCode::invalid_request, *fault) : answer(request, id);
  if (!reply) return true;
  if (fault || request.contains("id")) {
    if (replies_.empty()) {
      replies_ = std::move(*reply);
    } else {
      replies_.append(",").append(*reply);
    }
  }
  call_ = nullptr;
  // One guess at the token for each connection.
  next_ = peer_.trusted ? next_ + 1 : requests_.size();
  return false;
}

std::string Exchange::take_reply() {
  return batch_ && !replies_.empty() ? "[" + replies_ + "]" : std::move(replies_);
}

}  // namespace gaintune
