#pragma once

#include "core/engine/ledger.hpp"
#include "core/engine/observer.hpp"
#include "core/engine/setup.hpp"
#include "core/rpc/server.hpp"

namespace gaintune {

/// Passes what happens to the subscribers, and on to `next`. It refers to its arguments.
class Broadcast : public Observer {
 public:
  Broadcast(Server& server, const Setup& setup, const Ledger& ledger, Observer& next)
      : server_(server), setup_(setup), ledger_(ledger), next_(next) {}

  /// The method `subscribe`.
  Json subscribe(const Json& params, Peer& peer);
  /// Says how the run has ended.
  void end();

  void began(const Trial& trial) override;
  void sampled(const Trial& trial, int64_t first, const Chunk& chunk) override;
  void ended(const Trial& trial) override;
  void amended(const Trial& trial) override;
  void imported(int64_t first, int64_t last) override;
  void note(const std::string& text) override { next_.note(text); }
  void waits(const std::string& reason) override { next_.waits(reason); }
  bool goes_ahead() override { return next_.goes_ahead(); }
  void look_round() override;

 private:
  void publish(const Trial& trial);
  Json standing() const;

  Server& server_;
  const Setup& setup_;
  const Ledger& ledger_;
  Observer& next_;
  std::string state_;  ///< As last published. Empty until someone subscribes.
  bool running_ = true;
};

}  // namespace gaintune
