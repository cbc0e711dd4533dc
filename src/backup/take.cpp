#include <cerrno>

#include "backup/backup.h"
#include "backup/files.h"
#include "trust/files.h"
#include "wire/places.h"

namespace allot::backup {
namespace {

Result<store::Contents> copy_store(const Path& store, const Path& copy) {
  auto contents = store::copy_database(store, copy).and_then([&] { return store::inspect(copy); });
  if (contents) return contents;
  const Error& error = contents.error();
  if (error.system_code != EBADMSG) return fail("cannot copy " + store.string() + ": " + error.message);
  return fail(store.string() + " is damaged (" + error.message +
              "), so no backup is made. Keep your earlier ones: `man allot-restore` says how to go on");
}

// No token is kept, so that none that has been withdrawn comes back.
Result<> copy_keys(const Path& state_dir, const Path& copy) {
  const Path authority = wire::kAuthorityFolder;
  ALLOT_TRY(trust::make_private_folder(copy / authority));
  for (const Path& name :
       {authority / "key.pem", authority / "charter", authority / "hosts", Path{wire::kHostFolder}})
    ALLOT_TRY(copy_privately(state_dir / name, copy / name));
  return {};
}

// A cluster can be brought back without it.
void note_extra(const Result<>& copied, const Path& from, const Path& copy, Taken& taken) {
  if (copied) return taken.parts.push_back(copy.filename());
  taken.warnings.push_back(from.string() + " is left out: " + copied.error().message);
  std::error_code ignored;
  std::filesystem::remove(copy, ignored);
}

Result<Taken> fill(const Path& state_dir, const Path& copy) {
  auto contents = copy_store(state_dir / wire::kStoreName, copy / wire::kStoreName);
  ALLOT_TRY(contents);
  Taken taken{.contents = std::move(*contents), .parts = {wire::kStoreName}};
  if (const Path history = state_dir / kHistoryName; is_there(history))
    note_extra(store::copy_database(history, copy / kHistoryName), history, copy / kHistoryName, taken);
  if (const Path site = taken.contents.site_file; !site.empty())
    note_extra(copy_privately(site, copy / kSiteName), site, copy / kSiteName, taken);
  if (is_there(state_dir / wire::kAuthorityFolder)) {
    ALLOT_TRY(copy_keys(state_dir, copy));
    taken.parts.insert(taken.parts.end(), {wire::kAuthorityFolder, wire::kHostFolder});
  }
  return taken;
}

}  // namespace

Result<Taken> take(const Path& state_dir, const Path& folder) {
  ALLOT_TRY(require_own(state_dir));
  ALLOT_TRY(require_controller(state_dir));
  if (!is_there(state_dir / wire::kStoreName))
    return fail(state_dir.string() + " has no store; name the cluster's state folder with --state");
  if (is_there(folder)) return fail(folder.string() + " exists already; give the backup a new name");
  const auto scratch = Scratch::make(folder.string() + ".unfinished-");
  ALLOT_TRY(scratch);
  auto taken = fill(state_dir, scratch->path());
  ALLOT_TRY(taken);
  const auto bytes = seal(scratch->path());
  ALLOT_TRY(bytes);
  taken->bytes = *bytes;
  ALLOT_TRY(trust::rename_durably(scratch->path(), folder));
  return taken;
}

}  // namespace allot::backup
