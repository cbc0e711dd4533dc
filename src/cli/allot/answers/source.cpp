#include "cli/allot/answers/source.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>

#include "advice/prose.h"
#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/failure_text.h"
#include "cli/sstat/steps.h"
#include "jobenv/file_names.h"
#include "words/job_spelling.h"

namespace allot::cli::answers {
namespace {

constexpr std::uint32_t kOwnJobsLookedAt = 2000;
constexpr std::uint32_t kOtherJobsLookedAt = 5000;
constexpr std::size_t kRunsWithSamples = 40;
constexpr std::size_t kGlanceBytes = 64 << 10;  // at each end of their logs
constexpr std::size_t kNodesAskedLive = 32;
constexpr std::chrono::hours kSameTime{6};

template <class T>
Result<T> in_words(Answer<T> answer) {
  if (!answer) return fail(slurm_message(answer.error()));
  return std::move(*answer);
}

// An array's own id would name all its tasks.
JobSelector selector_of(const Job& job) {
  return job.array ? JobSelector{job.submission->id, job.array->tasks} : JobSelector{job.id};
}

Result<JobSelector> latest_own_job() {
  const JobFilter own{.users = {calling_user()}};
  // A few, since one that was cancelled before its start has less to tell than one that ran.
  auto ended = history({.filter = own, .with_steps = false, .latest = 50});
  ALLOT_TRY(ended);
  if (!ended->empty()) {
    const auto order = [](const HistoryRow& row) {
      return std::tuple{row.job.run.has_value(), row.job.outcome ? row.job.outcome->time : Instant{},
                        row.job.id};
    };
    return JobSelector{std::ranges::max_element(*ended, {}, order)->job.submission->id};
  }
  std::optional<std::pair<bool, JobId>> newest;
  const auto read = read_queue({.filter = own}, [&](wire::QueueRows& part) {
    for (const QueueRow& row : part.rows)
      newest = std::max(newest, std::optional{std::pair{row.job.run.has_value(), row.job.submission->id}});
  });
  if (!read) return fail(slurm_message(read.error()));
  if (newest) return JobSelector{newest->second};
  return tl::make_unexpected(
      Error{"you have no jobs on this cluster yet; name one, or submit one with sbatch", ENOENT});
}

Result<> add_jobs(std::vector<Job>& jobs, HistoryQuery query) {
  query.with_steps = false;
  auto rows = history(std::move(query));
  ALLOT_TRY(rows);
  for (HistoryRow& row : *rows) jobs.push_back(std::move(row.job));
  return {};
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

// With its steps and samples, which for a running job come from its nodes.
Result<HistoryRow> in_detail(const HistoryRow& record) {
  const Job& job = record.job;
  if (!job.run || job.configuring()) return record;
  auto rows = history({.filter = {.jobs = {selector_of(job)}}, .every_attempt = true, .with_samples = true});
  ALLOT_TRY(rows);
  const auto found =
      std::ranges::find(*rows, job.run_id(), [](const HistoryRow& row) { return row.job.run_id(); });
  if (found == rows->end()) return record;
  HistoryRow detailed = std::move(*found);
  const auto& nodes = detailed.job.run->busy_nodes;
  // Figures from only some of its nodes would mislead.
  if (detailed.job.outcome || nodes.size() > kNodesAskedLive) return detailed;
  for (const std::string& node : nodes) {
    if (auto report = sstat::ask_supervisor(job.run_id(), node))
      detailed.samples.push_back({node, std::move(report->samples)});
  }
  return detailed;
}

// A run that completed though its work failed must not lower anything.
HistoryRow judged(const Job& job, const advice::Doctor& doctor) {
  advice::Patient patient = patient_of({job}, kGlanceBytes);
  if (job.state != JobState::completed) return std::move(*patient.record);
  // A later run may have written to the same file.
  std::erase_if(patient.logs, [&](const advice::Log& log) { return log.changed > job.outcome->time; });
  if (doctor.examine(patient).verdict == advice::Health::suspect)
    patient.record->job.state = JobState::failed;
  return std::move(*patient.record);
}

}  // namespace

Result<JobSelector> parse_job(std::string_view text) {
  auto selector = parse_job_selector(cut(trim(text), '.').first);
  if (!selector)
    return fail(
        fmt::format("'{}' is not a job; write its id, as in 123 or 123_7", printable(text.substr(0, 100))));
  return selector;
}

Result<Snapshot> snapshot(bool with_jobs) { return in_words(read_snapshot({with_jobs})); }

Result<std::vector<HistoryRow>> history(HistoryQuery query) {
  std::vector<HistoryRow> rows;
  const auto read = read_history(std::move(query), [&](wire::HistoryRows& part) {
    std::ranges::move(part.rows, std::back_inserter(rows));
  });
  if (!read) return fail(slurm_message(read.error()));
  return rows;
}

Result<std::vector<HistoryRow>> records_of(const std::string& subject, bool every_attempt) {
  const auto selector = subject.empty() ? latest_own_job() : parse_job(subject);
  ALLOT_TRY(selector);
  auto rows = history({.filter = {.jobs = {*selector}}, .with_steps = false, .every_attempt = every_attempt});
  if (rows && rows->empty())
    return fail(
        fmt::format("there is no job {}; `sacct -X -S now-7days` lists your latest", printable(subject)));
  return rows;
}

Result<advice::Surroundings> cluster_surroundings() {
  auto state = snapshot(false);
  ALLOT_TRY(state);
  return advice::Surroundings{.now = state->time,
                              .site = std::move(state->site),
                              .nodes = std::move(state->nodes),
                              .name_of = user_name,
                              .had_path = had_path};
}

Result<> require_own(const Job& job, const Site& site) {
  if (job.user() == calling_user() || site.is_administrator(calling_user())) return {};
  return fail(fmt::format(
      "job {} is another user's, and its logs and script are private; `sacct -j {}` shows how it ended",
      advice::job_name(job), number(job.submission->id)));
}

std::optional<Payload> payload_of(const Job& job) {
  auto payload = ask<Payload>(wire::call::QueryPayload{job.id});
  return payload ? std::optional{std::move(*payload)} : std::nullopt;
}

Result<advice::Surroundings> surroundings_of(const std::vector<HistoryRow>& records) {
  const Job& job = records.front().job;
  auto surroundings = cluster_surroundings();
  ALLOT_TRY(surroundings);
  ALLOT_TRY(require_own(job, surroundings->site));
  surroundings->payload = payload_of(job);
  const auto failed =
      std::ranges::find(records, JobState::failed, [](const HistoryRow& row) { return row.job.state; });
  if (failed == records.end()) return surroundings;
  const Instant end = failed->job.outcome->time;
  std::vector<Job>& others = surroundings->others;
  ALLOT_TRY(add_jobs(others, {.since = end - kSameTime,
                              .until = end + kSameTime,
                              .every_attempt = true,
                              .latest = kOtherJobsLookedAt}));
  ALLOT_TRY(add_jobs(others, {.filter = {.users = {job.user()}}, .latest = kOwnJobsLookedAt / 10}));
  drop_repeated_runs(surroundings->others);
  return surroundings;
}

advice::Patient patient_of(const HistoryRow& record, std::size_t window_bytes) {
  const auto detailed = in_detail(record);
  advice::Patient patient{.record = detailed.value_or(record)};
  if (!detailed)
    patient.gaps.push_back("Its steps and samples could not be read: " + printable(detailed.error().message) +
                           '.');
  const Job& job = patient.record->job;
  const bool failed_to_launch = job.state == JobState::failed && !job.outcome->failure.empty();
  if (job.run && !job.configuring() && !failed_to_launch) add_logs(patient, job, window_bytes);
  return patient;
}

Result<std::vector<HistoryRow>> runs_like(const Job& job, const std::vector<HistoryRow>& own,
                                          const advice::Surroundings& cluster) {
  auto latest = history({.filter = {.users = {job.user()}},
                         .with_steps = false,
                         .every_attempt = true,
                         .latest = kOwnJobsLookedAt});
  ALLOT_TRY(latest);
  std::vector<Job> jobs;
  for (HistoryRow& row : *latest) jobs.push_back(std::move(row.job));
  for (const HistoryRow& row : own) jobs.push_back(row.job);
  drop_repeated_runs(jobs);
  const advice::Doctor doctor{cluster};
  std::vector<HistoryRow> runs;
  for (Job& like : advice::like_runs(job, std::move(jobs))) {
    const bool is_wanted = runs.size() < kRunsWithSamples || like.run_id() == job.run_id();
    runs.push_back(is_wanted ? judged(like, doctor) : HistoryRow{std::move(like)});
  }
  return runs;
}

std::optional<advice::Quote> quote_of(const wire::Submitted& answer, const advice::Tariff& tariff) {
  if (!answer.admitted) return std::nullopt;
  return advice::Quote{*answer.admitted, answer.forecast, answer.cpus_raised,
                       tariff.bill(*answer.admitted, answer.forecast)};
}

advice::Quoter quoter(const Site& site) {
  return [tariff = advice::Tariff{site}](const JobRequest& request) -> Result<advice::Quote, Refusal> {
    const auto answer = ask<wire::Submitted>(wire::call::Submit{.request = request, .test_only = true});
    if (auto quote = answer ? quote_of(*answer, tariff) : std::nullopt) return std::move(*quote);
    const auto* refusal = answer ? nullptr : std::get_if<Refusal>(&answer.error());
    return tl::make_unexpected(refusal != nullptr ? *refusal : Refusal{});
  };
}

}  // namespace allot::cli::answers
