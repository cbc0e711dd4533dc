#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>

#include "backup/backup.h"
#include "backup/files.h"
#include "daemon/folders.h"
#include "trust/authority.h"
#include "trust/files.h"
#include "wire/places.h"

namespace allot::backup {
namespace {

// More than nearly any cluster gives out between two backups.
constexpr std::uint32_t kIdsSkipped = 1'000'000;

// The folder's own are newer: they know of the hosts that have joined or been revoked since.
bool has_same_keys(const Path& state_dir, const Path& folder) {
  const Path key = Path{wire::kAuthorityFolder} / "key.pem";
  return trust::Authority::open(state_dir) && trust::HostFolder::open(state_dir) &&
         trust::read_private_file(state_dir / key).value_or("") ==
             trust::read_private_file(folder / key).value_or("?");
}

bool keeps_site_in_state_folder(const Path& folder) {
  const auto host = trust::HostFolder::open(folder);
  return host && host->membership().site_file == kSiteName;
}

// The store always, and the rest where the state folder lacks it or has another cluster's. The store is last.
std::vector<std::string> parts_to_restore(const Path& folder, const Checked& backup, const Path& state_dir) {
  const bool needs_keys = is_there(folder / wire::kAuthorityFolder) && !has_same_keys(state_dir, folder);
  std::vector<std::string> parts;
  if (needs_keys) parts = {wire::kAuthorityFolder, wire::kHostFolder};
  if (is_there(folder / kSiteName) && keeps_site_in_state_folder(folder) &&
      (needs_keys || !is_there(state_dir / kSiteName)))
    parts.emplace_back(kSiteName);
  if (backup.has_history && (needs_keys || !is_there(state_dir / kHistoryName)))
    parts.emplace_back(kHistoryName);
  parts.emplace_back(wire::kStoreName);
  return parts;
}

Result<> stage(const std::vector<std::string>& parts, const Path& folder, const Path& staging) {
  for (const std::string& name : parts) ALLOT_TRY(copy_privately(folder / name, staging / name));
  // As `allot init` makes it, for `allot site check` and `allot guide`.
  if (is_there(staging / kSiteName) && ::chmod((staging / kSiteName).c_str(), 0644) != 0)
    return fail_errno(kSiteName);
  if (!is_there(staging / wire::kAuthorityFolder)) return {};
  // An archive or a copy may have dropped what was empty.
  for (const char* name : {"hosts", "tokens"})
    ALLOT_TRY(trust::make_private_folder(staging / wire::kAuthorityFolder / name));
  return {};
}

Result<> reconcile(const Path& copy, const Path& replaced, Licence licence, Restored& restored) {
  const store::Extent& own = restored.backup.contents.extent;
  const auto reached = store::furthest_extent(replaced);
  // One that is behind the backup was begun afresh, and says nothing of the time between.
  restored.guessed_ids = !reached || reached->next_id < own.next_id;
  restored.next_id = restored.guessed_ids ? JobId{number(own.next_id) + kIdsSkipped} : reached->next_id;
  const auto store = store::Store::open(copy);
  ALLOT_TRY(store);
  if (reached == own) return {};
  // A second restore must still see that the cluster has got further than the backup.
  const store::Extent furthest{restored.next_id, std::max(own.last_event, reached.value_or(own).last_event)};
  if (licence.run_again) {
    ALLOT_TRY((*store)->skip_ids_below(furthest.next_id));
    return (*store)->skip_events_past(furthest.last_event, wall_clock());
  }
  auto setback = store::set_back(**store, furthest, wall_clock());
  ALLOT_TRY(setback);
  restored.setback = std::move(*setback);
  return {};
}

// With what belongs to it. A log that was left behind would be played into the new file.
std::vector<std::string> files_of(const std::string& part) {
  std::vector<std::string> names{part + "-wal", part + "-shm", part};
  if (part == wire::kStoreName)
    names.insert(names.end(), {part + store::Receipt::kSuffix, store::kHeldListName});
  return names;
}

Result<> move_aside(const Path& file, Path& aside) {
  if (aside.empty()) {
    std::string name = file.parent_path() / "replaced-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) return fail_errno(name);
    aside = name;
  }
  return trust::rename_durably(file, aside / file.filename());
}

Result<> put_in_place(const Path& staging, const Path& state_dir, Restored& restored) {
  for (const std::string& part : restored.parts) {
    for (const std::string& name : files_of(part)) {
      if (is_there(state_dir / name)) ALLOT_TRY(move_aside(state_dir / name, restored.set_aside));
      if (is_there(staging / name)) ALLOT_TRY(trust::rename_durably(staging / name, state_dir / name));
    }
  }
  return {};
}

}  // namespace

Result<Checked> check(const Path& folder) {
  const auto wholeness = verify(folder);
  ALLOT_TRY(wholeness);
  auto contents = store::inspect(folder / wire::kStoreName);
  if (!contents) {
    const char* verdict = contents.error().system_code == EBADMSG ? " is damaged: " : " cannot be used: ";
    return fail("the store in " + folder.string() + verdict + contents.error().message);
  }
  if (*wholeness == Wholeness::whole) return Checked{std::move(*contents), is_there(folder / kHistoryName)};
  return Checked{
      std::move(*contents), false, {"the nodes' history in the backup is damaged, and is left out"}};
}

Result<Restored> restore(const Path& folder, const Path& state_dir, Licence licence) {
  ALLOT_TRY(require_own(state_dir));
  ALLOT_TRY(require_controller(state_dir));
  const auto backup = check(folder);
  ALLOT_TRY(backup);
  const auto lock = daemon::claim_state_folder(state_dir);
  ALLOT_TRY(lock);

  Restored restored{.backup = *backup, .parts = parts_to_restore(folder, *backup, state_dir)};
  const auto staging = Scratch::make(state_dir / "restoring-");
  ALLOT_TRY(staging);
  ALLOT_TRY(stage(restored.parts, folder, staging->path()));
  restored.losses = store::compare(state_dir / wire::kStoreName, folder / wire::kStoreName);
  if (restored.losses.is_of_other_cluster && !licence.other_cluster) {
    return fail(folder.string() + " is the backup of another cluster than that in " + state_dir.string() +
                ", whose jobs would all be forgotten and killed; if you mean that, add --force");
  }
  ALLOT_TRY(reconcile(staging->path() / wire::kStoreName, state_dir / wire::kStoreName, licence, restored));
  ALLOT_TRY(flush_all(staging->path()));
  if (const auto placed = put_in_place(staging->path(), state_dir, restored); !placed)
    return fail(placed.error().message + "; the restore is half done, so run it again before the daemon");

  const Path site_file = restored.backup.contents.site_file;
  if (!site_file.empty() && !is_there(site_file) && !keeps_site_in_state_folder(folder))
    restored.missing_site_file = site_file;
  return restored;
}

}  // namespace allot::backup
