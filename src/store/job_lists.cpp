#include "store/job_lists.h"

#include "store/records.h"
#include "store/schema.h"

namespace allot::store {
namespace {

std::optional<Job> first_of(Sql& sql, Rows rows) {
  if (!rows.next()) return std::nullopt;
  return JobDecoder{sql}.decode_job(rows);
}

}  // namespace

Result<std::unique_ptr<JobLists>> JobLists::open(const std::string& path) {
  return guarded([&] {
    return std::unique_ptr<JobLists>{new JobLists{std::make_unique<Sql>(path, SQLite::OPEN_READONLY)}};
  });
}

JobLists::JobLists(std::unique_ptr<Sql> sql) : sql_(std::move(sql)) {}
JobLists::~JobLists() = default;

Result<> JobLists::submissions_of(UserId user, std::size_t most, const Take& take) {
  return guarded([&] {
    Rows ids = sql_->query(
        "SELECT id FROM submissions INDEXED BY submissions_by_user WHERE user = ? ORDER BY id DESC LIMIT ?",
        user, most);
    while (ids.next()) {
      auto job = first_of(
          *sql_, sql_->query("SELECT " ALLOT_JOB_COLUMNS " FROM latest_jobs WHERE submission = ? LIMIT 1",
                             ids.number(0)));
      if (job && !take(std::move(*job))) break;
    }
  });
}

Result<> JobLists::family(JobId submission, const Take& take) {
  return guarded([&] {
    JobDecoder decoder{*sql_};
    Rows rows = sql_->query(
        "SELECT " ALLOT_JOB_COLUMNS " FROM latest_jobs WHERE submission = ? ORDER BY task", submission);
    while (rows.next()) {
      if (!take(decoder.decode_job(rows))) break;
    }
  });
}

Result<std::optional<Job>> JobLists::find(const JobSelector& selector) {
  return guarded([&]() -> std::optional<Job> {
    if (!selector.tasks)
      return first_of(
          *sql_, sql_->query("SELECT " ALLOT_JOB_COLUMNS " FROM latest_jobs WHERE id = ?", selector.job));
    if (selector.tasks->empty()) return std::nullopt;
    const std::uint32_t task = selector.tasks->front();
    JobDecoder decoder{*sql_};
    for (Rows rows = sql_->query("SELECT " ALLOT_JOB_COLUMNS
                                 " FROM latest_jobs WHERE submission = ? AND task IN (?, ?)",
                                 selector.job, task, kSeveralTasks);
         rows.next();) {
      Job job = decoder.decode_job(rows);
      if (job.array && job.array->tasks.contains(task)) return job;
    }
    return std::nullopt;
  });
}

Result<std::optional<Job>> JobLists::run(RunId run) {
  return guarded([&] {
    return first_of(*sql_, sql_->query("SELECT " ALLOT_JOB_COLUMNS " FROM jobs WHERE id = ? AND attempt = ?",
                                       run.job, run.attempt));
  });
}

Result<JobLists::Slice> JobLists::ended_in(Window window, std::size_t count) {
  return guarded([&] {
    const auto from_ms = sql_->number(
        "SELECT ended FROM jobs WHERE ended >= ? AND ended < ? ORDER BY ended DESC LIMIT 1 OFFSET ?",
        window.start, window.end, count);
    Slice slice{.from = from_ms ? Instant{Millis{*from_ms}} : window.start};
    JobDecoder decoder{*sql_};
    for (Rows rows = sql_->query("SELECT " ALLOT_JOB_COLUMNS " FROM jobs WHERE ended >= ? AND ended < ?",
                                 slice.from, window.end);
         rows.next();) {
      Job job = decoder.decode_job(rows);
      if (job.run) slice.runs.push_back(std::make_shared<const Job>(std::move(job)));
    }
    return slice;
  });
}

}  // namespace allot::store
