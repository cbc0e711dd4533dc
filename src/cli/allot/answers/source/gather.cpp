#include "cli/allot/answers/source/gather.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>

#include "advice/prose.h"
#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "jobenv/file_names.h"
#include "words/job_spelling.h"

namespace allot::cli::answers {
namespace {

constexpr std::size_t kRunsWithSamples = 40;
constexpr std::size_t kGlanceBytes = 64 << 10;  // at each end of their logs

// One that was cancelled before its start has less to tell than one that ran.
Result<JobSelector> latest_own_job(Source& source) {
  const auto jobs = source.latest_own_jobs();
  ALLOT_TRY(jobs);
  if (jobs->empty())
    return tl::make_unexpected(
        Error{"you have no jobs on this cluster yet; name one, or submit one with sbatch", ENOENT});
  const auto order = [](const Job& job) {
    return std::tuple{job.outcome.has_value(), job.run.has_value(),
                      job.outcome ? job.outcome->time : Instant{}, job.submission->id};
  };
  return JobSelector{std::ranges::max_element(*jobs, {}, order)->submission->id};
}

void drop_repeated_runs(std::vector<Job>& jobs) {
  std::ranges::sort(jobs, {}, &Job::run_id);
  jobs.erase(std::ranges::unique(jobs, {}, &Job::run_id).begin(), jobs.end());
}

bool had_path(const std::string& path, Instant time) {
  struct stat status{};
  const auto changed = [&] {
    return Instant{Seconds{status.st_ctim.tv_sec} + Millis{status.st_ctim.tv_nsec / 1'000'000}};
  };
  return ::stat(path.c_str(), &status) == 0 && changed() + Seconds{1} < time;
}

void add_logs(advice::Patient& patient, const Job& job, std::size_t window_bytes) {
  if (job.request().kind != JobKind::batch) {
    patient.gaps.emplace_back(
        "It was not a batch job, so its output went to srun or salloc, and no log was read.");
    return;
  }
  const JobFiles files = jobenv::batch_files(job, user_name(job.user()));
  for (const std::string& path :
       files.error == files.output ? std::vector{files.error} : std::vector{files.error, files.output}) {
    auto log = advice::read_log(path, window_bytes, job.submission->owner);
    if (!log) {
      patient.gaps.push_back(path == "/dev/null"
                                 ? "Some of its output went to /dev/null."
                                 : "A log could not be read: " + printable(log.error().message) + '.');
      continue;
    }
    if (job.outcome && log->changed > job.outcome->time + Minutes{1})
      patient.gaps.push_back(printable(path) +
                             " has changed since the job ended, so its lines may be another job's.");
    patient.logs.push_back(std::move(*log));
  }
}

// A run that completed though its work failed must not lower anything.
HistoryRow judged(Source& source, const Job& job, const advice::Doctor& doctor) {
  advice::Patient patient = patient_of(source, {job}, kGlanceBytes);
  if (job.state != JobState::completed) return std::move(*patient.record);
  // A later run may have written to the same file.
  std::erase_if(patient.logs, [&](const advice::Log& log) { return log.changed > job.outcome->time; });
  if (doctor.examine(patient).verdict == advice::Health::suspect)
    patient.record->job.state = JobState::failed;
  return std::move(*patient.record);
}

}  // namespace

Result<JobSelector> parse_job(std::string_view text) {
  const auto [whole, part] = cut(cut(trim(text), '.').first, '+');
  auto selector = parse_job_selector(whole);
  const auto offset = parse_u32(part.value_or("0"));
  if (selector && offset) selector->job = JobId{number(selector->job) + *offset};
  if (!selector || !offset)
    return fail(
        fmt::format("'{}' is not a job; write its id, as in 123 or 123_7", printable(text.substr(0, 100))));
  return selector;
}

bool is_less_pressing(const Job& one, const Job& other) {
  const auto order = [](const Job& job) {
    return std::tuple{job.state == JobState::pending, job.configuring(), job.submission->id,
                      job.array ? ~job.array->tasks.front() : 0};
  };
  return order(one) < order(other);
}

Result<std::vector<HistoryRow>> records_of(Source& source, const std::string& subject, bool every_attempt) {
  const auto selector = subject.empty() ? latest_own_job(source) : parse_job(subject);
  ALLOT_TRY(selector);
  return source.records(*selector, every_attempt);
}

Result<> require_own(const Job& job, const Site& site) {
  if (job.user() == calling_user() || site.is_administrator(calling_user())) return {};
  return fail(fmt::format(
      "job {} is another user's, and its logs and script are private; `sacct -j {}` shows how it ended",
      advice::job_name(job), number(job.submission->id)));
}

Result<advice::Surroundings> surroundings_of(Source& source, const std::vector<HistoryRow>& records) {
  const Job& job = records.front().job;
  auto surroundings = source.cluster();
  ALLOT_TRY(surroundings);
  ALLOT_TRY(require_own(job, surroundings->site));
  surroundings->name_of = user_name;
  surroundings->had_path = had_path;
  surroundings->payload = source.payload_of(job);
  const auto failed =
      std::ranges::find(records, JobState::failed, [](const HistoryRow& row) { return row.job.state; });
  if (failed == records.end()) return surroundings;
  auto others = source.jobs_around(failed->job);
  ALLOT_TRY(others);
  drop_repeated_runs(*others);
  surroundings->others = std::move(*others);
  return surroundings;
}

advice::Patient patient_of(Source& source, const HistoryRow& record, std::size_t window_bytes) {
  const auto detailed = source.in_detail(record);
  advice::Patient patient{.record = detailed.value_or(record)};
  if (!detailed)
    patient.gaps.push_back("Its steps and samples could not be read: " + printable(detailed.error().message) +
                           '.');
  const Job& job = patient.record->job;
  const bool failed_to_launch = job.state == JobState::failed && !job.outcome->failure.empty();
  if (job.run && !job.configuring() && !failed_to_launch) add_logs(patient, job, window_bytes);
  return patient;
}

Result<std::vector<HistoryRow>> runs_like(Source& source, const Job& job, const std::vector<HistoryRow>& own,
                                          const advice::Surroundings& cluster) {
  auto jobs = source.runs_before(job);
  ALLOT_TRY(jobs);
  for (const HistoryRow& row : own) jobs->push_back(row.job);
  drop_repeated_runs(*jobs);
  const advice::Doctor doctor{cluster};
  std::vector<HistoryRow> runs;
  for (Job& like : advice::like_runs(job, std::move(*jobs))) {
    const bool is_wanted = runs.size() < kRunsWithSamples || like.run_id() == job.run_id();
    runs.push_back(is_wanted ? judged(source, like, doctor) : HistoryRow{std::move(like)});
  }
  return runs;
}

}  // namespace allot::cli::answers
