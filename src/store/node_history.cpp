#include "store/node_history.h"

#include <sqlite3.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/codec.h"
#include "model/watch/blend.h"
#include "store/sql.h"

namespace allot::store {
namespace {

constexpr std::int64_t kApplicationId = 0x616c6c68;  // "allh"
constexpr std::int64_t kFormat = 1;

// Time comes before the node in the key, so that a sample of a thousand nodes writes a few pages, and not a
// thousand. `samples` is how many of the finest points a row stands for.
constexpr const char* kTables = R"sql(
  CREATE TABLE points (
    period INTEGER, time INTEGER, node TEXT, samples INTEGER NOT NULL, record BLOB NOT NULL,
    PRIMARY KEY (period, time, node)) STRICT, WITHOUT ROWID;
)sql";

template <class Work>
auto attempt(const Work& work) {
  return guarded(work, plain_fault);
}

void prepare(Sql& sql) {
  const bool is_blank = sql.number("SELECT count(*) FROM sqlite_schema") == 0;
  if (!is_blank && sql.number("PRAGMA application_id") != kApplicationId)
    throw SQLite::Exception("it is another program's database");
  if (const std::int64_t format = *sql.number("PRAGMA user_version"); format > kFormat) {
    throw SQLite::Exception("a newer allot wrote it, in format " + std::to_string(format) +
                            ", and this one reads up to format " + std::to_string(kFormat));
  }
  // A power cut may lose the last points, which is better than a flush of the jobs' disk for each sample.
  SQLite::Database& database = sql.database();
  database.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304");
  if (!is_blank) return;
  SQLite::Transaction transaction{database};
  database.exec(kTables);
  database.exec("PRAGMA application_id = " + std::to_string(kApplicationId) +
                "; PRAGMA user_version = " + std::to_string(kFormat));
  transaction.commit();
}

Result<std::unique_ptr<Sql>> connect(const std::string& path) {
  return attempt([&] {
    auto sql = std::make_unique<Sql>(path, SQLite::OPEN_READWRITE);
    prepare(*sql);
    return sql;
  });
}

Instant start_of(Seconds period, Instant within) { return within - within.time_since_epoch() % period; }
Instant oldest_kept(Seconds period, Instant now) { return start_of(period, now) - period * kPointsPerTier; }

HistoryPoint decode_point(std::string_view record) {
  const auto point = codec::decode<HistoryPoint>(record);
  if (!point) throw SQLite::Exception("a record is damaged", SQLITE_CORRUPT);
  return *point;
}

void write(Sql& sql, Seconds period, Instant time, const std::string& node, std::uint64_t samples,
           const HistoryPoint& point) {
  sql.run("INSERT OR REPLACE INTO points VALUES (?, ?, ?, ?, ?)", period.count(), time, node, samples,
          Blob{codec::encode(point)});
}

// The time of a tier's first point in the window, whichever node's it is.
std::optional<Instant> first_in(Sql& sql, Seconds period, Window window) {
  const auto time = sql.number<Millis>(
      "SELECT time FROM points WHERE period = ? AND time >= ? AND time < ? ORDER BY time LIMIT 1",
      period.count(), window.start, window.end);
  return time ? std::optional{Instant{*time}} : std::nullopt;
}

void condense(Sql& sql, Seconds fine, Seconds coarse, Instant start) {
  std::map<std::string, Blend> by_node;
  for (Rows rows =
           sql.query("SELECT node, record, samples FROM points WHERE period = ? AND time >= ? AND time < ?",
                     fine.count(), start, Instant{start + coarse});
       rows.next();) {
    by_node[std::string{rows.bytes(0)}].add(decode_point(rows.bytes(1)),
                                            std::max<std::uint32_t>(rows.number<std::uint32_t>(2), 1));
  }
  for (const auto& [node, blend] : by_node) write(sql, coarse, start, node, blend.weight(), blend.mean());
}

// Gives the coarse tier each period that has ended since its last, however long the controller was away. What
// lies ahead of a clock that was set back is left for when its time comes.
void catch_up(Sql& sql, Seconds fine, Seconds coarse, Instant now) {
  Window lacking{Instant{}, start_of(coarse, now)};
  const auto last =
      sql.number<Millis>("SELECT time FROM points WHERE period = ? AND time < ? ORDER BY time DESC LIMIT 1",
                         coarse.count(), lacking.end);
  if (last) lacking.start = Instant{*last} + coarse;
  while (const auto first = first_in(sql, fine, lacking)) {
    condense(sql, fine, coarse, start_of(coarse, *first));
    lacking.start = start_of(coarse, *first) + coarse;
  }
}

// Whether a coarser tier knows of a time after `since` that this one has forgotten.
bool falls_short(Sql& sql, std::size_t tier, Instant since, Instant now) {
  const Instant reach = oldest_kept(kHistoryTiers[tier], now);
  const auto knows_more = [&](Seconds coarse) {
    return first_in(sql, coarse, {start_of(coarse, since), start_of(coarse, reach)}).has_value();
  };
  return std::any_of(kHistoryTiers.begin() + tier + 1, kHistoryTiers.end(), knows_more);
}

std::optional<HistoryPoint> point_at(Sql& sql, Seconds period, Instant time, const std::string& node) {
  Rows rows = sql.query("SELECT record FROM points WHERE period = ? AND time = ? AND node = ?",
                        period.count(), time, node);
  if (!rows.next()) return std::nullopt;
  HistoryPoint point = decode_point(rows.bytes(0));
  point.time = time;
  point.period = period;
  return point;
}

}  // namespace

