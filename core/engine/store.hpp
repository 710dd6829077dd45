// What the engine needs of a database. Each change is one transaction, and is on the disk when
// the call returns.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "core/campaign/document.hpp"
#include "core/trial/trial.hpp"

namespace gaintune {

struct StoreError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Another program has the database locked. Nothing was changed, and the call may be repeated.
struct StoreBusy : StoreError {
  using StoreError::StoreError;
};

struct PluginUse {
  std::string kind, name, version, file;

  void serialize(auto& archive) { archive(kind, name, version, file); }
};

struct RunStart {
  Document document;
  std::vector<std::string> parameters, metrics;  ///< For the columns of the trials view.
  std::vector<PluginUse> plugins;
  std::string socket;
};

struct RunRecord {
  int64_t revision;
  std::string socket;
  std::string ending;  ///< Empty while it runs, and if it was killed.
  std::string message;
  std::string started;
};

/// What is known of the rig and outlasts a run. Each is there or not, and has a text.
namespace fact {
inline const std::string rig = "rig";              ///< How it was last left.
inline const std::string unstopped = "unstopped";  ///< It may be running.
inline const std::string waiting = "waiting";      ///< Why a person must give the go-ahead.
}  // namespace fact

class Store {
 public:
  virtual ~Store() = default;

  virtual std::optional<RunRecord> last_run() = 0;
  virtual Document revision(int64_t number) = 0;
  virtual History history() = 0;
  virtual Trial trial(int64_t number) = 0;
  /// No names and no parts if none were stored. Each part is read when it is asked for, so the
  /// recording refers to this store, and is of no use in a fork.
  virtual Recording signals(int64_t attempt) = 0;
  virtual std::optional<std::string> fact(const std::string& name) = 0;

  /// Records a new revision of the campaign, if it has changed.
  virtual void begin_run(const RunStart& start) = 0;
  virtual void set_fact(const std::string& name, const std::optional<std::string>& text) = 0;
  virtual void begin_attempt(const Proposal& proposal) = 0;
  virtual void finish_attempt(int64_t attempt, const Outcome& outcome,
                              const Recording& recording) = 0;
  virtual void end_run(const std::string& ending, const std::string& message) = 0;
  /// With no reason, takes the exclusion back.
  virtual void exclude(int64_t trial, const std::optional<std::string>& reason) = 0;
};

}  // namespace gaintune
