#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "gaintune/plugin.h"

namespace gaintune {

std::string kind_name(gt_kind kind);

/// A plugin's shared library, loaded and checked. Copies share it.
class Library {
 public:
  /// Throws InputError if the file is no plugin for this program.
  explicit Library(std::filesystem::path file);

  const std::filesystem::path& file() const { return file_; }
  std::string name() const { return plugin_name(file_); }
  const gt_plugin& plugin() const { return *plugin_; }

  /// NAME, of NAME.so or libNAME.so.
  static std::string plugin_name(const std::filesystem::path& file);

 private:
  std::filesystem::path file_;
  std::shared_ptr<void> handle_;
  const gt_plugin* plugin_;
};

}  // namespace gaintune
