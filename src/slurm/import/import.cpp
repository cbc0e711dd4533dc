#include "slurm/import/import.h"

#include <sys/stat.h>

#include <cerrno>

#include "slurm/import/convert/convert.h"
#include "slurm/import/live_records.h"
#include "slurm/import/read/files.h"
#include "slurm/import/read/text.h"
#include "slurm/import/write/site_text.h"

namespace allot::slurm {
namespace {

// Names slurm.conf itself, and the files that `allot export slurm` puts beside it.
Sources completed(Sources sources) {
  if (sources.conf.empty()) return sources;
  if (struct stat status{}; ::stat(sources.conf.c_str(), &status) == 0 && S_ISDIR(status.st_mode))
    sources.conf += sources.conf.ends_with('/') ? "slurm.conf" : "/slurm.conf";
  const bool has_accounting = !sources.accounting_files.empty();
  for (const char* name : {"qos.sh", "sacctmgr.cfg"}) {
    if (const auto path = file_beside(sources.conf, name); path && !has_accounting)
      sources.accounting_files.push_back(*path);
  }
  if (sources.reservations_file.empty())
    sources.reservations_file = file_beside(sources.conf, "reservations.sh").value_or("");
  return sources;
}

Result<Records> read_cluster(const Sources& sources, Imported& imported) {
  Records records;
  if (!sources.conf.empty())
    return read_conf(sources.conf, records, imported.files).map([&] { return std::move(records); });
  auto live = read_live_records(ask(site_queries(std::nullopt), Freshness::live), std::nullopt);
  if (!live && live.error().system_code == ENOENT)
    return fail(live.error().message + ". To import files, name slurm.conf or its folder");
  ALLOT_TRY(live);
  imported.unread = std::move(live->unread);
  if (!sources.accounting_files.empty()) {
    live->records.qos.clear();
    live->records.associations.clear();
  }
  return std::move(live->records);
}

void note_missing_files(const Sources& sources, const Records& records, const Traits& traits,
                        Imported& imported) {
  if (sources.conf.empty()) return;
  if (traits.has_accounting && records.associations.empty())
    imported.unread.emplace_back(
        "No accounts were read: give --dump the file of `sacctmgr dump CLUSTER file=FILE`.");
  if ((traits.has_accounting || !records.associations.empty()) && records.qos.empty())
    imported.unread.emplace_back(
        "No QOS were read, and older dumps have none: give --dump what `sacctmgr -P show qos` prints.");
  if (sources.reservations_file.empty())
    imported.unread.emplace_back(
        "No reservations were read: give --reservations what `scontrol show reservation` prints.");
}

}  // namespace

Result<Imported> import_site(const Sources& given, Instant now) {
  const Sources sources = completed(given);
  Imported imported;
  auto records = read_cluster(sources, imported);
  ALLOT_TRY(records);
  for (const std::string& path : sources.accounting_files) {
    ALLOT_TRY(read_accounting(path, *records));
    imported.files.push_back(path);
  }
  if (!sources.reservations_file.empty()) {
    ALLOT_TRY(read_reservations(sources.reservations_file, now, *records));
    imported.files.push_back(sources.reservations_file);
  }
  auto converted = convert(*records);
  if (!converted) {
    const auto& [setting, why] = converted.error();
    const std::string shown = Omission{.setting = setting}.what();
    return fail_at(setting.origin, shown + (setting.value.empty() ? " has no value: " : ": ") + why);
  }
  note_missing_files(sources, *records, converted->traits, imported);
  imported.omissions = std::move(converted->omissions);
  ALLOT_TRY(write_site_text(converted->site, *records, imported));
  return imported;
}

}  // namespace allot::slurm
