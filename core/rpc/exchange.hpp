#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "core/rpc/method.hpp"

namespace gaintune {

std::string error_reply(const Json& id, ErrorCode code, const std::string& message);

/// The answering of one JSON-RPC message: a request, a notification, or a batch of them. It refers
/// to all of its arguments but the message.
class Exchange {
 public:
  /// A peer that is not trusted becomes so by giving `token` among a request's params.
  Exchange(const Methods& methods, const std::string& token, Peer& peer, std::string_view message);

  /// Works on the next request. True if that has no answer yet.
  bool advance();
  bool finished() const { return next_ == requests_.size(); }
  /// All that is left of it only reads.
  bool dispensable() const { return dispensable_ && next_ + 1 == requests_.size(); }
  /// Empty if the message calls for none.
  std::string take_reply();

 private:
  void begin(Json& request);
  void admit(Json& params);
  /// Nothing while the call is in progress.
  std::optional<std::string> answer(Json& request, const Json& id);

  const Methods& methods_;
  const std::string& token_;
  Peer& peer_;
  Json requests_ = Json::array();
  bool batch_ = false, dispensable_ = false;
  size_t next_ = 0;
  std::string replies_;
  PendingCall call_;
};

}  // namespace gaintune
