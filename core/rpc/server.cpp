#include "core/rpc/server.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <utility>  // Asio 1.74 needs this, and does not include it

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <charconv>

#include "core/posix/descriptor.hpp"
#include "core/rpc/connection.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

namespace asio = boost::asio;
using Local = asio::local::stream_protocol;
using Tcp = asio::ip::tcp;

constexpr ptrdiff_t most_strangers = 32;

/// The engine must have descriptors left for its own work.
ptrdiff_t most_clients() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<ptrdiff_t>(std::min<rlim_t>(500, limit.rlim_cur / 2));
}

Tcp::endpoint endpoint_of(const std::string& address) {
  const size_t colon = address.rfind(':');
  std::string host = colon == std::string::npos ? "localhost" : address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  boost::system::error_code no_host;
  const auto ip = asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host, no_host);
  uint16_t port = 0;
  const char* end = address.data() + address.size();
  const auto read = std::from_chars(address.data() + (colon + 1), end, port);
  if (no_host || read.ec != std::errc() || read.ptr != end) {
    throw InputError(fmt::format(
        "\"{}\" is neither a port nor an IP address and a port, such as 127.0.0.1:7001", address));
  }
  return {ip, port};
}

}  // namespace

struct Server::State {
  template <class Protocol>
  struct Door {
    explicit Door(asio::io_context& context) : acceptor(context), pause(context) {}

    typename Protocol::acceptor acceptor;
    asio::steady_timer pause;
  };

  State(std::filesystem::path socket, asio::io_context& context)
      : path(std::move(socket)), local(context), remote(context) {}

  template <class Protocol>
  void accept(Door<Protocol>& door) {
    door.acceptor.async_accept([this, &door](auto error, typename Protocol::socket socket) {
      if (error == asio::error::operation_aborted || !door.acceptor.is_open()) return;
      constexpr bool owner = std::is_same_v<Protocol, Local>;
      if (!error) {
        if constexpr (!owner) {
          socket.set_option(Tcp::no_delay(true), error);
          socket.set_option(Tcp::socket::keep_alive(true), error);
        }
        admit(std::make_shared<Connection>(std::move(socket), hall, Peer{owner, owner}));
        return accept(door);
      }
      // A lack of descriptors. To retry at once would spin.
      door.pause.expires_after(std::chrono::milliseconds(100));
      door.pause.async_wait([this, &door](auto cancelled) {
        if (!cancelled) accept(door);
      });
    });
  }

  /// Clients on TCP have half of the room, so that they cannot shut the owner out.
  void admit(const std::shared_ptr<Connection>& client) {
    std::erase_if(connections, [](const auto& weak) { return weak.expired(); });
    const auto others = clients();
    const auto stranger = [](const auto& other) { return !other->peer().trusted; };
    if (std::ranges::count_if(others, stranger) >= most_strangers)
      (*std::ranges::find_if(others, stranger))->close();
    const ptrdiff_t room = most_clients() / (client->peer().local ? 1 : 2);
    if (std::ssize(others) >= room) {
      return client->part(error_reply(nullptr, ErrorCode::failed,
                                      fmt::format("{} clients are connected already", room)));
    }
    connections.push_back(client);
    client->start();
  }

  std::vector<std::shared_ptr<Connection>> clients() const {
    std::vector<std::shared_ptr<Connection>> open;
    for (const auto& weak : connections) {
      if (auto client = weak.lock(); client && client->open()) open.push_back(std::move(client));
    }
    return open;
  }

  std::filesystem::path path;
  std::string tcp;
  Door<Local> local;
  Door<Tcp> remote;
  std::shared_ptr<Hall> hall = std::make_shared<Hall>();
  std::vector<std::weak_ptr<Connection>> connections;
};

Server::Server(EventLoop& loop, const std::filesystem::path& path)
    : state_(std::make_unique<State>(absolute(path), loop.context())) {
  try {
    const Local::endpoint endpoint(path.string());
    boost::system::error_code error;
    Local::socket(loop.context()).connect(endpoint, error);
    if (error == asio::error::connection_refused && std::filesystem::is_socket(state_->path)) {
      std::filesystem::remove(state_->path);  // left by a run that was killed
    }
    Local::acceptor& acceptor = state_->local.acceptor;
    acceptor.open();
    fchmod(acceptor.native_handle(), S_IRUSR | S_IWUSR);  // Linux gives the file this mode
    acceptor.bind(endpoint);
    acceptor.listen();
  } catch (const boost::system::system_error& error) {
    throw InputError(
        fmt::format("cannot listen on {}: {}", state_->path.string(), error.code().message()));
  }
}

Server::~Server() { unlink(state_->path.c_str()); }

void Server::listen_on_tcp(const std::string& address) {
  Tcp::acceptor& acceptor = state_->remote.acceptor;
  try {
    acceptor = Tcp::acceptor(acceptor.get_executor(), endpoint_of(address));
    state_->tcp = (std::ostringstream() << acceptor.local_endpoint()).str();
  } catch (const boost::system::system_error& error) {
    throw InputError(fmt::format("cannot listen on {}: {}", address, error.code().message()));
  }
}

const std::filesystem::path& Server::path() const { return state_->path; }
const std::string& Server::tcp() const { return state_->tcp; }

void Server::serve(Methods methods, size_t longest_message, const std::string& token) {
  *state_->hall = {std::move(methods), token, longest_message};
  state_->accept(state_->local);
  if (state_->remote.acceptor.is_open()) state_->accept(state_->remote);
}

void Server::publish(const std::string& topic, const std::string& method,
                     const std::function<Json()>& params, Delivery delivery) {
  std::string line;
  for (const auto& client : state_->clients()) {
    if (!client->peer().topics.contains(topic)) continue;
    if (delivery == Delivery::when_idle && client->unsent() > size_t{1} << 20U) continue;
    if (line.empty()) {
      line = fmt::format(R"({{"jsonrpc":"2.0","method":"{}","params":{}}})", method,
                         dump_json(params()));
    }
    client->notify(line);
  }
}

bool Server::busy() const {
  return std::ranges::any_of(state_->clients(), [](const auto& client) {
    return client->engaged() || client->unsent() > 0;
  });
}

void Server::close() {
  boost::system::error_code ignored;
  state_->local.acceptor.close(ignored);
  state_->remote.acceptor.close(ignored);
  for (const auto& weak : state_->connections) {
    if (const auto client = weak.lock()) client->part("");
  }
}

std::filesystem::path default_socket(const std::filesystem::path& database) {
  // Not $XDG_RUNTIME_DIR, which goes when its user logs out, as they do with a run left going.
  const std::filesystem::path folder = fmt::format("/tmp/gaintune-{}", geteuid());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw InputError(fmt::format(
        "{} is not a folder of yours alone; remove it, or give --socket PATH", folder.string()));
  }
  return folder / fmt::format("{:016x}.sock", hash_value(real_path(database)));
}

}  // namespace gaintune
