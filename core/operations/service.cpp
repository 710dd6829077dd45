#include "core/operations/service.hpp"

#include <nlohmann/json.hpp>

namespace gaintune {
namespace {

constexpr int most_jobs = 4;
constexpr double slowest_job = 600;
constexpr double slowest_query = 60;

/// An `abort` may have to wait while one is parsed. An external rig tells whole episodes.
size_t longest_message_for(const RigShape& rig) {
  return rig.external ? size_t{64} << 20U : rig.physical ? size_t{128} << 10U : size_t{1} << 20U;
}

}  // namespace

/// One call of one operation.
class Service::Call : public std::enable_shared_from_this<Call> {
 public:
  Call(Service& service, const Operation& operation, Json params, const Peer& peer)
      : service_(service),
        operation_(operation),
        subject_(service.subject_),
        params_(std::move(params)) {
    subject_.local = peer.local;
  }

  std::optional<std::string> advance() {
    using enum Operation::Effect;
    switch (operation_.effect) {
      case reads:
      case steers: return perform();
      case models:
        if (!job_ && !subject_.ledger.stock_traces(subject_.campaign)) return std::nullopt;
        [[fallthrough]];
      case computes: return apart([this] { return dump_json(operation_(subject_, params_)); });
      case scans: return apart({});
      case writes: return write();
      case records: return engine_open() && prepared() ? write() : std::nullopt;
      case imports: break;
    }
    if (failure_) std::rethrow_exception(failure_);
    if (!result_ && engine_open() && prepared() && !std::exchange(deferred_, true)) defer();
    return result_;
  }

 private:
  std::optional<std::string> perform() {
    const Json result = operation_(subject_, params_);
    if (!operation_.only_reads()) subject_.observer.look_round();
    return result.is_null() ? std::nullopt : std::optional(dump_json(result));
  }

  std::optional<std::string> write() {
    if (now() < service_.locked_until_) return std::nullopt;
    try {
      return perform();
    } catch (const StoreBusy&) {
      service_.locked_until_ = now() + 0.02;
      return std::nullopt;
    }
  }

  /// In a fork or, with no `work`, in a reader.
  std::optional<std::string> apart(const Job::Work& work) {
    if (!job_) {
      if (service_.job_places_.use_count() > most_jobs) return std::nullopt;
      place_ = service_.job_places_;
      if (work) {
        job_.emplace(operation_.name, work, slowest_job);
      } else {
        const Json request = {{"database", subject_.ledger.store().file().string()},
                              {"method", operation_.name},
                              {"params", params_},
                              {"local", subject_.local}};
        job_.emplace(operation_.name, reader_command, dump_json(request),
                     operation_.name == std::string("query") ? slowest_query : slowest_job);
      }
    }
    if (!job_->done()) return std::nullopt;
    place_.reset();
    return job_->result();
  }

  bool engine_open() const {
    if (subject_.engine->ending() && !under_way_)
      throw RpcError(ErrorCode::ending, "the run is ending, and has not done this");
    return subject_.engine->open();
  }

  bool prepared() {
    if (operation_.prepare != nullptr && !prepared_) {
      prepared_ = apart([this] { return operation_.preparation(subject_, params_); });
      if (!prepared_) return false;
      job_.reset();
      subject_.prepared = *prepared_;
    }
    return true;
  }

  void defer() {
    subject_.engine->defer([self = shared_from_this()](const std::function<void()>& meanwhile) {
      self->subject_.meanwhile = meanwhile;
      self->under_way_ = true;
      try {
        self->result_ = self->perform();
      } catch (const StoreBusy&) {
        self->under_way_ = false;
        throw;
      } catch (const InputError&) {
        self->failure_ = std::current_exception();
      } catch (const StoreError&) {
        self->failure_ = std::current_exception();
      }
    });
  }

  Service& service_;
  const Operation& operation_;
  Subject subject_;
  Json params_;
  std::shared_ptr<int> place_;
  std::optional<Job> job_;
  std::optional<std::string> prepared_, result_;
  std::exception_ptr failure_;
  bool deferred_ = false, under_way_ = false;
};

Service::Service(Server& server, EventLoop& loop, Broadcast& broadcast, Subject subject,
                 const std::string& token)
    : server_(server), loop_(loop), subject_(std::move(subject)), broadcast_(broadcast) {
  Methods methods;
  for (const Operation& operation : operations()) {
    const auto begin = [this, &operation](Json params, Peer& peer) -> PendingCall {
      return [call = std::make_shared<Call>(*this, operation, std::move(params), peer)] {
        return call->advance();
      };
    };
    methods[operation.name] = {begin, operation.only_reads()};
  }
  methods["subscribe"] = {[this](const Json& params, Peer& peer) -> PendingCall {
    return [result = dump_json(broadcast_.subscribe(params, peer))] { return result; };
  }};
  server.serve(std::move(methods), longest_message_for(subject_.setup->shape()), token);
}

void Service::finish(const Ending& ending) {
  broadcast_.end();
  const int interruptions = loop_.interruptions();
  const double deadline = now() + (ending.kind == Ending::Kind::finished ? 5 : 0.5);
  while (server_.busy() && now() < deadline && loop_.interruptions() == interruptions)
    loop_.wait(0.01);
  server_.close();
}

}  // namespace gaintune
