#include "supervisor/helpers/file_writer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/check.h"
#include "base/os/fd.h"
#include "base/os/links.h"
#include "host/files.h"
#include "supervisor/launch/user.h"

namespace allot::supervisor {
namespace {

using wire::session::ReceiveFile;

constexpr std::size_t kChunkBytes = 256 << 10;

// As in Slurm, a link is followed.
Result<std::string> choose_target(const ReceiveFile& file) {
  struct stat status{};
  if (::lstat(file.path.c_str(), &status) != 0) {
    if (errno == ENOENT) return file.path;
    return fail_errno(file.path);
  }
  if (!file.replace) return fail(file.path + ": File exists; --force replaces it");
  auto real = real_path(file.path);
  ALLOT_TRY(real);
  if (::stat(real->c_str(), &status) != 0) return fail_errno(file.path);
  if (S_ISDIR(status.st_mode)) return fail(file.path + ": Is a directory");
  if (!S_ISREG(status.st_mode)) return fail(file.path + ": Not a regular file");
  return real;
}

std::string hidden_name_in(const std::string& folder) {
  std::uint64_t token = 0;
  ALLOT_CHECK(::getrandom(&token, sizeof token, 0) == sizeof token);
  return fmt::format("{}.sbcast.{:016x}", folder, token);
}

Result<> copy_in(int draft, const ReceiveFile& file) {
  std::string chunk(kChunkBytes, '\0');
  for (std::uint64_t left = file.size_bytes; left > 0;) {
    const ssize_t count = ::read(kKeptFd, chunk.data(), std::min<std::uint64_t>(left, chunk.size()));
    if (count <= 0) return fail("the file was cut short");
    const auto written = write_all(draft, {chunk.data(), static_cast<std::size_t>(count)});
    errno = written ? 0 : written.error().system_code;
    if (!written) return fail_errno(file.path);
    left -= static_cast<std::uint64_t>(count);
  }
  return ::read(kKeptFd, chunk.data(), 1) == 1 ? Result<>{} : fail("the file was called off");
}

timespec to_timespec(std::chrono::nanoseconds time) {
  const auto seconds = std::chrono::floor<Seconds>(time);
  return {seconds.count(), (time - seconds).count()};
}

bool set_attributes(int draft, const ReceiveFile& file) {
  if (::fchmod(draft, file.mode & 0777) != 0) return false;
  if (!file.times) return true;
  const std::array times{to_timespec(file.times->accessed), to_timespec(file.times->modified)};
  return ::futimens(draft, times.data()) == 0;
}

Result<> receive_as(const std::string& hidden, const std::string& target, const ReceiveFile& file) {
  Fd draft{::open((host::parent_of(target) + '/').c_str(), O_TMPFILE | O_WRONLY, 0600)};
  const bool nameless = static_cast<bool>(draft);
  if (!nameless) draft.reset(::open(hidden.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600));
  if (!draft) return fail_errno(file.path);
  ALLOT_TRY(write_all(kKeptFd, {&kFileOpened, 1}));
  ALLOT_TRY(copy_in(draft.get(), file));
  const std::string own_link = fmt::format("/proc/self/fd/{}", draft.get());
  // A file server may tell of a full disk only at close().
  const bool placed =
      set_attributes(draft.get(), file) &&
      (!nameless || ::linkat(AT_FDCWD, own_link.c_str(), AT_FDCWD, hidden.c_str(), AT_SYMLINK_FOLLOW) == 0) &&
      ::close(draft.release()) == 0 && ::rename(hidden.c_str(), target.c_str()) == 0;
  return placed ? Result<>{} : fail_errno(file.path);
}

Result<> receive(const ReceiveFile& file) {
  if (!file.path.starts_with('/')) return fail(file.path + ": Not an absolute path");
  const auto target = choose_target(file);
  ALLOT_TRY(target);
  const std::string hidden = hidden_name_in(host::parent_of(*target) + '/');
  auto received = receive_as(hidden, *target, file);
  if (!received) ::unlink(hidden.c_str());
  return received;
}

}  // namespace

void write_file(const Identity& owner, const Result<>& inside, int socket, const ReceiveFile& file) {
  ::setpgid(0, 0);
  drop_oom_protection();
  const auto done =
      become(owner, socket).and_then([&] { return inside; }).and_then([&] { return receive(file); });
  std::ignore = write_all(kKeptFd, done ? std::string{kFileWritten} : kFileFailed + done.error().message);
  ::_exit(0);
}

}  // namespace allot::supervisor