Result<std::unique_ptr<NodeHistory>> NodeHistory::open(const std::string& path) {
  if (::mknod(path.c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST) return fail_errno("cannot create it");
  auto sql = connect(path);
  ALLOT_TRY(sql);
  return std::unique_ptr<NodeHistory>{new NodeHistory{std::move(*sql)}};
}

Result<std::unique_ptr<NodeHistory>> NodeHistory::in_memory() {
  auto sql = connect(":memory:");
  ALLOT_TRY(sql);
  return std::unique_ptr<NodeHistory>{new NodeHistory{std::move(*sql)}};
}

NodeHistory::NodeHistory(std::unique_ptr<Sql> sql) : sql_(std::move(sql)) {}
NodeHistory::~NodeHistory() = default;

Result<> NodeHistory::record(Instant now, const std::vector<NodePoint>& points) {
  return attempt([&] {
    SQLite::Transaction transaction{sql_->database()};
    const Seconds finest = kHistoryTiers.front();
    for (const auto& [node, point] : points) write(*sql_, finest, start_of(finest, now), node, 1, point);
    for (std::size_t tier = 1; tier < kHistoryTiers.size(); ++tier)
      catch_up(*sql_, kHistoryTiers[tier - 1], kHistoryTiers[tier], now);
    for (const Seconds period : kHistoryTiers)
      sql_->run("DELETE FROM points WHERE period = ? AND time < ?", period.count(), oldest_kept(period, now));
    transaction.commit();
  });
}

Result<HistorySeries> NodeHistory::read(const std::string& node, Instant since, Instant now) {
  return attempt([&] {
    Instant from = std::clamp(since, oldest_kept(kHistoryTiers.back(), now), now);
    std::size_t coarsest = 0;
    while (falls_short(*sql_, coarsest, from, now)) ++coarsest;
    HistorySeries series;
    for (std::size_t tier = coarsest + 1; tier-- > 0;) {
      const Seconds period = kHistoryTiers[tier];
      for (Instant time = std::max(start_of(period, from), oldest_kept(period, now)); time <= now;
           time += period) {
        const auto point = point_at(*sql_, period, time, node);
        if (!point) continue;
        series.points.push_back(*point);
        from = time + period;
      }
    }
    return series;
  });
}

}  // namespace allot::store
