#include "core/engine/spool.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "core/engine/store.hpp"

namespace gaintune {
namespace {

constexpr size_t numbers_in_part = size_t{1} << 19U;

[[noreturn]] void spool_failed(const std::filesystem::path& database) {
  throw StoreError(
      fmt::format("cannot keep the signals beside {}: {}", database.string(),
                  errno == 0 || errno == ENOSPC ? "the disk is full" : std::strerror(errno)));
}

}  // namespace

Spool::Spool(std::vector<std::string> names, std::filesystem::path database)
    : names_(std::move(names)),
      database_(std::move(database)),
      part_samples_(numbers_in_part / names_.size()),
      last_(names_.size()) {}

void Spool::add(const Chunk& chunk) {
  for (size_t k = 0; k < chunk[0].size(); ++k) {
    if (last_[0].size() == part_samples_) write_part();
    for (size_t i = 0; i < last_.size(); ++i) last_[i].push_back(chunk[i][k]);
  }
}

int64_t Spool::samples() const {
  return static_cast<int64_t>(written_ * part_samples_ + last_[0].size());
}

void Spool::write_part() {
  if (!file_) {
    std::string name = database_.string() + ".XXXXXX";
    file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
    if (!file_) spool_failed(database_);
    unlink(name.c_str());
  }
  for (const auto& column : last_) {
    const size_t bytes = column.size() * sizeof(double);
    errno = 0;
    if (write(file_.get(), column.data(), bytes) != static_cast<ssize_t>(bytes))
      spool_failed(database_);
  }
  for (auto& column : last_) column.clear();
  ++written_;
}

Chunk Spool::read_part(size_t part) const {
  if (part == written_) return last_;
  Chunk chunk(names_.size(), std::vector<double>(part_samples_));
  const size_t bytes = part_samples_ * sizeof(double);
  for (size_t i = 0; i < chunk.size(); ++i) {
    const auto at = static_cast<off_t>((part * chunk.size() + i) * bytes);
    if (pread(file_.get(), chunk[i].data(), bytes, at) != static_cast<ssize_t>(bytes))
      spool_failed(database_);
  }
  return chunk;
}

Recording Spool::recording(std::function<void()> between) const {
  return {names_, written_ + (last_[0].empty() ? 0 : 1),
          [this, between = std::move(between)](size_t part) {
            between();
            return read_part(part);
          }};
}

}  // namespace gaintune
