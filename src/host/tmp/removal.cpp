#include "host/tmp/removal.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <vector>

#include "base/os/fd.h"
#include "base/text/strings.h"

namespace allot::host {
namespace {

constexpr int kFolderFlags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
// A file server's listing may skip entries while others are being removed.
constexpr int kPasses = 3;

struct Inode {
  dev_t device = 0;
  ino_t number = 0;

  friend bool operator==(const Inode&, const Inode&) = default;
};

std::optional<Inode> inode_of(int fd) {
  struct stat facts{};
  return ::fstat(fd, &facts) == 0 ? std::optional{Inode{facts.st_dev, facts.st_ino}} : std::nullopt;
}

// Kernels before 5.8 do not say. There it is enough that rmdir() has just had no such complaint.
bool is_mount(int fd) {
  struct statx facts{};
  return ::statx(fd, "", AT_EMPTY_PATH, 0, &facts) == 0 &&
         (facts.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

// One pass. It keeps only the folder that it is in open, and makes sure of each one that it climbs back to.
class Walk {
 public:
  explicit Walk(int parent) : here_(::fcntl(parent, F_DUPFD_CLOEXEC, 0)) {}

  Result<> remove(const std::string& name) {
    const auto top = inode_of(here_.get());
    if (!top) return fail_errno(name);
    levels_.push_back({*top});
    remove_or_keep_for_later(name.c_str());
    while (levels_.size() > 1 || !levels_.back().full_folders.empty()) {
      if (levels_.back().full_folders.empty()) {
        ALLOT_TRY(climb());
      } else {
        descend();
      }
    }
    return outcome_;
  }

 private:
  struct Level {
    Inode inode;
    std::vector<std::string> full_folders;  // the last is the one that is being emptied
  };

  void note_failure(std::string_view name) {
    if (errno == ENOENT || !outcome_) return;
    const int code = errno;
    outcome_ =
        code == EBUSY ? fail(printable(name) + " is a mount, or is in use") : fail_errno(printable(name));
    outcome_.error().system_code = code;
  }

  void remove_or_keep_for_later(const char* name) {
    if (::unlinkat(here_.get(), name, 0) == 0) return;
    if (errno == EISDIR && ::unlinkat(here_.get(), name, AT_REMOVEDIR) == 0) return;
    if (errno != ENOTEMPTY && errno != EEXIST) return note_failure(name);
    levels_.back().full_folders.emplace_back(name);
  }

  void descend() {
    std::vector<std::string>& names = levels_.back().full_folders;
    Fd folder{::openat(here_.get(), names.back().c_str(), kFolderFlags)};
    const auto inode = folder ? inode_of(folder.get()) : std::nullopt;
    if (!inode || is_mount(folder.get())) {
      if (inode) errno = EBUSY;
      note_failure(names.back());
      return names.pop_back();
    }
    here_ = std::move(folder);
    levels_.push_back({*inode});
    remove_entries();
  }

  void remove_entries() {
    Fd copy{::fcntl(here_.get(), F_DUPFD_CLOEXEC, 0)};
    DIR* listing = copy ? ::fdopendir(copy.get()) : nullptr;
    if (listing == nullptr) return note_failure("a folder");
    copy.release();
    while (const dirent* entry = ::readdir(listing)) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") remove_or_keep_for_later(entry->d_name);
    }
    ::closedir(listing);
  }

  Result<> climb() {
    levels_.pop_back();
    here_.reset(::openat(here_.get(), "..", kFolderFlags));
    if (inode_of(here_.get()) != levels_.back().inode) return fail("a folder was moved meanwhile");
    std::vector<std::string>& names = levels_.back().full_folders;
    if (::unlinkat(here_.get(), names.back().c_str(), AT_REMOVEDIR) != 0) note_failure(names.back());
    names.pop_back();
    return {};
  }

  Fd here_;
  std::vector<Level> levels_;
  Result<> outcome_;
};

}  // namespace

Result<> remove_tree(int parent, const std::string& name) {
  auto removed = Walk{parent}.remove(name);
  for (int pass = 1; pass < kPasses && !removed && removed.error().system_code == ENOTEMPTY; ++pass)
    removed = Walk{parent}.remove(name);
  return removed;
}

}  // namespace allot::host
