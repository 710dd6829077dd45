#pragma once

#include <filesystem>
#include <functional>

#include "core/posix/channel.hpp"
#include "core/posix/process.hpp"
#include "gaintune/value.hpp"

namespace gaintune {

struct ProgramSettings {
  std::filesystem::path file, folder;
  Names command;
};

/// Finds the command's program, from the campaign's folder or on PATH. Throws InputError.
ProgramSettings find_program(Value command, const std::filesystem::path& folder);

/// The user's program, running, with its standard input and output in our hands.
class RigProgram {
 public:
  explicit RigProgram(const ProgramSettings& settings)
      : RigProgram(settings, make_pipe(), make_pipe()) {}

  Channel& channel() { return channel_; }
  std::optional<std::string> ending() const { return child_.ending(); }

  /// Ends its input, then sends SIGTERM, and waits up to `seconds` after each, calling `alive`.
  /// The first wait is skipped if `urgent`. False if it is still there, for the destructor to kill.
  bool end(double seconds, bool urgent, const std::function<void()>& alive);

 private:
  RigProgram(const ProgramSettings& settings, DescriptorPair to, DescriptorPair from);

  Child child_;
  Channel channel_;
};

}  // namespace gaintune
