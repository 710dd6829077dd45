#pragma once

#include <filesystem>

#include "core/campaign/campaign.hpp"
#include "core/engine/observer.hpp"

namespace gaintune {

/// A line for each attempt, on standard error. On a terminal, a last line that is redrawn shows the
/// trial at work. It refers to its arguments.
class Progress : public Observer {
 public:
  Progress(const Campaign& campaign, const History& history, std::filesystem::path file);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override { clear(); }

  void began(const Trial& trial) override;
  void ended(const Trial& trial) override;
  void note(const std::string& text) override;
  void waits(const std::string& reason) override;
  bool goes_ahead() override;

 private:
  std::string heading(const Trial& trial) const;
  std::string time_left() const;
  void clear();

  const Campaign& campaign_;
  const History& history_;
  std::filesystem::path file_;
  bool terminal_;
  bool drawn_ = false;
};

/// Such as "kp=2 kd=4".
std::string values_text(const Values& values, bool padded = true);

}  // namespace gaintune
