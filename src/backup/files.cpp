#include "backup/files.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "host/exposure.h"
#include "trust/files.h"
#include "wire/places.h"

namespace allot::backup {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBytesAtOnce = 1 << 30;

// std::filesystem reports by an exception, which names the paths.
template <class Work>
auto attempt(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const fs::filesystem_error& error) {
    const Path& path = error.path2().empty() ? error.path1() : error.path2();
    return fail(printable(path.string()) + ": " + error.code().message());
  }
}

// std::filesystem's own would call a full disk an I/O error.
Result<> copy_file_privately(const Path& from, const Path& to) {
  const Fd source{::open(from.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!source) return fail_errno(from.string());
  const Fd copy{::open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (!copy) return fail_errno(to.string());
  while (const ssize_t count = ::sendfile(copy.get(), source.get(), nullptr, kBytesAtOnce)) {
    if (count < 0) return fail_errno("cannot copy " + from.string() + " to " + to.string());
  }
  return {};
}

}  // namespace

Result<Scratch> Scratch::make(const Path& prefix) {
  std::string name = prefix.string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    return fail_errno("cannot make a folder in " + prefix.parent_path().string());
  return Scratch{name};
}

Scratch::~Scratch() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

bool is_there(const Path& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

Result<std::vector<Path>> files_in(const Path& folder) {
  return attempt([&]() -> Result<std::vector<Path>> {
    std::vector<Path> files;
    for (const auto& entry : fs::recursive_directory_iterator{folder}) {
      const fs::file_type type = entry.symlink_status().type();
      if (type == fs::file_type::directory) continue;
      if (type != fs::file_type::regular)
        return fail(printable(entry.path().string()) + " is not a plain file");
      files.push_back(entry.path().lexically_relative(folder));
    }
    std::ranges::sort(files);
    return files;
  });
}

Result<> copy_privately(const Path& from, const Path& to) {
  return attempt([&]() -> Result<> {
    if (!fs::is_directory(from)) return copy_file_privately(from, to);
    ALLOT_TRY(trust::make_private_folder(to));
    for (const auto& entry : fs::recursive_directory_iterator{from}) {
      if (entry.path().extension() == ".new") continue;
      const Path copy = to / entry.path().lexically_relative(from);
      ALLOT_TRY(entry.is_directory() ? trust::make_private_folder(copy) : copy_file_privately(entry, copy));
    }
    return {};
  });
}

Result<std::uint64_t> flush_all(const Path& folder) {
  return attempt([&]() -> Result<std::uint64_t> {
    std::uint64_t bytes = 0;
    for (const auto& entry : fs::recursive_directory_iterator{folder}) {
      const Fd file{::open(entry.path().c_str(), O_RDONLY | O_CLOEXEC)};
      if (!file || ::fsync(file.get()) != 0) return fail_errno(entry.path().string());
      if (entry.is_regular_file()) bytes += entry.file_size();
    }
    return trust::sync_folder(folder).map([&] { return bytes; });
  });
}

Result<> require_safe_place(const Path& folder) {
  for (Path above = folder; ::geteuid() == 0 && above.has_relative_path();) {
    above = above.parent_path();
    struct stat status{};
    if (::lstat(above.c_str(), &status) != 0) return fail_errno(above.string());
    if (host::is_open_to_users(status))
      return fail("a user other than root can change " + above.string() +
                  "; keep root's backups where only root can write");
  }
  return {};
}

Result<> require_own(const Path& state_dir) {
  struct stat status{};
  if (::stat(state_dir.c_str(), &status) != 0 || status.st_uid == ::geteuid()) return {};
  return fail(state_dir.string() + " belongs to another user (uid " + std::to_string(status.st_uid) +
              "); run this as that user");
}

Result<> require_controller(const Path& state_dir) {
  if (!is_there(state_dir / wire::kHostFolder / "membership") || is_there(state_dir / wire::kAuthorityFolder))
    return {};
  return fail(state_dir.string() + " is an agent's folder; run this on the controller's host");
}

}  // namespace allot::backup
