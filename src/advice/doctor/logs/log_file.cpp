#include "advice/doctor/logs/log_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/check.h"

namespace allot::advice {
namespace {

// The kernel keeps an identity for each thread. The C library's functions would change them all.
bool set_thread_groups(const std::vector<gid_t>& groups) {
  return ::syscall(SYS_setgroups, groups.size(), groups.data()) == 0;
}
bool set_thread_group(gid_t group) { return ::syscall(SYS_setresgid, -1, group, -1) == 0; }
bool set_thread_user(uid_t user) { return ::syscall(SYS_setresuid, -1, user, -1) == 0; }

// This thread of root's is that user for as long as this lasts.
class Borrowed {
 public:
  explicit Borrowed(const std::optional<Identity>& owner)
      : is_active_(owner && ::geteuid() == 0 && owner->user != UserId::root) {
    if (!is_active_) return;
    own_groups_.resize(static_cast<std::size_t>(std::max(0, ::getgroups(0, nullptr))));
    std::ignore = ::getgroups(static_cast<int>(own_groups_.size()), own_groups_.data());
    std::vector<gid_t> groups;
    for (const GroupId group : owner->supplementary_groups) groups.push_back(number(group));
    has_failed_ = !set_thread_groups(groups) || !set_thread_group(number(owner->group)) ||
                  !set_thread_user(number(owner->user));
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() {
    if (!is_active_) return;
    ALLOT_CHECK(set_thread_user(0) && set_thread_group(own_group_));
    std::ignore = set_thread_groups(own_groups_);
  }

  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  bool is_active_;
  bool has_failed_ = false;
  gid_t own_group_ = ::getegid();
  std::vector<gid_t> own_groups_;
};

// A job's /dev/stdout is, for us, our own.
bool is_own_output(const struct stat& file) {
  return std::ranges::any_of(std::array{STDOUT_FILENO, STDERR_FILENO}, [&](int fd) {
    struct stat own{};
    return ::fstat(fd, &own) == 0 && own.st_dev == file.st_dev && own.st_ino == file.st_ino;
  });
}

}  // namespace

// Looks first, since opening a device can have effects, and does not wait in case it has become a pipe.
Result<LogFile> LogFile::open(const std::string& path, const std::optional<Identity>& owner) {
  const Borrowed rights{owner};
  if (rights.has_failed()) return fail_errno("cannot take on the rights of the job's owner");
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return fail_errno(path);
  Fd file{S_ISREG(status.st_mode) ? ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1};
  if (S_ISREG(status.st_mode) && (!file || ::fstat(file.get(), &status) != 0)) return fail_errno(path);
  if (!S_ISREG(status.st_mode)) return fail(path + " is not a regular file");
  if ((path.starts_with("/dev/") || path.starts_with("/proc/")) && is_own_output(status))
    return fail(path + " is this command's own output");
  return LogFile{path, std::move(file), static_cast<std::uint64_t>(status.st_size),
                 Instant{Seconds{status.st_mtime}}};
}

Result<std::string> LogFile::read(std::uint64_t offset, std::uint64_t count) const {
  std::string bytes(count, '\0');
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t got = ::pread(file_.get(), bytes.data() + filled, bytes.size() - filled,
                                static_cast<off_t>(offset + filled));
    if (got < 0) return fail_errno(path_);
    if (got == 0) break;
    filled += static_cast<std::size_t>(got);
  }
  bytes.resize(filled);
  return bytes;
}

}  // namespace allot::advice
