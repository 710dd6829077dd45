#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "core/events/job.hpp"
#include "core/rpc/server.hpp"

namespace gaintune {

inline constexpr int invalid_request = -32600;

std::string error_reply(const Json& id, int code, const std::string& message);

/// The answering of one JSON-RPC message: a request, a notification, or a batch of them.
class Exchange {
 public:
  Exchange(const std::map<std::string, Method>& methods, std::string_view message);

  /// Works on the next request. True if that is waiting for a slow method.
  bool advance();
  bool finished() const { return next_ == requests_.size(); }
  /// Empty if the message calls for none.
  std::string reply() const;

 private:
  /// Nothing while a job is at work.
  std::optional<std::string> answer(const Json& request);

  const std::map<std::string, Method>& methods_;
  Json requests_ = Json::array();
  bool batch_ = false;
  size_t next_ = 0;
  std::string replies_;
  std::optional<Job> job_;
};

}  // namespace gaintune
