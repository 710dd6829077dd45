#pragma once

#include <filesystem>
#include <vector>

#include "core/posix/descriptor.hpp"
#include "core/trial/trial.hpp"

namespace gaintune {

/// An episode's signals, until they are stored with its result. Memory holds one part; the others
/// wait in a nameless file, so an episode's length is limited only by the disk.
class Spool {
 public:
  /// The file, if one is needed, goes beside `database`.
  Spool(std::vector<std::string> names, std::filesystem::path database);

  /// Throws StoreError.
  void add(const Chunk& chunk);
  int64_t samples() const;
  /// Refers to this. `between` is called as each part is read.
  Recording recording(std::function<void()> between) const;

 private:
  void write_part();
  Chunk read_part(size_t part) const;

  std::vector<std::string> names_;
  std::filesystem::path database_;
  size_t part_samples_;
  Descriptor file_;
  size_t written_ = 0;
  Chunk last_;
};

}  // namespace gaintune
