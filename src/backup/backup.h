// `allot backup` and `allot restore`. docs/admin/backup.md says what they promise. All paths are absolute.
#pragma once

#include "backup/folder.h"
#include "store/upkeep/copies.h"
#include "store/upkeep/setback.h"

namespace allot::backup {

struct Taken {
  store::Contents contents;
  std::uint64_t bytes = 0;
  std::vector<std::string> parts;     // the names in the folder
  std::vector<std::string> warnings;  // of what had to be left out
};

// Whether or not a daemon runs. After a failure there is nothing at `folder`.
[[nodiscard]] Result<Taken> take(const Path& state_dir, const Path& folder);

struct Checked {
  store::Contents contents;
  bool has_history = false;  // that of the nodes, and undamaged
  std::vector<std::string> warnings;
};

// Fails if restore() would refuse the backup for what it is. Changes nothing.
[[nodiscard]] Result<Checked> check(const Path& folder);

struct Licence {
  bool run_again = false;      // nothing is held
  bool other_cluster = false;  // the backup may be another cluster's
};

struct Restored {
  Checked backup;
  store::Losses losses;
  JobId next_id{};
  bool guessed_ids = false;               // nothing showed which had been given out since
  std::optional<store::Setback> setback;  // absent if the cluster had got no further, or with `run_again`
  std::vector<std::string> parts;         // the names in the state folder that are now the backup's
  Path set_aside;                         // has what they replaced; empty if that was nothing
  Path missing_site_file;                 // the store names it, and it lies outside the state folder
};

// Nothing in the state folder is replaced before the backup has been checked and copied.
[[nodiscard]] Result<Restored> restore(const Path& folder, const Path& state_dir, Licence licence);

}  // namespace allot::backup
