#include "host/tmp/mounts.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "base/check.h"
#include "base/text/paths.h"
#include "base/text/strings.h"
#include "host/files.h"
#include "model/hosts/file_systems.h"

namespace allot::host {
namespace {

constexpr const char* kTmp = "/tmp";
constexpr const char* kShm = "/dev/shm";
constexpr const char* kOwnNamespace = "/proc/self/ns/mnt";

bool is_covered(const std::string& path) { return lies_within(path, kTmp) || lies_within(path, kShm); }

Fd open_folder(const std::string& path) { return Fd{::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)}; }

std::string link_to(const Fd& fd) { return fmt::format("/proc/self/fd/{}", fd.get()); }

std::string real_path_of(const Fd& fd) {
  std::array<char, PATH_MAX> path{};
  std::ignore = ::readlink(link_to(fd).c_str(), path.data(), path.size() - 1);
  return path.data();
}

// With an effective user other than root, the process has none of root's capabilities.
Fd open_folder_as(const Identity& user, const std::string& path) {
  std::vector<gid_t> own_groups(static_cast<std::size_t>(::getgroups(0, nullptr)));
  ALLOT_CHECK(::getgroups(static_cast<int>(own_groups.size()), own_groups.data()) >= 0);
  const gid_t own_group = ::getegid();
  std::vector<gid_t> groups;
  groups.reserve(user.supplementary_groups.size());
  for (const GroupId group : user.supplementary_groups) groups.push_back(number(group));
  if (::setgroups(groups.size(), groups.data()) != 0) return {};
  Fd folder =
      ::setegid(number(user.group)) == 0 && ::seteuid(number(user.user)) == 0 ? open_folder(path) : Fd{};
  ALLOT_CHECK(::seteuid(0) == 0 && ::setegid(own_group) == 0 &&
              ::setgroups(own_groups.size(), own_groups.data()) == 0);
  return folder;
}

struct Kept {
  Fd folder;
  std::string path;
  bool is_users_choice = false;
};

Result<std::vector<Kept>> open_folders_to_keep(const MountPlan& plan) {
  std::vector<Kept> kept;
  for (const std::string& path : plan.own_folders) {
    const Fd folder = open_folder(path);
    if (!folder) return fail_errno(path);
    for (const std::string& spelling : {real_path_of(folder), plainest_path(path)}) {
      if (spelling == kTmp || spelling == kShm)
        return fail(fmt::format("allot's own files lie right in {}; move them to a folder", spelling));
      if (is_covered(spelling)) kept.push_back({open_folder(path), spelling});
    }
  }
  // Any other folder is not touched, since it may be on a file server that hangs.
  if (Fd folder =
          is_covered(plainest_path(plan.work_dir)) ? open_folder_as(plan.owner, plan.work_dir) : Fd{}) {
    std::string path = real_path_of(folder);
    if (path != kTmp && path != kShm) kept.push_back({std::move(folder), std::move(path), true});
  }
  // Outer ones come first, so that no mount point is made inside one of them.
  std::sort(kept.begin(), kept.end(), [](const Kept& a, const Kept& b) { return a.path < b.path; });
  return kept;
}

Result<> bind(const Fd& folder, const std::string& path) {
  if (::mount(link_to(folder).c_str(), path.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0) return {};
  return fail_errno("cannot mount on " + path);
}

// In a /tmp or /dev/shm that no user has yet touched.
Result<> make_mount_point(const std::string& path) {
  std::string folder;
  for (const std::string_view part : split(path, '/')) {
    folder.append("/").append(part);
    const bool made = ::mkdir(folder.c_str(), 0755) == 0;
    if (made ? ::chmod(folder.c_str(), 0755) != 0 : errno != EEXIST) return fail_errno(folder);
  }
  return {};
}

std::pair<dev_t, ino_t> root_folder() {
  struct stat facts{};
  ::stat("/", &facts);
  return {facts.st_dev, facts.st_ino};
}

}  // namespace

Result<PrivateMounts> PrivateMounts::make(const MountPlan& plan) {
  const Fd hosts{::open(kOwnNamespace, O_RDONLY | O_CLOEXEC)};
  const auto root = root_folder();
  if (!hosts || ::unshare(CLONE_NEWNS) != 0)
    return fail_errno("cannot make a mount namespace, which takes CAP_SYS_ADMIN");
  PrivateMounts mounts;
  const auto furnished = mounts.furnish(plan);
  if (::setns(hosts.get(), CLONE_NEWNS) != 0) return fail_errno("cannot leave a mount namespace");
  if (root_folder() != root) return fail("the agent is in a chroot, which jobs would leave; run it outside");
  ALLOT_TRY(furnished);
  return mounts;
}

// A folder can be mounted only from a descriptor that was opened in the same namespace.
Result<> PrivateMounts::furnish(const MountPlan& plan) {
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0)
    return fail_errno("cannot keep a job's mounts from the host");
  const Fd tmp = open_folder(plan.tmp_folder);
  if (!tmp) return fail_errno(plan.tmp_folder);
  const auto kept = open_folders_to_keep(plan);
  ALLOT_TRY(kept);
  ALLOT_TRY(bind(tmp, kTmp));
  const std::string options =
      plan.shm_bytes > 0 ? fmt::format("mode=1777,size={}", plan.shm_bytes) : "mode=1777";
  if (::mount("tmpfs", kShm, "tmpfs", MS_NOSUID | MS_NODEV, options.c_str()) != 0)
    return fail_errno("cannot mount on /dev/shm");
  for (const Kept& each : *kept) {
    if (!is_private(each.path)) continue;
    auto bound = make_mount_point(each.path).and_then([&] { return bind(each.folder, each.path); });
    // A user can choose a folder that cannot be mounted. That must fail their job, and not drain the node.
    if (!bound && !each.is_users_choice) return bound;
    if (bound) kept_.push_back(each.path);
    if (!bound) ::rmdir(each.path.c_str());
  }
  namespace_.reset(::open(kOwnNamespace, O_RDONLY | O_CLOEXEC));
  return namespace_ ? Result<>{} : fail_errno(kOwnNamespace);
}

bool PrivateMounts::is_private(std::string_view path) const {
  const std::string plain = plainest_path(path);
  return is_covered(plain) && std::none_of(kept_.begin(), kept_.end(), [&](const std::string& folder) {
           return lies_within(plain, folder);
         });
}

Result<> share_host_mounts() {
  // A line is "ID PARENT DEVICE ROOT MOUNT OPTIONS [shared:N]... - TYPE SOURCE OPTIONS".
  const std::string mounts = read_small("/proc/self/mountinfo");
  for (const std::string_view line : split(mounts, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() > 6 && words[4] == "/" && words[6].starts_with("shared:")) return {};
  }
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_SHARED, nullptr) == 0) return {};
  return fail_errno("cannot share this host's mounts with jobs");
}

}  // namespace allot::host
