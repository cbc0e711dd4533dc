#include "advice/doctor/log.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/check.h"
#include "base/fd.h"

namespace allot::advice {
namespace {

constexpr std::uint64_t kMostStreamBytes = std::uint64_t{1} << 30;

// Root is that user for as long as this lasts.
class Borrowed {
 public:
  explicit Borrowed(const std::optional<Identity>& owner)
      : is_active_(owner && ::geteuid() == 0 && owner->user != UserId::root) {
    if (!is_active_) return;
    own_groups_.resize(static_cast<std::size_t>(std::max(0, ::getgroups(0, nullptr))));
    std::ignore = ::getgroups(static_cast<int>(own_groups_.size()), own_groups_.data());
    std::vector<gid_t> groups;
    for (const GroupId group : owner->supplementary_groups) groups.push_back(number(group));
    has_failed_ = ::setgroups(groups.size(), groups.data()) != 0 || ::setegid(number(owner->group)) != 0 ||
                  ::seteuid(number(owner->user)) != 0;
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() {
    if (!is_active_) return;
    ALLOT_CHECK(::seteuid(0) == 0 && ::setegid(own_group_) == 0);
    std::ignore = ::setgroups(own_groups_.size(), own_groups_.data());
  }

  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  bool is_active_;
  bool has_failed_ = false;
  gid_t own_group_ = ::getegid();
  std::vector<gid_t> own_groups_;
};

// Looks first, since opening a device can have effects, and does not wait in case it has become a pipe.
Result<Fd> open_regular(const std::string& path, struct stat& status) {
  if (::stat(path.c_str(), &status) != 0) return fail_errno(path);
  Fd file{S_ISREG(status.st_mode) ? ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1};
  if (S_ISREG(status.st_mode) && (!file || ::fstat(file.get(), &status) != 0)) return fail_errno(path);
  if (!S_ISREG(status.st_mode)) return fail(path + " is not a regular file");
  return file;
}

Result<std::string> read_at(int file, std::uint64_t offset, std::uint64_t count, const std::string& path) {
  std::string bytes(count, '\0');
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t got =
        ::pread(file, bytes.data() + filled, bytes.size() - filled, static_cast<off_t>(offset + filled));
    if (got < 0) return fail_errno(path);
    if (got == 0) break;
    filled += static_cast<std::size_t>(got);
  }
  bytes.resize(filled);
  return bytes;
}

}  // namespace

Result<Log> read_log(const std::string& path, std::size_t window_bytes,
                     const std::optional<Identity>& owner) {
  const Borrowed rights{owner};
  if (rights.has_failed()) return fail_errno("cannot take on the rights of the job's owner");
  struct stat status{};
  const auto file = open_regular(path, status);
  ALLOT_TRY(file);
  const auto size = static_cast<std::uint64_t>(status.st_size);
  const std::uint64_t head_bytes = size <= 2 * window_bytes ? size : window_bytes;
  const std::uint64_t tail_bytes = std::min<std::uint64_t>(size - head_bytes, window_bytes);
  auto head = read_at(file->get(), 0, head_bytes, path);
  ALLOT_TRY(head);
  auto tail = read_at(file->get(), size - tail_bytes, tail_bytes, path);
  ALLOT_TRY(tail);
  return Log{path, size, Instant{Seconds{status.st_mtime}}, std::move(*head), std::move(*tail)};
}

Result<Log> read_log(int stream, std::string name) {
  Log log{.path = std::move(name), .changed = wall_clock()};
  std::array<char, 1 << 16> buffer{};
  while (const ssize_t got = ::read(stream, buffer.data(), buffer.size())) {
    if (got < 0) return fail_errno(log.path);
    log.size += static_cast<std::uint64_t>(got);
    if (log.size > kMostStreamBytes)
      return fail(log.path + " is over 1 GiB; name the file itself, of which only the ends are read");
    (log.head.size() < kLogWindowBytes ? log.head : log.tail)
        .append(buffer.data(), static_cast<std::size_t>(got));
    if (log.tail.size() > 2 * kLogWindowBytes) log.tail.erase(0, kLogWindowBytes);
  }
  return log;
}

}  // namespace allot::advice
