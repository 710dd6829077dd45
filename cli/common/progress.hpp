#pragma once

#include <filesystem>

#include "core/engine/ledger.hpp"
#include "core/engine/observer.hpp"
#include "core/engine/setup.hpp"

namespace gaintune {

/// A line for each attempt, on standard error. On a terminal, a last line that is redrawn shows the
/// trial at work. It refers to its arguments.
class Progress : public Observer {
 public:
  Progress(const Setup& setup, const Ledger& ledger, std::filesystem::path file);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override { clear(); }

  void began(const Trial& trial) override;
  void ended(const Trial& trial) override;
  void imported(int64_t first, int64_t last) override;
  void note(const std::string& text) override;
  void waits(const std::string& reason) override;
  bool goes_ahead() override;

 private:
  std::string heading(const Trial& trial) const;
  std::string time_left() const;
  void say_if_heard(const std::string& text);
  void clear();

  const Campaign& campaign_;
  const Ledger& ledger_;
  std::filesystem::path file_;
  bool has_rig_;  ///< Which needs stopping.
  bool terminal_;
  bool drawn_ = false, heard_ = true;
};

/// Such as "kp=2 kd=4".
std::string values_text(const Values& values, bool padded = true);

}  // namespace gaintune
