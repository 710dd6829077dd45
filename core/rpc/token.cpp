#include "core/rpc/token.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "core/posix/descriptor.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr size_t shortest_token = 16;
constexpr size_t longest_token = 1024;

void make_token(const std::filesystem::path& file) {
  const Descriptor made(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!made) return;
  const std::string line = random_token() + '\n';
  if (write(made.get(), line.data(), line.size()) != std::ssize(line))
    throw_errno("cannot write " + file.string());
}

}  // namespace

std::string random_token() {
  std::array<unsigned char, 24> random{};
  if (getentropy(random.data(), random.size()) != 0) throw_errno("cannot make a token");
  return fmt::format("{:02x}", fmt::join(random, ""));
}

std::string token_from(const std::filesystem::path& file) {
  make_token(file);
  const Descriptor source(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  std::string token(2 * longest_token, '\0');
  const ssize_t length = source ? read(source.get(), token.data(), token.size()) : -1;
  if (length < 0 || fstat(source.get(), &status) != 0)
    throw InputError(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));
  if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw InputError(fmt::format(
        "others have access to the token in {0}; remove the file, or run: chmod 600 {0}",
        file.string()));
  }
  token.resize(length);
  token.resize(token.find_last_not_of(" \t\r\n") + 1);
  const bool plain = std::ranges::all_of(token, [](char c) { return c >= ' ' && c <= '~'; });
  if (!plain || token.size() < shortest_token || token.size() > longest_token) {
    throw InputError(fmt::format("the token in {} must be one line of {} to {} ASCII characters",
                                 file.string(), shortest_token, longest_token));
  }
  return token;
}

bool token_matches(std::string_view token, std::string_view given) {
  size_t difference = token.size() ^ given.size();
  for (size_t i = 0; i < given.size() && !token.empty(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ token[i % token.size()]);
  return difference == 0 && !token.empty();
}

}  // namespace gaintune
