#include "store/upkeep/copies.h"

#include <sqlite3.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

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

Site declared_site(Sql& sql) {
  Rows rows = sql.query("SELECT record FROM settings WHERE name = 'site'");
  const auto site = rows.next() ? decode<SiteSource>(rows.bytes(0)) : SiteSource{};
  if (!site) throw SQLite::Exception("the site's record cannot be decoded", SQLITE_CORRUPT);
  return site->declared;
}

// By the last job that the one with fewer has. No id is ever given out twice.
bool have_different_pasts(Sql& one, Sql& other) {
  constexpr const char* kLast = "SELECT coalesce(max(id), 0) FROM jobs";
  constexpr const char* kSubmitted = "SELECT submitted FROM jobs WHERE id = ? AND attempt = 0";
  const JobId job = std::min(*one.number<JobId>(kLast), *other.number<JobId>(kLast));
  const auto in_one = one.number(kSubmitted, job);
  const auto in_other = other.number(kSubmitted, job);
  return in_one && in_other && *in_one != *in_other;
}

// Leaves out those that come back by themselves, and those whose fault would be found again.
std::set<std::string> nodes_taken_out(Sql& sql) {
  const auto awaits_a_person = [](const NodeMark& mark) {
    using enum NodeMark::Kind;
    return mark.kind == administrator || mark.kind == fault || mark.kind == suspect;
  };
  std::set<std::string> names;
  for (Rows rows = sql.query("SELECT record FROM nodes"); rows.next();) {
    const auto node = decode<NodeStatus>(rows.bytes(0));
    if (node && std::ranges::any_of(node->marks, awaits_a_person)) names.insert(node->name);
  }
  return names;
}

Losses losses_of(Sql& store, Sql& copy) {
  Losses losses{have_different_pasts(store, copy)};
  Rows rows = store.query("SELECT id FROM jobs WHERE ended = ? AND submission >= ? ORDER BY id", kNotEnded,
                          extent_of(copy).next_id);
  while (rows.next()) losses.later_jobs.push_back(rows.number<JobId>(0));
  std::ranges::set_difference(nodes_taken_out(store), nodes_taken_out(copy),
                              std::back_inserter(losses.drains));
  return losses;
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
    const Site site = declared_site(sql);
    const auto changed =
        sql.number<Millis>("SELECT time FROM events WHERE job > 0 ORDER BY rowid DESC LIMIT 1");
    return Contents{
        .extent = extent,
        .unfinished_jobs = *sql.number<std::uint64_t>("SELECT count(*) FROM jobs WHERE ended = ?", kNotEnded),
        .site_file = site.file,
        .cluster = site.name,
        .last_change = changed ? std::optional{Instant{*changed}} : std::nullopt,
        .is_of_old_format = format_of(sql) < newest_format()};
  };
  return guarded(read, plain_fault);
}

Losses compare(const std::string& path, const std::string& copy) {
  const auto read = [&] {
    Sql store = open_to_read(path);
    Sql other = open_to_read(copy);
    return losses_of(store, other);
  };
  return guarded(read).value_or(Losses{});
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
