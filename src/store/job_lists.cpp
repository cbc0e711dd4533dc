#include "store/job_lists.h"

#include "store/records.h"
#include "store/schema.h"

namespace allot::store {
namespace {

constexpr std::int64_t kNewestSubmissions = 1000;

// Each of these rows is a submission and a record.
std::optional<Job> first_of(Sql& sql, Rows rows) {
  if (!rows.next()) return std::nullopt;
  return JobDecoder{sql}.decode_job(rows.number<JobId>(0), rows.bytes(1));
}

std::vector<JobId> ids_of(Rows rows) {
  std::vector<JobId> ids;
  while (rows.next()) ids.push_back(rows.number<JobId>(0));
  return ids;
}

}  // namespace

Result<std::unique_ptr<JobLists>> JobLists::open(const std::string& path) {
  return guarded([&] {
    return std::unique_ptr<JobLists>{new JobLists{std::make_unique<Sql>(path, SQLite::OPEN_READONLY)}};
  });
}

JobLists::JobLists(std::unique_ptr<Sql> sql) : sql_(std::move(sql)) {}
JobLists::~JobLists() = default;

// The index of a user's submissions is not in order of id, so all of theirs must be sorted. Those who have
// many mostly fill a page from the cluster's newest, which are looked at first.
Result<> JobLists::submissions_of(UserId user, std::size_t most, const Take& take) {
  return guarded([&] {
    const auto offer = [&](const std::vector<JobId>& ids) {
      for (const JobId id : ids) {
        auto job = first_of(
            *sql_,
            sql_->query("SELECT submission, record FROM latest_jobs WHERE submission = ? LIMIT 1", id));
        if (job && !take(std::move(*job))) return false;
      }
      return true;
    };
    const std::int64_t border = *sql_->number("SELECT max(id) FROM submissions") - kNewestSubmissions;
    const auto newest =
        ids_of(sql_->query("SELECT id FROM submissions WHERE id > ? AND +user = ? ORDER BY id DESC LIMIT ?",
                           border, user, most));
    if (!offer(newest)) return;
    offer(
        ids_of(sql_->query("SELECT id FROM submissions INDEXED BY submissions_by_token"
                           " WHERE user = ? AND id <= ? ORDER BY id DESC LIMIT ?",
                           user, border, most - newest.size())));
  });
}

Result<> JobLists::family(JobId submission, const Take& take) {
  return guarded([&] {
    JobDecoder decoder{*sql_};
    Rows rows = sql_->query("SELECT record FROM latest_jobs WHERE submission = ? ORDER BY task", submission);
    while (rows.next()) {
      if (!take(decoder.decode_job(submission, rows.bytes(0)))) break;
    }
  });
}

Result<std::optional<Job>> JobLists::find(const JobSelector& selector) {
  return guarded([&]() -> std::optional<Job> {
    if (!selector.tasks)
      return first_of(*sql_,
                      sql_->query("SELECT submission, record FROM latest_jobs WHERE id = ?", selector.job));
    if (selector.tasks->empty()) return std::nullopt;
    const std::uint32_t task = selector.tasks->front();
    JobDecoder decoder{*sql_};
    for (Rows rows = sql_->query("SELECT record FROM latest_jobs WHERE submission = ? AND task IN (?, ?)",
                                 selector.job, task, kSeveralTasks);
         rows.next();) {
      Job job = decoder.decode_job(selector.job, rows.bytes(0));
      if (job.array && job.array->tasks.contains(task)) return job;
    }
    return std::nullopt;
  });
}

Result<std::optional<Job>> JobLists::run(RunId run) {
  return guarded([&] {
    return first_of(*sql_, sql_->query("SELECT submission, record FROM jobs WHERE id = ? AND attempt = ?",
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
    for (Rows rows = sql_->query("SELECT submission, record FROM jobs WHERE ended >= ? AND ended < ?",
                                 slice.from, window.end);
         rows.next();) {
      Job job = decoder.decode_job(rows.number<JobId>(0), rows.bytes(1));
      if (job.run) slice.runs.push_back(std::make_shared<const Job>(std::move(job)));
    }
    return slice;
  });
}

}  // namespace allot::store
