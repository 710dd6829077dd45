#include "core/posix/lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

namespace gaintune {
namespace {

constexpr off_t campaign_byte = 0;
constexpr off_t run_byte = 1;
constexpr off_t first_rig_byte = 2;
constexpr off_t to_the_end = 0;

std::filesystem::path lock_path(const std::filesystem::path& database) {
  return real_path(database) += ".lock";
}

struct flock lock_on(off_t byte, off_t length) {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  lock.l_start = byte;
  lock.l_len = length;
  return lock;
}

int holder_of(const Descriptor& file, off_t byte, off_t length = 1) {
  auto lock = lock_on(byte, length);
  if (fcntl(file.get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return 0;
  return lock.l_pid > 0 ? lock.l_pid : -1;  // on another machine, or in another container
}

int holder_of(const std::filesystem::path& database, off_t byte) {
  return holder_of(Descriptor(open(lock_path(database).c_str(), O_RDONLY | O_CLOEXEC)), byte);
}

Descriptor try_lock(const std::filesystem::path& path, off_t byte) {
  while (true) {
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!file) throw_errno("cannot write " + path.string());
    auto lock = lock_on(byte, 1);
    if (fcntl(file.get(), F_SETLK, &lock) != 0) {
      if (errno == EAGAIN || errno == EACCES) return Descriptor();
      throw_errno("cannot lock " + path.string());
    }
    // The last holder may have removed this file between our open and our lock.
    struct stat status {};
    if (fstat(file.get(), &status) != 0) throw_errno("cannot lock " + path.string());
    if (status.st_nlink > 0) return file;
  }
}

}  // namespace

std::unique_ptr<CampaignLock> CampaignLock::try_take(const std::filesystem::path& database) {
  const auto path = lock_path(database);
  Descriptor file = try_lock(path, campaign_byte);
  return file ? std::make_unique<CampaignLock>(path, std::move(file)) : nullptr;
}

int CampaignLock::holder(const std::filesystem::path& database) {
  return holder_of(database, campaign_byte);
}

void CampaignLock::announce_run() {
  auto lock = lock_on(run_byte, 1);
  if (fcntl(file_.get(), F_SETLK, &lock) != 0) throw_errno("cannot lock " + path_.string());
}

int CampaignLock::runner(const std::filesystem::path& database) {
  return holder_of(database, run_byte);
}

Descriptor CampaignLock::try_take_rig(const std::filesystem::path& database, int place) {
  return try_lock(lock_path(database), first_rig_byte + place);
}

CampaignLock::~CampaignLock() {
  if (holder_of(file_, first_rig_byte, to_the_end) == 0) unlink(path_.c_str());
}

Descriptor claim_device(const std::string& device) {
  // A name in Linux's abstract socket space. Nobody listens on it.
  Descriptor claim(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX, {}};
  fmt::format_to(address.sun_path + 1, "gaintune {:x}", std::hash<std::string>()(device));
  if (bind(claim.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) return claim;
  if (errno != EADDRINUSE) throw_errno("cannot lock " + device);
  throw std::runtime_error(device + " is busy: another campaign on this machine has it");
}

}  // namespace gaintune
