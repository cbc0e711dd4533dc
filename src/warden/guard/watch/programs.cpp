#include "warden/guard/watch/programs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "base/os/links.h"
#include "warden/guard/watch/sightings.h"

namespace allot::warden::guard {
namespace {

// They run as the user, and encrypt whatever is copied to or from the node.
constexpr std::array kOpenSsh{"sshd", "sshd-session", "sftp-server", "ssh", "scp", "sftp"};
constexpr std::array kSystemFolders{"/usr/local/bin/", "/usr/bin/", "/bin/"};
// The kernel adds this once an upgrade has replaced the file.
constexpr std::string_view kDeleted = " (deleted)";

std::string target_of(const std::string& link) { return link_target(link).value_or(""); }

// From what the kernel has cached, since the file's server may be away.
bool is_installed(const std::string& file, const std::function<bool(UserId)>& is_watched) {
  constexpr unsigned kWanted = STATX_UID | STATX_MODE;
  struct statx facts{};
  return ::statx(AT_FDCWD, file.c_str(), AT_STATX_DONT_SYNC, kWanted, &facts) == 0 &&
         (facts.stx_mask & kWanted) == kWanted && !is_watched(UserId{facts.stx_uid}) &&
         (facts.stx_mode & S_IWOTH) == 0;
}

}  // namespace

Programs::Programs(const std::vector<std::string>& listed) : names_(kOpenSsh.begin(), kOpenSsh.end()) {
  for (const std::string& program : listed) {
    if (program.starts_with('/')) {
      add_path(program);
      continue;
    }
    names_.insert(program);
    for (const char* folder : kSystemFolders) add_path(folder + program);
  }
}

void Programs::add_path(const std::string& path) {
  paths_.insert(path);
  if (auto real = real_path(path)) paths_.insert(std::move(*real));
}

bool Programs::has_path(std::string_view path) const {
  for (; path.starts_with('/'); path = path.substr(0, path.rfind('/'))) {
    if (paths_.contains(path)) return true;
  }
  return false;
}

bool Programs::covers(pid_t pid, const std::function<bool(UserId)>& is_watched) const {
  const std::string link = proc_path(pid, "exe");
  std::string path = target_of(link);
  if (path.ends_with(kDeleted)) path.resize(path.size() - kDeleted.size());
  const bool is_listed =
      has_path(path) || (names_.contains(path.substr(path.rfind('/') + 1)) && is_installed(link, is_watched));
  // In a user namespace anybody can mount any file at any path.
  return is_listed && target_of(proc_path(pid, "ns/user")) == target_of("/proc/self/ns/user");
}

}  // namespace allot::warden::guard
