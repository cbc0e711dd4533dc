#include "daemon/folders.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <thread>

#include "base/time.h"
#include "wire/unix_socket.h"

namespace allot::daemon {
namespace {

// A daemon that was just killed holds its lock until the kernel has finished with it.
constexpr Seconds kLockPatience{2};

struct FileSystem {
  std::uint32_t magic;
  std::string_view name;
};

constexpr std::array kNetworkFileSystems = std::to_array<FileSystem>({
    {NFS_SUPER_MAGIC, "NFS"},
    {SMB_SUPER_MAGIC, "SMB"},
    {CIFS_SUPER_MAGIC, "SMB"},
    {SMB2_SUPER_MAGIC, "SMB"},
    {CEPH_SUPER_MAGIC, "CephFS"},
    {AFS_SUPER_MAGIC, "AFS"},
    {AFS_FS_MAGIC, "AFS"},
    {V9FS_MAGIC, "9P"},
    {0x0bd00bd0, "Lustre"},
    {0x47504653, "GPFS"},
    {0x19830326, "BeeGFS"},
    {0xaad7aaea, "PanFS"},
});

bool is_root() { return ::geteuid() == 0; }

// The kernel makes the reader of a socket close the descriptors that come with its data, and a sender can
// choose some whose closing never ends. Since Linux 6.16 a socket, and those that it accepts, can refuse
// them.
void refuse_descriptors(int listener) {
  constexpr int kPassRights = 83;  // SO_PASSRIGHTS
  const int no = 0;
  ::setsockopt(listener, SOL_SOCKET, kPassRights, &no, sizeof no);
}

// An ordinary user's group is often theirs alone.
bool others_can_write(const struct stat& folder) {
  return (folder.st_mode & S_IWOTH) != 0 ||
         (is_root() && (folder.st_mode & S_IWGRP) != 0 && folder.st_gid != 0);
}

// Whoever else could write there could replace the socket, or hand us jobs to run as anyone.
Result<Fd> open_own_folder(const std::string& path) {
  const mode_t umask_before = ::umask(is_root() ? 022 : 077);
  std::error_code error;
  std::filesystem::create_directories(path, error);
  ::umask(umask_before);
  if (error) return fail("cannot make the folder " + path + ": " + error.message());

  Fd folder{::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  struct stat status{};
  struct stat link{};
  if (!folder || ::fstat(folder.get(), &status) != 0 || ::lstat(path.c_str(), &link) != 0)
    return fail_errno(path);
  if (status.st_uid != ::geteuid() || (link.st_uid != ::geteuid() && link.st_uid != 0)) {
    return fail(path + " belongs to another user; choose a folder of your own with --state");
  }
  if (others_can_write(status)) {
    return fail("other users can write to " + path +
                "; run `chmod go-w` on it, or choose another with --state");
  }
  return folder;
}

Result<> require_local_disk(int folder, const std::string& path) {
  struct statfs system{};
  if (::fstatfs(folder, &system) != 0) return fail_errno(path);
  for (const auto& [magic, name] : kNetworkFileSystems) {
    if (magic != static_cast<std::uint32_t>(system.f_type)) continue;
    return fail(
        path + " is on " + std::string{name} +
        ", where the job database is not safe; use a local disk, as in `allot up --state /var/tmp/allot-" +
        std::to_string(::geteuid()) + "`");
  }
  return {};
}

}  // namespace

Result<Fd> claim_state_folder(const std::string& path) {
  const auto folder = open_own_folder(path);
  ALLOT_TRY(folder);
  ALLOT_TRY(require_local_disk(folder->get(), path));
  // Not the folder itself, which root's users can open, and so could lock.
  Fd lock{::openat(folder->get(), "lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)};
  if (!lock) return fail_errno(path + "/lock");
  const auto deadline = std::chrono::steady_clock::now() + kLockPatience;
  while (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return fail_errno(path + "/lock");
    if (std::chrono::steady_clock::now() > deadline) return fail("another daemon is already using " + path);
    std::this_thread::sleep_for(Millis{5});
  }
  return lock;
}

Result<Fd> claim_socket(const std::string& path) {
  ALLOT_TRY(open_own_folder(std::filesystem::path{path}.parent_path()));
  const auto deadline = std::chrono::steady_clock::now() + kLockPatience;
  while (wire::connect_unix(path)) {
    if (std::chrono::steady_clock::now() > deadline)
      return fail("another daemon is already listening on " + path);
    std::this_thread::sleep_for(Millis{5});
  }
  // A command that found no socket, even for a moment, would stop waiting for this daemon.
  const std::string fresh = path + ".new";
  auto listener = wire::listen_unix(fresh, is_root() ? 0666 : 0600);
  if (listener) refuse_descriptors(listener->get());
  if (listener && ::rename(fresh.c_str(), path.c_str()) != 0) return fail_errno(path);
  return listener;
}

Result<> link_socket(const std::string& socket, const std::string& link) {
  ALLOT_TRY(open_own_folder(std::filesystem::path{link}.parent_path()));
  ::unlink(link.c_str());
  return ::symlink(socket.c_str(), link.c_str()) == 0 ? Result<>{} : fail_errno(link);
}

}  // namespace allot::daemon
