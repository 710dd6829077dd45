#pragma once

#include <filesystem>
#include <vector>

#include "core/loader/library.hpp"

namespace gaintune {

/// The folder that holds lib/gaintune and share/gaintune: the program's own, or the one above.
std::filesystem::path install_folder();

/// Where plugins are found. A campaign's folders come first, then GAINTUNE_PLUGIN_PATH, then the
/// bundled ones. Only the files that are asked for get loaded.
class Catalogue {
 public:
  explicit Catalogue(std::vector<std::filesystem::path> campaign_folders = {});

  /// By name within each folder, without those that an earlier folder hides.
  std::vector<std::filesystem::path> files() const;
  /// Throws InputError.
  Library load(gt_kind kind, const std::string& name) const;

 private:
  std::vector<std::filesystem::path> folders_;
};

}  // namespace gaintune
