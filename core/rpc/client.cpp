#include "core/rpc/client.hpp"

#include <utility>  // Asio 1.74 needs this, and does not include it

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <nlohmann/json.hpp>

#include "core/posix/channel.hpp"
#include "core/rpc/server.hpp"
#include "gaintune/value.hpp"

namespace gaintune {

std::optional<Json> call_remote(const std::filesystem::path& socket, const std::string& method,
                                const Json& params) {
  boost::asio::io_context context;
  boost::asio::local::stream_protocol::socket connection(context);
  boost::system::error_code refused;
  connection.connect(socket.string(), refused);
  if (refused) return std::nullopt;

  Channel channel{Descriptor(connection.release())};
  channel.send(dump_json({{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", params}}) +
               '\n');
  const double deadline = now() + 30;
  std::optional<std::string_view> line;
  while (!(line = channel.take_line())) {
    if (channel.ended()) return std::nullopt;
    if (now() > deadline) throw std::runtime_error("the running campaign does not answer");
    channel.exchange(1);
  }
  const Json reply = parse_json(*line);
  if (!reply.contains("error")) return reply.at("result");
  const std::string message = reply["error"].at("message");
  if (reply["error"].at("code") == invalid_params) throw InputError(message);
  throw std::runtime_error(message);
}

}  // namespace gaintune
