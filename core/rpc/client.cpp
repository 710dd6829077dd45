#include "core/rpc/client.hpp"

#include <utility>  // Asio 1.74 needs this, and does not include it

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <nlohmann/json.hpp>

#include "core/rpc/method.hpp"
#include "gaintune/value.hpp"

namespace gaintune {

std::optional<Channel> request_remote(const std::filesystem::path& socket, int process,
                                      const std::string& method, const Json& params) {
  boost::asio::io_context context;
  boost::asio::local::stream_protocol::socket connection(context);
  boost::system::error_code refused;
  connection.connect(socket.string(), refused);
  // A copy of a live database names the socket of the original.
  ucred listener{};
  socklen_t size = sizeof listener;
  getsockopt(connection.native_handle(), SOL_SOCKET, SO_PEERCRED, &listener, &size);
  if (refused || (process >= 0 && listener.pid != process)) return std::nullopt;

  Channel channel{Descriptor(connection.release())};
  channel.send(dump_json({{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", params}}) +
               '\n');
  return channel;
}

std::optional<Json> call_remote(const std::filesystem::path& socket, int process,
                                const std::string& method, const Json& params, double patience) {
  auto channel = request_remote(socket, process, method, params);
  if (!channel) return std::nullopt;
  const double deadline = now() + patience;
  std::optional<std::string_view> line;
  while (!(line = channel->take_line())) {
    if (channel->ended()) return std::nullopt;
    if (now() > deadline) throw std::runtime_error("the running campaign does not answer");
    channel->exchange(0.1);
  }
  const Json reply = parse_json(*line);
  if (!reply.contains("error")) return reply.at("result");
  if (reply["error"].at("code") == ErrorCode::ending) return std::nullopt;
  const std::string message = reply["error"].at("message");
  if (reply["error"].at("code") == ErrorCode::invalid_params) throw InputError(message);
  throw std::runtime_error(message);
}

}  // namespace gaintune
