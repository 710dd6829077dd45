#include "core/rpc/server.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <utility>  // Asio 1.74 needs this, and does not include it

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <nlohmann/json.hpp>

#include "core/rpc/exchange.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

namespace asio = boost::asio;
using Local = asio::local::stream_protocol;
using ErrorCode = boost::system::error_code;

constexpr size_t longest_message = size_t{1} << 20U;
constexpr std::chrono::milliseconds job_poll(2);

/// One client. It has one message in hand at a time, so one that never reads holds only itself up.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(Local::socket socket, const std::map<std::string, Method>& methods)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), methods_(methods) {}

  void read() {
    asio::async_read_until(socket_, asio::dynamic_buffer(incoming_, longest_message), '\n',
                           [self = shared_from_this()](const ErrorCode& error, size_t length) {
                             self->take(error, length);
                           });
  }

 private:
  void take(const ErrorCode& error, size_t length) {
    if (error == asio::error::not_found) {
      write(error_reply(nullptr, invalid_request, "a message may have 1 MiB at most"), false);
    } else if (!error) {
      exchange_.emplace(methods_, std::string_view(incoming_).substr(0, length));
      incoming_.erase(0, length);
      proceed();
    }
  }

  /// One request of a batch at a time, with the loop free in between.
  void proceed() {
    const bool waiting = exchange_->advance();
    if (exchange_->finished()) return write(exchange_->reply(), true);
    timer_.expires_after(waiting ? job_poll : std::chrono::milliseconds(0));
    timer_.async_wait([self = shared_from_this()](const ErrorCode& /*error*/) { self->proceed(); });
  }

  void write(std::string reply, bool go_on) {
    outgoing_ = std::move(reply);
    if (!outgoing_.empty()) outgoing_ += '\n';
    asio::async_write(socket_, asio::buffer(outgoing_),
                      [self = shared_from_this(), go_on](const ErrorCode& error, size_t /*sent*/) {
                        if (!error && go_on) self->read();
                      });
  }

  Local::socket socket_;
  asio::steady_timer timer_;
  const std::map<std::string, Method>& methods_;
  std::string incoming_, outgoing_;
  std::optional<Exchange> exchange_;
};

}  // namespace

struct Server::State {
  std::filesystem::path path;
  std::map<std::string, Method> methods;
  Local::acceptor acceptor;
  asio::steady_timer pause;

  void accept() {
    acceptor.async_accept([this](const ErrorCode& error, Local::socket socket) {
      if (error == asio::error::operation_aborted) return;
      if (!error) std::make_shared<Session>(std::move(socket), methods)->read();
      // An error here is a lack of descriptors, and to retry at once would spin.
      pause.expires_after(std::chrono::milliseconds(error ? 100 : 0));
      pause.async_wait([this](const ErrorCode& cancelled) {
        if (!cancelled) accept();
      });
    });
  }
};

Server::Server(EventLoop& loop, const std::filesystem::path& path)
    : state_(new State{absolute(path),
                       {},
                       Local::acceptor(loop.context()),
                       asio::steady_timer(loop.context())}) {
  try {
    const Local::endpoint endpoint(path.string());
    ErrorCode error;
    Local::socket(loop.context()).connect(endpoint, error);
    if (error == asio::error::connection_refused && std::filesystem::is_socket(state_->path)) {
      std::filesystem::remove(state_->path);  // left by a run that was killed
    }
    state_->acceptor.open();
    fchmod(state_->acceptor.native_handle(), S_IRUSR | S_IWUSR);  // Linux gives the file this mode
    state_->acceptor.bind(endpoint);
    state_->acceptor.listen();
  } catch (const boost::system::system_error& error) {
    throw InputError(
        fmt::format("cannot listen on {}: {}", state_->path.string(), error.code().message()));
  }
}

const std::filesystem::path& Server::path() const { return state_->path; }

void Server::serve(std::map<std::string, Method> methods) {
  state_->methods = std::move(methods);
  state_->accept();
}

Server::~Server() { unlink(state_->path.c_str()); }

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
