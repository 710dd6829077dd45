#include "core/loader/catalogue.hpp"

#include <fmt/core.h>

#include <boost/dll/runtime_symbol_info.hpp>
#include <set>
#include <sstream>

#include "gaintune/value.hpp"

namespace gaintune {

namespace fs = std::filesystem;

fs::path install_folder() {
  const fs::path own = boost::dll::program_location().parent_path();
  return fs::is_directory(own / "lib/gaintune") ? own : own.parent_path();
}

Catalogue::Catalogue(std::vector<fs::path> campaign_folders)
    : folders_(std::move(campaign_folders)) {
  const char* variable = std::getenv("GAINTUNE_PLUGIN_PATH");
  std::istringstream entries(variable != nullptr ? variable : "");
  for (std::string entry; std::getline(entries, entry, ':');) {
    if (!entry.empty()) folders_.push_back(fs::absolute(entry));  // empty is not "here"
  }
  folders_.push_back(install_folder() / "lib/gaintune");
}

std::vector<fs::path> Catalogue::files() const {
  std::vector<fs::path> files;
  std::set<std::string> seen;
  for (const fs::path& folder : folders_) {
    std::error_code absent;
    const std::set<fs::path> sorted(fs::directory_iterator(folder, absent), {});
    for (const fs::path& file : sorted) {
      if (file.extension() == ".so" && seen.insert(Library::plugin_name(file)).second) {
        files.push_back(file.lexically_normal());
      }
    }
  }
  return files;
}

Library Catalogue::load(gt_kind kind, const std::string& name) const {
  const auto all = files();
  for (const fs::path& file : all) {
    if (Library::plugin_name(file) != name && file.stem() != name) continue;
    Library library(file);
    if (library.plugin().kind == kind) return library;
    throw InputError(fmt::format("the plugin \"{}\" is of the kind {}, not {}", name,
                                 kind_name(library.plugin().kind), kind_name(kind)));
  }
  Names known;
  for (const fs::path& file : all) {
    try {
      if (Library(file).plugin().kind == kind) known.push_back(Library::plugin_name(file));
    } catch (const InputError&) {
      continue;  // `gaintune plugins` says what is wrong with it
    }
  }
  throw InputError(fmt::format("no {} named \"{}\"{} (looked for {}.so in {})", kind_name(kind),
                               name, suggestion(name, known), name,
                               listed({folders_.begin(), folders_.end()})));
}

}  // namespace gaintune
