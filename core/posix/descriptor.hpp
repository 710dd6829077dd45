#pragma once

#include <filesystem>
#include <string>
#include <utility>

namespace gaintune {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

using DescriptorPair = std::pair<Descriptor, Descriptor>;

/// The reading end, then the writing end. Like all of ours, they close on exec.
DescriptorPair make_pipe();
DescriptorPair make_socket_pair();

/// Absolute and free of links, whether or not the file exists.
std::filesystem::path real_path(const std::filesystem::path& path);

/// Throws std::system_error for errno.
[[noreturn]] void throw_errno(const std::string& what);

/// Seconds on the monotonic clock, for deadlines.
double now();

}  // namespace gaintune
