#include "store/upkeep/copies.h"

#include <sqlite3.h>
#include <sys/stat.h>

#include "store/records.h"
#include "store/schema.h"
#include "store/upkeep/counters.h"

namespace allot::store {
namespace {

constexpr std::size_t kFirstFormatWithCounters = 3;

// SQLite deletes the log of an empty file as it opens it.
Sql open_to_read(const std::string& path) {
  if (struct stat file{}; ::stat(path.c_str(), &file) == 0 && file.st_size == 0)
    throw SQLite::Exception("the file is empty", SQLITE_CORRUPT);
  return {path, SQLite::OPEN_READONLY};
}

std::string site_file_of(Sql& sql) {
  Rows rows = sql.query("SELECT record FROM settings WHERE name = 'site'");
  const auto site = rows.next() ? decode<SiteSource>(rows.bytes(0)) : SiteSource{};
  if (!site) throw SQLite::Exception("the site's record cannot be decoded", SQLITE_CORRUPT);
  return site->declared.file;
}

}  // namespace

Extent extent_of(Sql& sql) {
  const auto least =
      format_of(sql) < kFirstFormatWithCounters ? std::nullopt : counter(sql, Counter::next_id);
  return {*sql.number<JobId>("SELECT max(?, (SELECT coalesce(max(id), 0) + 1 FROM jobs))", least.value_or(1)),
          *sql.number("SELECT max(rowid) FROM events")};
}

void require_sound(Sql& sql) {
  Rows rows = sql.query("PRAGMA integrity_check(1)");
  const std::string_view finding = rows.next() ? rows.bytes(0) : "";
  // Its first line only names the database.
  if (finding != "ok")
    throw SQLite::Exception(std::string{finding.substr(finding.rfind('\n') + 1)}, SQLITE_CORRUPT);
}

Result<> copy_database(const std::string& from, const std::string& to) {
  return guarded([&] { open_to_read(from).run("VACUUM INTO ?", to); }, plain_fault);
}

Result<Contents> inspect(const std::string& path) {
  const auto read = [&] {
    Sql sql = open_to_read(path);
    const Extent extent = extent_of(sql);
    require_sound(sql);
    return Contents{extent,
                    *sql.number<std::uint64_t>("SELECT count(*) FROM jobs WHERE ended = ?", kNotEnded),
                    site_file_of(sql)};
  };
  return guarded(read, plain_fault);
}

std::optional<Extent> furthest_extent(const std::string& path) {
  const auto stored = guarded([&] {
    Sql sql = open_to_read(path);
    return extent_of(sql);
  });
  const auto noted = Receipt::read(path);
  if (!stored || !noted) return stored ? *stored : noted;
  return Extent{std::max(stored->next_id, noted->next_id), std::max(stored->last_event, noted->last_event)};
}

}  // namespace allot::store
