#include "host/tmp/folders.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/check.h"
#include "base/text/strings.h"
#include "host/files.h"
#include "host/process/programs.h"
#include "host/tmp/removal.h"

namespace allot::host {
namespace {

constexpr std::string_view kShelfPrefix = "/allot-tmp.";
constexpr int kFolderFlags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
// The job's CPUs and memory stay taken meanwhile.
constexpr Seconds kRemovalPatience{60};

std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// Its owner, or whoever may write to it, could put something else in the shelf's place.
Result<> check_site_folder(const std::string& folder) {
  struct stat facts{};
  if (::stat(folder.c_str(), &facts) != 0) return fail_errno(folder);
  if (facts.st_uid != 0) {
    return fail(fmt::format(
        "{} belongs to user {}; give it to root, and export it with no_root_squash if it is remote", folder,
        facts.st_uid));
  }
  if ((facts.st_mode & (S_IWGRP | S_IWOTH)) != 0 && (facts.st_mode & S_ISVTX) == 0)
    return fail(fmt::format("users can rename what is in {0}; run chmod +t {0}", folder));
  return {};
}

Result<Fd> open_shelf(const std::string& shelf) {
  Fd folder{::open(shelf.c_str(), kFolderFlags)};
  struct stat facts{};
  if (!folder || ::fstat(folder.get(), &facts) != 0) return fail_errno(shelf);
  if (facts.st_uid != 0 || (facts.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    return fail(fmt::format(
        "{} is not root's alone; remove it, and export its file system with no_root_squash if that is remote",
        shelf));
  }
  return folder;
}

// A run is in the spool before its folder is made.
bool is_stray(const std::string& shelf, const std::string& name, const Spool& spool) {
  const auto parts = split(name, '.');
  const auto job = parts.size() == 3 ? parse_u32(parts[0]) : std::nullopt;
  const auto attempt = job ? parse_u32(parts[1]) : std::nullopt;
  if (!attempt) return false;
  const std::string node = shelf.substr(shelf.rfind(kShelfPrefix) + kShelfPrefix.size());
  const auto journal = spool.folder({node, {JobId{*job}, *attempt}}).records();
  if (!journal) return false;
  const Launched* launched = unfinished_launch(*journal);
  return launched == nullptr || last_part(launched->tmp_folder) != name;
}

}  // namespace

std::string tmp_shelf(const std::string& folder, const std::string& node) {
  return fmt::format("{}{}{}", folder == "/" ? "" : folder, kShelfPrefix, node);
}

std::string name_tmp_folder(const std::string& folder, const RunKey& key) {
  std::uint64_t token = 0;
  ALLOT_CHECK(::getrandom(&token, sizeof token, 0) == sizeof token);
  return fmt::format("{}/{}.{}.{:016x}", tmp_shelf(folder, key.node), number(key.run.job), key.run.attempt,
                     token);
}

Chore tmp_removal(const std::string& path) {
  return {.name = "the removal of " + path,
          .command = {beside_own_program("allot-tmp"), "remove", path},
          .timeout = kRemovalPatience};
}

Result<Fd> make_shelf(const std::string& shelf) {
  const std::string folder = shelf.rfind('/') == 0 ? "/" : parent_of(shelf);
  if (::access(folder.c_str(), F_OK) != 0 && ::mkdir(folder.c_str(), 0755) != 0 && errno != EEXIST)
    return fail_errno("cannot make " + folder);
  ALLOT_TRY(check_site_folder(folder));
  if (::mkdir(shelf.c_str(), 0700) != 0 && errno != EEXIST) return fail_errno("cannot make " + shelf);
  return open_shelf(shelf);
}

Result<Fd> make_tmp_folder(const std::string& path) {
  const auto shelf = make_shelf(parent_of(path));
  ALLOT_TRY(shelf);
  const std::string name = last_part(path);
  if (::mkdirat(shelf->get(), name.c_str(), 0700) != 0) return fail_errno("cannot make " + path);
  Fd folder{::openat(shelf->get(), name.c_str(), kFolderFlags)};
  if (!folder || ::fchmod(folder.get(), 01777) != 0) return fail_errno(path);
  ::flock(folder.get(), LOCK_SH | LOCK_NB);  // not every file system has locks
  return folder;
}

Result<> remove_tmp_folder(const std::string& path) {
  const auto shelf = open_shelf(parent_of(path));
  if (!shelf && shelf.error().system_code == ENOENT) return {};
  ALLOT_TRY(shelf);
  return remove_tree(shelf->get(), last_part(path));
}

Result<> remove_strays(const std::string& shelf, const Spool& spool) {
  const auto entries = subfolders(shelf);
  if (!entries && entries.error().system_code == ENOENT) return {};
  ALLOT_TRY(entries);
  Result<> outcome;
  for (const Subfolder& entry : *entries) {
    if (!is_stray(shelf, entry.name, spool)) continue;
    if (const auto removed = remove_tmp_folder(shelf + '/' + entry.name); !removed)
      outcome = fail(fmt::format("in {}/{}, {}", shelf, printable(entry.name), removed.error().message));
  }
  return outcome;
}

}  // namespace allot::host
