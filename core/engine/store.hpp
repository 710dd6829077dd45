// What the engine needs of a database. Each change is one transaction, and is on the disk when
// the call returns.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "core/campaign/document.hpp"
#include "core/json/json.hpp"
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

/// An attempt's result under an edited cost, metrics or constraints.
struct Rescored {
  int64_t attempt;
  Outcome outcome;
};

struct RunStart {
  Document document;
  std::vector<std::string> parameters, metrics;  ///< For the columns of the trials view.
  std::vector<PluginUse> plugins;
  std::string socket;  ///< Empty for a command that only writes, whose run is over at once.
  std::string tcp = {};
  std::vector<Rescored> rescored = {};
  /// Excluded trials that could not be scored anew, and so stay excluded.
  std::vector<int64_t> outdated = {};
};

struct RunRecord {
  int64_t revision;
  std::string socket, tcp;
  std::string ending;  ///< Empty while it runs, and if it was killed.
  std::string message;
  std::string started;
};

/// What is known of the rig, or has been ordered, and outlasts a run. Each is there or not, and has
/// a text.
namespace fact {
inline const std::string rig = "rig";              ///< How it was last left.
inline const std::string unstopped = "unstopped";  ///< It may be running.
inline const std::string waiting = "waiting";      ///< Why a person must give the go-ahead.
inline const std::string paused = "paused";
inline const std::string stopping = "stopping";  ///< Until the next run begins.
}  // namespace fact

/// The signals to store with a trial.
using SignalsFor = std::function<Recording(const Trial&)>;

class Store {
 public:
  virtual ~Store() = default;

  virtual const std::filesystem::path& file() const = 0;
  virtual std::optional<RunRecord> last_run() = 0;
  virtual Document revision(int64_t number) = 0;
  virtual History trials(int64_t first, int64_t last) = 0;
  History history() { return trials(1, INT64_MAX); }
  /// No names and no parts if none were stored. Each part is read when it is asked for, so the
  /// recording refers to this store, and is of no use in a fork.
  virtual Recording signals(int64_t attempt) = 0;
  virtual std::optional<std::string> fact(const std::string& name) = 0;
  /// One statement that only reads. Gives its "columns" and "rows". Throws InputError.
  virtual Json query(const std::string& sql) = 0;
  /// A whole copy, as of one instant, in a new file. Throws InputError if there is one.
  virtual void back_up(const std::filesystem::path& copy) = 0;
  /// For reading. Null if the file is no SQLite database; throws InputError unless it is that of
  /// another campaign.
  virtual std::unique_ptr<Store> open_other(const std::filesystem::path& file) const = 0;

  /// Records a new revision of the campaign, if it has changed.
  virtual void begin_run(const RunStart& start) = 0;
  virtual void set_fact(const std::string& name, const std::optional<std::string>& text) = 0;
  virtual void begin_attempt(const Proposal& proposal) = 0;
  /// Begins an attempt at each, as pending.
  virtual void hand_out(const std::vector<Proposal>& proposals, const std::string& worker) = 0;
  /// Adds finished trials, all or none.
  virtual void import(const History& trials, const SignalsFor& signals_for) = 0;
  virtual void finish_attempt(int64_t attempt, const Outcome& outcome,
                              const Recording& recording) = 0;
  virtual void end_run(const std::string& ending, const std::string& message) = 0;
  /// With no reason, takes the exclusion back, or throws InputError if the trial is outdated.
  virtual void exclude(int64_t trial, const std::optional<std::string>& reason) = 0;
  /// Brings the main file up to date, if that is due. Quick when it is not.
  virtual void settle() = 0;
};

}  // namespace gaintune
