#include "program.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

namespace gaintune {

ProgramSettings find_program(Value command, const std::filesystem::path& folder) {
  const Names words = command.texts();
  if (words.empty())
    command.fail(R"(give the program and its arguments, such as ["python3", "rig.py"])");
  const bool on_path = words[0].find('/') == std::string::npos;
  const char* path = std::getenv("PATH");
  std::istringstream places(!on_path ? "." : path != nullptr ? path : "/usr/bin:/bin");
  for (std::string place; std::getline(places, place, ':');) {
    const std::filesystem::path file = folder / place / words[0];
    std::error_code unreadable;
    if (is_regular_file(file, unreadable) && access(file.c_str(), X_OK) == 0)
      return {file, folder, words};
  }
  std::string hint;
  if (exists(folder / words[0])) {
    hint = on_path ? fmt::format("; for the file in the campaign's folder, write ./{}", words[0])
                   : "; the file is there, but is not executable";
  } else if (words[0].find(' ') != std::string::npos) {
    hint = "; there is no shell, so give each word as an item of its own";
  }
  command.fail(
      fmt::format("cannot find the program \"{}\"{}{}", words[0], on_path ? " on PATH" : "", hint));
}

RigProgram::RigProgram(const ProgramSettings& settings, DescriptorPair to, DescriptorPair from)
    : child_({settings.file, settings.command, settings.folder, to.first.get(), from.second.get(),
              Child::Launch::Apart::group}),
      channel_(std::move(from.first), std::move(to.second)) {}

bool RigProgram::end(double seconds, bool urgent, const std::function<void()>& alive) {
  // Its output is drained, lest a full pipe keep it from its stop. That stays open for as long as
  // any of its children lives, so the real rig behind a wrapper script gets its time too.
  const auto gone = [&] {
    alive();
    for (int reads = 0; reads < 64 && channel_.exchange(0); ++reads) channel_.take_all();
    return ending() && channel_.ended();
  };
  channel_.finish();
  if (!urgent && wait_for(seconds, gone)) return true;
  child_.signal(SIGTERM);
  return wait_for(seconds, gone);
}

}  // namespace gaintune
