#include "trust/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/os/fd.h"

namespace allot::trust {
namespace {

constexpr std::size_t kLargestFileBytes = 64 << 20;

Result<> sync_folder_of(const std::string& path) { return sync_folder(path.substr(0, path.rfind('/'))); }

}  // namespace

Result<> sync_folder(const std::string& path) {
  const Fd folder{::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  return folder && ::fsync(folder.get()) == 0 ? Result<>{} : fail_errno(path);
}

Result<> make_private_folder(const std::string& path) {
  if (::mkdir(path.c_str(), 0700) == 0) return sync_folder_of(path);
  return errno == EEXIST ? Result<>{} : fail_errno(path);
}

Result<> replace_file(const std::string& path, std::string_view bytes) {
  const std::string fresh = path + ".new";
  const Fd file{::open(fresh.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600)};
  if (!file || !write_all(file.get(), bytes) || ::fsync(file.get()) != 0) return fail_errno(fresh);
  return rename_durably(fresh, path);
}

Result<> rename_durably(const std::string& from, const std::string& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) return fail_errno(to);
  return sync_folder_of(to);
}

Result<std::string> read_private_file(const std::string& path) { return read_file(path, kLargestFileBytes); }

}  // namespace allot::trust
