// Whole folders, copied and moved so that none is found half made.
#pragma once

#include <vector>

#include "backup/folder.h"

namespace allot::backup {

// A private folder that is removed, with whatever is left in it, unless it has been renamed by then.
class Scratch {
 public:
  // Its name is `prefix` and a few more letters.
  [[nodiscard]] static Result<Scratch> make(const Path& prefix);
  Scratch(Scratch&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  explicit Scratch(Path path) : path_(std::move(path)) {}

  Path path_;
};

// Also a link that leads nowhere.
[[nodiscard]] bool is_there(const Path& path);

// At any depth, relative to the folder and sorted. Fails if there is anything but plain files and folders.
[[nodiscard]] Result<std::vector<Path>> files_in(const Path& folder);

// A file or a folder, for its owner alone. Passes over what a daemon is just writing, whose names end in
// .new.
[[nodiscard]] Result<> copy_privately(const Path& from, const Path& to);

// Makes the folder and all in it survive a power cut. Gives the size of its files.
[[nodiscard]] Result<std::uint64_t> flush_all(const Path& folder);

// For root: no user may be able to put a folder of their own in this one's place. Requires: it has no links.
[[nodiscard]] Result<> require_safe_place(const Path& folder);
// Whoever else opened it could leave files there that its daemon cannot use.
[[nodiscard]] Result<> require_own(const Path& state_dir);
// Fails for an agent's folder.
[[nodiscard]] Result<> require_controller(const Path& state_dir);

}  // namespace allot::backup
