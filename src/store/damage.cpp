#include "store/damage.h"

#include <spdlog/spdlog.h>

#include <mutex>
#include <set>

#include "base/text/strings.h"
#include "model/limits.h"
#include "store/schema.h"

namespace allot::store {
namespace {

constexpr std::size_t kMostLogged = 1000;
constexpr const char* kWhy = "its record in the store was damaged";

struct Columns {
  JobId submission{};
  std::int64_t task = 0;
  UserId user{};
  Instant submitted;
  Instant ended;
  bool has_siblings = false;
};

Columns columns_of(Sql& sql, RunId run) {
  Rows row = sql.query(
      "SELECT submission, task, user, submitted, ended, EXISTS (SELECT 1 FROM jobs AS other"
      " WHERE other.submission = jobs.submission AND other.id <> jobs.id) FROM jobs WHERE id = ? AND attempt "
      "= ?",
      run.job, run.attempt);
  if (!row.next()) throw SQLite::Exception("a job's row has vanished");
  return {row.number<JobId>(0),           row.number(1),
          row.number<UserId>(2),          Instant{row.number<Millis>(3)},
          Instant{row.number<Millis>(4)}, row.number<bool>(5)};
}

Submission submission_from(const Columns& row) {
  Submission made{row.submission, {row.user}, row.submitted, {.partitions = {"unknown"}}};
  if (row.task != 0 || row.has_siblings) made.array_span.emplace();
  return made;
}

// Which tasks waited together is lost, so they get one index, and one that no real task has.
ArrayPart part_from(const Columns& row, JobId id) {
  const auto task = row.task == kSeveralTasks
                        ? limits::kArrayIndex + 1 + (number(id) - number(row.submission))
                        : static_cast<std::uint32_t>(row.task);
  return {.tasks = IndexSet::range(task, task), .grouped = false};
}

}  // namespace

void log_damage(std::string_view what, std::string_view consequence) {
  static std::mutex mutex;
  static std::set<std::string> logged;
  const std::lock_guard lock{mutex};
  if (logged.size() < kMostLogged && logged.emplace(what).second)
    spdlog::error("the store's record of {} is damaged, and {}; check the state folder's disk", what,
                  consequence);
}

bool is_coherent(const Job& job, JobId submission, RunId run) {
  const bool is_on_nodes = job.state == JobState::running || job.state == JobState::suspended;
  return job.run_id() == run && job.state <= JobState::preempted &&
         is_over(job.state) == job.outcome.has_value() && (job.run || !is_on_nodes) &&
         (!job.run || job.settled() || !job.run->placement.empty()) &&
         (job.state != JobState::suspended || job.run->suspended_at) &&
         (!job.array || !job.array->tasks.empty()) && (!job.submission || job.submission->id == submission);
}

StandIn stand_in(Sql& sql, RunId run, std::optional<Job> job, const Submission* submission) {
  const Columns row = columns_of(sql, run);
  Submission shown = submission != nullptr ? *submission : submission_from(row);
  shown.request.name = "DAMAGED";
  shown.request.labels.comment = kWhy;
  shown.request.requeue = false;
  shown.edited = true;  // so that it is stored with the job

  const bool is_unfinished = row.ended == kNotEnded;
  if (!job || !job->settled()) {
    auto array = job ? job->array : std::nullopt;
    if (!job && shown.array_span) array = part_from(row, run.job);
    job = Job{.id = run.job,
              .attempt = run.attempt,
              .array = std::move(array),
              .state = JobState::cancelled,
              .outcome = Outcome{.time = is_unfinished ? wall_clock() : row.ended, .failure = kWhy}};
  }
  if (job->array && !shown.array_span) shown.array_span.emplace();
  job->submission = std::make_shared<const Submission>(std::move(shown));
  log_damage(fmt::format("job {}", number(run.job)), is_unfinished
                                                         ? "the job is cancelled and must be submitted again"
                                                         : "the job is shown as DAMAGED");
  return {std::move(*job), is_unfinished};
}

NodeStatus stand_in_for_node(const std::string& name) {
  log_damage("node " + printable(name), "the node is drained until it is resumed");
  return {.name = name, .availability = Availability::drained, .reason = kWhy, .reason_time = wall_clock()};
}

}  // namespace allot::store
