// What a JSON-RPC server offers, apart from how it is reached.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "core/json/json.hpp"

namespace gaintune {

/// The specification's, and then ours.
enum class ErrorCode {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,  ///< For an InputError.
  failed = -32000,          ///< For any other exception.
  unauthorised = -32001,
  paused = -32002,
  ending = -32003  ///< The run is, and has not done what was asked.
};

struct RpcError : std::runtime_error {
  RpcError(ErrorCode error, const std::string& message) : runtime_error(message), code(error) {}
  ErrorCode code;
};

/// The other end of a connection.
struct Peer {
  bool local = true;  ///< On the Unix socket, and so the owner.
  bool trusted = true;
  std::set<std::string> topics = {};
};

/// A call in progress. It is asked at once, and then every few milliseconds, until it gives its
/// result as JSON or throws. It must never take long.
using PendingCall = std::function<std::optional<std::string>()>;

struct Method {
  std::function<PendingCall(Json params, Peer& peer)> begin;
  bool only_reads = false;  ///< So it may be given up when its caller has gone.
};

using Methods = std::map<std::string, Method>;

}  // namespace gaintune
