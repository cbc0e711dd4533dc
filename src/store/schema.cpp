#include "store/schema.h"

#include <spdlog/spdlog.h>

#include <array>

namespace allot::store {
namespace {

constexpr std::int64_t kApplicationId = 0x616c6c74;  // "allt"

// Entry N turns format N into format N + 1. A released entry is never edited.
// A `record` is a struct of src/model as base/codec.h encodes it; the other columns exist to find it.
constexpr std::array kMigrations{R"sql(
  CREATE TABLE blobs (id INTEGER PRIMARY KEY, hash INTEGER NOT NULL, bytes BLOB NOT NULL) STRICT;
  CREATE INDEX blobs_by_hash ON blobs (hash);

  CREATE TABLE submissions (
    id INTEGER PRIMARY KEY, user INTEGER NOT NULL, token INTEGER,
    script INTEGER NOT NULL REFERENCES blobs, context INTEGER NOT NULL REFERENCES blobs,
    record BLOB NOT NULL, arguments BLOB NOT NULL) STRICT;
  CREATE UNIQUE INDEX submissions_by_token ON submissions (user, token);

  CREATE TABLE jobs (
    id INTEGER, attempt INTEGER, submission INTEGER NOT NULL REFERENCES submissions, task INTEGER NOT NULL,
    user INTEGER NOT NULL, submitted INTEGER NOT NULL, ended INTEGER NOT NULL, record BLOB NOT NULL,
    PRIMARY KEY (id, attempt)) STRICT, WITHOUT ROWID;
  CREATE INDEX jobs_by_submission ON jobs (submission, task);
  CREATE INDEX jobs_by_end ON jobs (ended);
  CREATE INDEX jobs_by_user ON jobs (user, ended);
  CREATE VIEW latest_jobs AS SELECT * FROM jobs
    WHERE NOT EXISTS (SELECT 1 FROM jobs AS later WHERE later.id = jobs.id AND later.attempt > jobs.attempt);

  CREATE TABLE steps (
    job INTEGER, attempt INTEGER, step INTEGER, record BLOB NOT NULL,
    PRIMARY KEY (job, attempt, step)) STRICT, WITHOUT ROWID;
  CREATE TABLE samples (job INTEGER NOT NULL, attempt INTEGER NOT NULL, record BLOB NOT NULL) STRICT;
  CREATE INDEX samples_by_run ON samples (job, attempt);
  CREATE TABLE events (
    time INTEGER NOT NULL, job INTEGER NOT NULL, attempt INTEGER NOT NULL, kind INTEGER NOT NULL,
    actor INTEGER) STRICT;

  CREATE TABLE nodes (name TEXT PRIMARY KEY, record BLOB NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE associations (user INTEGER, account TEXT, PRIMARY KEY (user, account)) STRICT, WITHOUT ROWID;
  CREATE TABLE settings (name TEXT PRIMARY KEY, record BLOB NOT NULL) STRICT, WITHOUT ROWID;
)sql",
                                 R"sql(
  CREATE TABLE people (user INTEGER PRIMARY KEY, record BLOB NOT NULL) STRICT;
  CREATE TABLE consumption (
    user INTEGER, account TEXT, record BLOB NOT NULL, PRIMARY KEY (user, account)) STRICT, WITHOUT ROWID;
  CREATE TABLE policy_changes (time INTEGER NOT NULL, record BLOB NOT NULL) STRICT;
  CREATE INDEX policy_changes_by_time ON policy_changes (time);
)sql",
                                 R"sql(
  CREATE INDEX jobs_by_stay ON jobs (length(ended - submitted), ended, submitted, user)
    WHERE ended - submitted BETWEEN 10000000 AND 999999999999999;
  CREATE INDEX submissions_by_user ON submissions (user);

  ALTER TABLE events RENAME TO unnumbered_events;
  CREATE TABLE events (
    time INTEGER NOT NULL, job INTEGER NOT NULL, attempt INTEGER NOT NULL, kind INTEGER NOT NULL,
    actor INTEGER, id INTEGER PRIMARY KEY) STRICT;
  INSERT INTO events SELECT *, rowid FROM unnumbered_events;
  DROP TABLE unnumbered_events;

  CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE damaged_jobs (id INTEGER NOT NULL, attempt INTEGER NOT NULL, record BLOB NOT NULL) STRICT;
)sql"};

}  // namespace

std::size_t newest_format() { return kMigrations.size(); }

std::size_t format_of(Sql& sql) {
  const bool blank = sql.number("SELECT count(*) FROM sqlite_schema") == 0;
  if (!blank && sql.number("PRAGMA application_id") != kApplicationId) {
    throw SQLite::Exception("it is another program's database");
  }
  const auto format = *sql.number<std::size_t>("PRAGMA user_version");
  if (format > kMigrations.size()) {
    throw SQLite::Exception("a newer allot wrote it, in format " + std::to_string(format) +
                            ", and this one reads up to format " + std::to_string(kMigrations.size()) +
                            "; install that release again");
  }
  return format;
}

void migrate(Sql& sql) {
  SQLite::Database& database = sql.database();
  std::size_t format = format_of(sql);
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216");
  if (format > 0 && format < kMigrations.size())
    spdlog::info("converting the store from format {} to {}, which older releases cannot read", format,
                 kMigrations.size());
  for (; format < kMigrations.size(); ++format) {
    SQLite::Transaction transaction{database};
    database.exec(kMigrations[format]);
    database.exec("PRAGMA application_id = " + std::to_string(kApplicationId) +
                  "; PRAGMA user_version = " + std::to_string(format + 1));
    transaction.commit();
  }
}

}  // namespace allot::store
