#include "store/store.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <cerrno>

#include "store/records.h"
#include "store/schema.h"

namespace allot::store {
namespace {

// The bytes are compared too, so a hash that differs between builds costs only a second copy.
std::int64_t intern(Sql& sql, std::string_view bytes) {
  const std::size_t hash = std::hash<std::string_view>{}(bytes);
  if (const auto id = sql.number("SELECT id FROM blobs WHERE hash = ? AND bytes = ?", hash, Blob{bytes}))
    return *id;
  sql.run("INSERT INTO blobs (hash, bytes) VALUES (?, ?)", hash, Blob{bytes});
  return sql.database().getLastInsertRowid();
}

void write_arrival(Sql& sql, const Arrival& arrival) {
  const Submission& submission = *arrival.submission;
  const std::int64_t script = intern(sql, arrival.payload.script);
  const std::int64_t context = intern(sql, encode(arrival.payload.context));
  sql.run("INSERT INTO submissions VALUES (?, ?, nullif(?, 0), ?, ?, ?, ?)", submission.id,
          submission.owner.user, arrival.token, script, context, Blob{encode(submission)},
          Blob{encode(Payload{.arguments = arrival.payload.arguments, .remarks = arrival.payload.remarks})});
  sql.run("INSERT OR IGNORE INTO associations VALUES (?, ?)", submission.owner.user,
          submission.request.account);
}

// SQLite goes on writing to a file that has been removed, and all of that would be lost.
void require_file(Sql& sql) {
  int moved = 0;
  ::sqlite3_file_control(sql.database().getHandle(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  if (moved != 0) throw SQLite::Exception("its file has been removed or renamed");
}

std::int64_t task_column(const Job& job) {
  if (!job.array) return 0;
  return job.array->tasks.size() == 1 ? job.array->tasks.front() : kSeveralTasks;
}

void write_job(Sql& sql, const Job& job) {
  const std::string record = encode_job(job);
  const Instant ended = job.settled() ? job.outcome->time : kNotEnded;
  // Most changes leave the indexed columns alone, and then need not write the indexes' pages.
  sql.run("UPDATE jobs SET record = ? WHERE id = ? AND attempt = ? AND task = ? AND ended = ?", Blob{record},
          job.id, job.attempt, task_column(job), ended);
  if (sql.database().getChanges() > 0) return;
  sql.run("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", job.id, job.attempt,
          job.submission->id, task_column(job), job.user(), job.submission->time, ended, Blob{record});
}

void write_journal(Sql& sql, const Journal& journal) {
  for (const auto& [run, job] : journal.jobs) write_job(sql, *job);
  for (const auto& [key, step] : journal.steps) {
    sql.run("INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?)", key.run.job, key.run.attempt, key.step,
            Blob{encode(step)});
  }
  for (const auto& [run, samples] : journal.samples) {
    sql.run("INSERT INTO samples VALUES (?, ?, ?)", run.job, run.attempt, Blob{encode(samples)});
  }
  for (const Event& event : journal.events) {
    sql.run("INSERT INTO events VALUES (?, ?, ?, ?, ?)", event.time, event.run.job, event.run.attempt,
            event.kind, event.actor);
  }
  for (const auto& [name, status] : journal.nodes) {
    sql.run("INSERT OR REPLACE INTO nodes VALUES (?, ?)", name, Blob{encode(status)});
  }
}

void write_policy(Sql& sql, const Journal& journal) {
  if (journal.site)
    sql.run("INSERT OR REPLACE INTO settings VALUES ('site', ?)", Blob{encode(*journal.site)});
  if (journal.forecasts)
    sql.run("INSERT OR REPLACE INTO settings VALUES ('forecasts', ?)", Blob{encode(*journal.forecasts)});
  for (const PolicyChange& change : journal.policy_changes) {
    sql.run("INSERT INTO policy_changes VALUES (?, ?)", change.time, Blob{encode(change)});
  }
  for (const auto& [user, person] : journal.people)
    sql.run("INSERT OR REPLACE INTO people VALUES (?, ?)", user, Blob{encode(person)});
  for (const auto& [payer, consumption] : journal.consumption) {
    sql.run("INSERT OR REPLACE INTO consumption VALUES (?, ?, ?)", payer.first, payer.second,
            Blob{encode(consumption)});
  }
}

// `query` selects one column, of records.
template <class T>
Result<std::vector<T>> read_all(Sql& sql, const char* query) {
  return guarded([&] {
    std::vector<T> found;
    for (Rows rows = sql.query(query); rows.next();) found.push_back(decode<T>(rows.bytes(0)));
    return found;
  });
}

// The default, if it was never stored.
template <class T>
Result<T> read_setting(Sql& sql, const std::string& name) {
  return guarded([&] {
    Rows rows = sql.query("SELECT record FROM settings WHERE name = ?", name);
    return rows.next() ? decode<T>(rows.bytes(0)) : T{};
  });
}

}  // namespace

Result<std::unique_ptr<Store>> Store::open(const std::string& path) {
  // It holds every user's scripts and environments. SQLite gives its other files the same permissions.
  // No descriptor is opened for this, since closing one would drop the locks that SQLite has on the file.
  if (::mknod(path.c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST) return fail_errno(path);
  auto sql = guarded([&] {
    auto opened = std::make_unique<Sql>(path, SQLite::OPEN_READWRITE);
    migrate(*opened);
    return opened;
  });
  if (!sql) return fail("cannot open " + path + ": " + sql.error().message);
  return std::unique_ptr<Store>{new Store{path, std::move(*sql)}};
}

Store::Store(std::string path, std::unique_ptr<Sql> sql) : path_(std::move(path)), sql_(std::move(sql)) {}
Store::~Store() = default;

Result<> Store::commit(const std::vector<Arrival>& arrivals, const Journal& journal) {
  if (arrivals.empty() && journal.empty()) return {};
  return guarded([&] {
    require_file(*sql_);
    SQLite::Transaction transaction{sql_->database()};
    for (const Arrival& arrival : arrivals) write_arrival(*sql_, arrival);
    write_journal(*sql_, journal);
    write_policy(*sql_, journal);
    transaction.commit();
  });
}

Result<> Store::remember(const ClaimedHardware& hardware) {
  return guarded(
      [&] { sql_->run("INSERT OR REPLACE INTO settings VALUES ('hardware', ?)", Blob{encode(hardware)}); });
}

Result<ClaimedHardware> Store::claimed_hardware() { return read_setting<ClaimedHardware>(*sql_, "hardware"); }
Result<SiteSource> Store::site() { return read_setting<SiteSource>(*sql_, "site"); }
Result<ForecastRecord> Store::forecast_record() { return read_setting<ForecastRecord>(*sql_, "forecasts"); }
Result<std::vector<Person>> Store::people() { return read_all<Person>(*sql_, "SELECT record FROM people"); }
Result<std::vector<Consumption>> Store::consumptions() {
  return read_all<Consumption>(*sql_, "SELECT record FROM consumption");
}

Result<JobId> Store::next_id() {
  return guarded([&] {
    require_file(*sql_);
    return *sql_->number<JobId>("SELECT coalesce(max(id), 0) + 1 FROM jobs");
  });
}

Result<std::vector<NodeStatus>> Store::nodes() {
  return read_all<NodeStatus>(*sql_, "SELECT record FROM nodes");
}

Result<bool> Store::has_unfinished_jobs() {
  return guarded([&] { return sql_->number("SELECT 1 FROM jobs WHERE ended = ?", kNotEnded).has_value(); });
}

Result<std::set<std::string>> Store::busy_nodes() {
  return guarded([&] {
    std::set<std::string> found;
    JobDecoder decoder{*sql_};
    for (Rows rows = sql_->query("SELECT submission, record FROM jobs WHERE ended = ?", kNotEnded);
         rows.next();) {
      const Job job = decoder.decode_job(rows.number<JobId>(0), rows.bytes(1));
      if (job.run) found.insert(job.run->busy_nodes.begin(), job.run->busy_nodes.end());
    }
    return found;
  });
}

Result<std::vector<JobId>> Store::submissions_active(Instant since) {
  return guarded([&] {
    std::vector<JobId> found;
    Rows rows = sql_->query(
        "SELECT DISTINCT submission FROM jobs INDEXED BY jobs_by_end WHERE ended >= ? ORDER BY 1", since);
    while (rows.next()) found.push_back(rows.number<JobId>(0));
    return found;
  });
}

Result<> Store::for_each_job(JobId submission, const std::function<void(Job)>& take) {
  return guarded([&] {
    JobDecoder decoder{*sql_};
    for (Rows rows = sql_->query("SELECT record FROM latest_jobs WHERE submission = ?", submission);
         rows.next();) {
      take(decoder.decode_job(submission, rows.bytes(0)));
    }
  });
}

Result<std::vector<Job>> Store::latest_ended(UserId user, Instant since, std::size_t most) {
  return guarded([&] {
    std::vector<Job> found;
    JobDecoder decoder{*sql_};
    Rows rows = sql_->query(
        "SELECT submission, record FROM jobs INDEXED BY jobs_by_user"
        " WHERE user = ? AND ended >= ? AND ended < ? ORDER BY ended DESC LIMIT ?",
        user, since, kNotEnded, most);
    while (rows.next()) found.push_back(decoder.decode_job(rows.number<JobId>(0), rows.bytes(1)));
    std::reverse(found.begin(), found.end());
    return found;
  });
}

Result<std::optional<Job>> Store::job(JobId id) {
  return guarded([&]() -> std::optional<Job> {
    Rows rows = sql_->query("SELECT submission, record FROM jobs WHERE id = ? ORDER BY attempt DESC", id);
    if (!rows.next()) return std::nullopt;
    return JobDecoder{*sql_}.decode_job(rows.number<JobId>(0), rows.bytes(1));
  });
}

Result<std::vector<Step>> Store::running_steps(RunId run) {
  return guarded([&] {
    auto steps = read_steps(*sql_, run);
    std::erase_if(steps, [](const Step& step) { return step.end.has_value(); });
    return steps;
  });
}

Result<Payload> Store::payload(JobId submission) {
  auto payload = guarded([&] { return read_payload(*sql_, submission); });
  ALLOT_TRY(payload);
  if (!*payload) return fail("a job's submission is missing");
  return std::move(**payload);
}

Result<std::optional<JobId>> Store::submitted_with(UserId user, std::uint64_t token) {
  return guarded([&] {
    return sql_->number<JobId>("SELECT id FROM submissions WHERE user = ? AND token = ?", user, token);
  });
}

}  // namespace allot::store
