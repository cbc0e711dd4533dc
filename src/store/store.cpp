#include "store/store.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/text/strings.h"
#include "store/records.h"
#include "store/schema.h"
#include "store/upkeep/copies.h"
#include "store/upkeep/counters.h"
#include "store/upkeep/setback.h"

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

void write_journal(Sql& sql, const Journal& journal, Extent& extent) {
  for (const auto& [run, job] : journal.jobs) write_job(sql, *job);
  if (!journal.jobs.empty())
    extent.next_id = std::max(extent.next_id, JobId{number(journal.jobs.rbegin()->first.job) + 1});
  for (const auto& [key, step] : journal.steps) {
    sql.run("INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?)", key.run.job, key.run.attempt, key.step,
            Blob{encode(step)});
  }
  for (const auto& [run, samples] : journal.samples) {
    sql.run("INSERT INTO samples VALUES (?, ?, ?)", run.job, run.attempt, Blob{encode(samples)});
  }
  for (const Event& event : journal.events) {
    sql.run("INSERT INTO events VALUES (?, ?, ?, ?, ?, NULL)", event.time, event.run.job, event.run.attempt,
            event.kind, event.actor);
    extent.last_event = sql.database().getLastInsertRowid();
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

// `query` selects one column, of records. Damaged ones are left out.
template <class T>
Result<std::vector<T>> read_all(Sql& sql, const char* query, std::string_view what) {
  return guarded([&] {
    std::vector<T> found;
    for (Rows rows = sql.query(query); rows.next();) decode_into(found, rows.bytes(0), what);
    return found;
  });
}

// The default, if it was never stored, and nothing if it is damaged.
template <class T>
std::optional<T> read_setting(Sql& sql, const std::string& name) {
  Rows rows = sql.query("SELECT record FROM settings WHERE name = ?", name);
  return rows.next() ? decode<T>(rows.bytes(0)) : T{};
}

template <class T>
Result<T> read_dispensable_setting(Sql& sql, const std::string& name) {
  return guarded([&] {
    auto value = read_setting<T>(sql, name);
    if (!value) log_damage("the " + name, "it is begun again");
    return std::move(value).value_or(T{});
  });
}

void save_stand_ins(Sql& sql, const std::vector<Job>& jobs) {
  SQLite::Transaction transaction{sql.database()};
  for (const Job& job : jobs) {
    sql.run("INSERT INTO damaged_jobs SELECT id, attempt, record FROM jobs WHERE id = ? AND attempt = ?",
            job.id, job.attempt);
    write_job(sql, job);
  }
  transaction.commit();
}

Result<> make_file(const std::string& path, bool has_been_used) {
  // It holds every user's scripts and environments. SQLite gives its other files the same permissions.
  // No descriptor is opened for this, since closing one would drop the locks that SQLite has on the file.
  if (::mknod(path.c_str(), S_IFREG | 0600, 0) == 0) return {};
  struct stat file{};
  if (errno != EEXIST || ::stat(path.c_str(), &file) != 0) return fail_errno(path);
  // SQLite would take it for a new one, and delete its log.
  if (file.st_size > 0 || !has_been_used) return {};
  return fail(path + " is empty, but has had jobs; " + kDamageAdvice + ", or remove it to start afresh");
}

// SQLite drops a damaged part of its log without a word, and all that follows it.
Result<> allow_for_loss(Store& store, Sql& sql, const Extent& acknowledged) {
  // Some of the dropped pages may have reached the main file already.
  ALLOT_TRY(guarded([&] { require_sound(sql); }));
  const auto setback = set_back(store, acknowledged, wall_clock());
  ALLOT_TRY(setback);
  spdlog::error("{} has lost its latest changes: it, or its -wal file, was damaged, removed or replaced. {}",
                store.path(), join(describe(*setback, held_list_beside(store.path())), " "));
  return {};
}

}  // namespace

Result<std::unique_ptr<Store>> Store::open(const std::string& path) {
  const Extent acknowledged = Receipt::read(path).value_or(Extent{});
  ALLOT_TRY(make_file(path, acknowledged.last_event > 0));
  auto store = guarded([&] {
    auto sql = std::make_unique<Sql>(path, SQLite::OPEN_READWRITE);
    migrate(*sql);
    const Extent extent = extent_of(*sql);
    return std::unique_ptr<Store>{new Store{path, std::move(sql), extent}};
  });
  const auto ready = store.and_then([&](const std::unique_ptr<Store>& opened) {
    const bool has_lost = opened->extent_.last_event < acknowledged.last_event;
    return has_lost ? allow_for_loss(*opened, *opened->sql_, acknowledged) : Result<>{};
  });
  if (!ready) return fail("cannot open " + path + ": " + ready.error().message);
  (*store)->receipt_.write((*store)->extent_);
  return store;
}

Store::Store(std::string path, std::unique_ptr<Sql> sql, Extent extent)
    : path_(std::move(path)), sql_(std::move(sql)), extent_(extent), receipt_(path_) {}
Store::~Store() = default;

Result<> Store::commit(const std::vector<Arrival>& arrivals, const Journal& journal) {
  if (arrivals.empty() && journal.empty()) return {};
  return guarded([&] {
    require_file(*sql_);
    SQLite::Transaction transaction{sql_->database()};
    for (const Arrival& arrival : arrivals) write_arrival(*sql_, arrival);
    Extent extent = extent_;
    write_journal(*sql_, journal, extent);
    write_policy(*sql_, journal);
    transaction.commit();
    if (std::exchange(extent_, extent) != extent) receipt_.write(extent);
  });
}

Result<> Store::skip_ids_below(JobId id) {
  if (id <= extent_.next_id) return {};
  return guarded([&] {
    set_counter(*sql_, Counter::next_id, number(id));
    extent_.next_id = id;
  });
}

Result<> Store::skip_events_past(std::int64_t event, Instant now) {
  if (event < extent_.last_event) return {};
  return guarded([&] {
    sql_->run("INSERT INTO events VALUES (?, 0, 0, ?, NULL, ?)", now, Event::Kind::updated, event + 1);
    extent_.last_event = event + 1;
    receipt_.write(extent_);
  });
}

Result<> Store::remember(const ClaimedHardware& hardware) {
  return guarded(
      [&] { sql_->run("INSERT OR REPLACE INTO settings VALUES ('hardware', ?)", Blob{encode(hardware)}); });
}

Result<ClaimedHardware> Store::claimed_hardware() {
  return read_dispensable_setting<ClaimedHardware>(*sql_, "hardware");
}

// It has the limits and the blocked users that commands have set, so the cluster does not go on without it.
Result<SiteSource> Store::site() {
  auto site = guarded([&] { return read_setting<SiteSource>(*sql_, "site"); });
  ALLOT_TRY(site);
  if (!*site) return fail("the site's record in " + path_ + " is damaged; " + kDamageAdvice);
  return std::move(**site);
}

Result<ForecastRecord> Store::forecast_record() {
  return read_dispensable_setting<ForecastRecord>(*sql_, "forecasts");
}
Result<std::vector<Person>> Store::people() {
  return read_all<Person>(*sql_, "SELECT record FROM people", "a user's groups");
}
Result<std::vector<Consumption>> Store::consumptions() {
  return read_all<Consumption>(*sql_, "SELECT record FROM consumption", "a user's fair-share usage");
}

Result<JobId> Store::next_id() {
  return guarded([&] {
    require_file(*sql_);
    return extent_.next_id;
  });
}

Result<std::vector<NodeStatus>> Store::nodes() {
  return guarded([&] {
    std::vector<NodeStatus> found;
    for (Rows rows = sql_->query("SELECT name, record FROM nodes"); rows.next();) {
      auto status = decode<NodeStatus>(rows.bytes(1));
      const std::string name{rows.bytes(0)};
      found.push_back(status && status->name == name ? std::move(*status) : stand_in_for_node(name));
    }
    return found;
  });
}

Result<bool> Store::has_unfinished_jobs() {
  return guarded([&] { return sql_->number("SELECT 1 FROM jobs WHERE ended = ?", kNotEnded).has_value(); });
}

Result<std::set<std::string>> Store::busy_nodes() {
  return guarded([&] {
    std::set<std::string> found;
    JobDecoder decoder{*sql_};
    for (Rows rows = sql_->query("SELECT " ALLOT_JOB_COLUMNS " FROM jobs WHERE ended = ?", kNotEnded);
         rows.next();) {
      const Job job = decoder.decode_job(rows);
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
    for (Rows rows =
             sql_->query("SELECT " ALLOT_JOB_COLUMNS " FROM latest_jobs WHERE submission = ?", submission);
         rows.next();) {
      take(decoder.decode_job(rows));
    }
    if (!decoder.unsaved_stand_ins().empty()) save_stand_ins(*sql_, decoder.unsaved_stand_ins());
  });
}

Result<std::vector<Job>> Store::latest_ended(UserId user, Instant since, std::size_t most) {
  return guarded([&] {
    std::vector<Job> found;
    JobDecoder decoder{*sql_};
    Rows rows = sql_->query("SELECT " ALLOT_JOB_COLUMNS
                            " FROM jobs INDEXED BY jobs_by_user"
                            " WHERE user = ? AND ended >= ? AND ended < ? ORDER BY ended DESC LIMIT ?",
                            user, since, kNotEnded, most);
    while (rows.next()) found.push_back(decoder.decode_job(rows));
    std::reverse(found.begin(), found.end());
    return found;
  });
}

Result<std::optional<Job>> Store::job(JobId id) {
  return guarded([&]() -> std::optional<Job> {
    Rows rows = sql_->query("SELECT " ALLOT_JOB_COLUMNS " FROM jobs WHERE id = ? ORDER BY attempt DESC", id);
    if (!rows.next()) return std::nullopt;
    return JobDecoder{*sql_}.decode_job(rows);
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
