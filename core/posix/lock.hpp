// Who may write to a campaign, and who may drive its rig. Both are POSIX record locks, which die
// with their process and are not inherited. They sit on a file beside the database, since closing
// any descriptor of the database itself would drop SQLite's own locks.
#pragma once

#include <filesystem>
#include <memory>

#include "core/posix/descriptor.hpp"

namespace gaintune {

class CampaignLock {
 public:
  /// Null if another process has it.
  static std::unique_ptr<CampaignLock> try_take(const std::filesystem::path& database);
  /// The process that has it, or 0. Takes nothing. The holder itself must not ask.
  static int holder(const std::filesystem::path& database);
  /// Likewise, but only once it has called `announce_run`.
  static int runner(const std::filesystem::path& database);
  /// The lock of the worker at `place`, from 0, held by the result. Empty while another has it.
  static Descriptor try_take_rig(const std::filesystem::path& database, int place);

  CampaignLock(std::filesystem::path path, Descriptor file)
      : path_(std::move(path)), file_(std::move(file)) {}
  ~CampaignLock();

  /// Says that the database's last run is the holder's, and not one that was killed.
  void announce_run();

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

/// A lock for a device that has no file to put one on. It holds for all users of this machine, and
/// dies with its process. Throws std::runtime_error, naming `device`, if another has it.
Descriptor claim_device(const std::string& device);

}  // namespace gaintune
