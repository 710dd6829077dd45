#include <fmt/core.h>

#include <fstream>
#include <map>

#include "cli/common/text.hpp"
#include "commands.hpp"
#include "core/loader/catalogue.hpp"

namespace gaintune {
namespace {

namespace fs = std::filesystem;

/// From where to where.
using Copies = std::map<fs::path, fs::path>;

/// The examples that are CMake projects, each in a folder of its name.
const std::map<std::string, std::string> projects{
    {"plugin", "A CMake project for a new plant, with a test."},
    {"plugins", "A CMake project with a kernel, an acquisition in C, and a driver."}};

/// An example's first line is a comment that says what it is.
std::map<std::string, std::string> examples_in(const fs::path& folder) {
  auto examples = projects;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() != ".json") continue;
    std::string line;
    std::getline(std::ifstream(file), line);
    examples[file.stem()] = line.starts_with("// ") ? line.substr(3) : "";
  }
  return examples;
}

void add_folder(Copies& copies, const fs::path& from, const fs::path& to) {
  for (const fs::path& file : fs::recursive_directory_iterator(from)) {
    if (is_regular_file(file)) copies[file] = to / file.lexically_relative(from);
  }
}

Copies files_of(const std::string& example, const fs::path& share) {
  Copies copies;

  for (const fs::path& file : fs::directory_iterator(share / "examples")) {
    if (file.stem() != example) continue;
    if (is_directory(file)) {
      add_folder(copies, file, example);
    } else {
      copies[file] = file.filename();
    }
  }
  return copies;
}

std::string building_steps(const std::string& project, const fs::path& prefix) {
  std::string quoted;
  for (const char c : prefix.string()) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return fmt::format(
      "Wrote {0}/. Next:\n  cmake -S {0} -B {0}/build -DCMAKE_PREFIX_PATH='{1}'\n"
      "  cmake --build {0}/build\n  {2}\n",
      project, quoted,
      project == "plugin"
          ? "ctest --test-dir plugin/build --output-on-failure\n  gaintune run plugin/oven.json"
          : "GAINTUNE_PLUGIN_PATH=plugins/build gaintune plugins");
}

}  // namespace

Exit init_command(const Arguments& arguments) {
  const fs::path share = install_folder() / "share/gaintune";
  Names names;
  Rows rows;
  for (const auto& [name, summary] : examples_in(share / "examples")) {
    names.push_back(name);
    rows.push_back({name, summary});
  }
  if (arguments.operands.empty()) {
    show(aligned(rows));
    return done;
  }
  std::string example = arguments.operands[0];
  if (example.ends_with(".json")) example.resize(example.size() - 5);
  if (std::ranges::count(names, example) == 0) {
    throw InputError(fmt::format("no example named \"{}\"{}", example, suggestion(example, names)));
  }

  const Copies copies = files_of(example, share);
  Names written;
  for (const auto& [from, to] : copies) {
    if (exists(symlink_status(to)))
      throw InputError(to.string() + " is here already; nothing was written");
    written.push_back(to);
  }
  for (const auto& [from, to] : copies) {
    if (to.has_parent_path()) create_directories(to.parent_path());
    copy_file(from, to);
    permissions(to, fs::perms::owner_write, fs::perm_options::add);
  }
  show(projects.contains(example)
           ? building_steps(example, canonical(share).parent_path().parent_path())
           : fmt::format(
                 "Wrote {}. Read its comments, then:\n  gaintune {}\n", listed(written),
                 example == "external"
                     ? "run external.json & python3 external.py"
                     : fmt::format("check {0}.json --rig\n  gaintune run {0}.json", example)));
  return done;
}

}  // namespace gaintune
