#include "cli/allot/answers/source/slurm_records.h"

#include <fmt/core.h>

#include "advice/prose.h"
#include "base/text/strings.h"
#include "cli/allot/answers/source/gather.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/filters.h"
#include "words/slurm_words.h"

namespace allot::cli::answers {
namespace {

using slurm::Freshness;
using Gatherer = slurm::Traits::Gatherer;

// The first sample is taken as a task starts, and shows little more than a shell.
constexpr std::uint64_t kMostAtStartBytes = 32 << 20;
// The sacct of 22.05 and 24.11 drops it, and that of 26.05 keeps it.
constexpr std::uint32_t kFirstYearWithTopBit = 26;

template <class Change>
void amend(Job& job, const Change& change) {
  Submission submission = *job.submission;
  change(submission);
  job.submission = std::make_shared<const Submission>(std::move(submission));
}

void add_fingerprint(Job& job) {
  amend(job, [](Submission& submission) {
    submission.request.labels.script = fingerprint_of(submission.request);
  });
}

bool is_same_run(const Job& recorded, const Job& listed) {
  return !recorded.outcome || recorded.submission->time == listed.submission->time ||
         (recorded.run && listed.run && recorded.run->start == listed.run->start);
}

void add_from_controller(Job& recorded, const Job& listed, bool is_sketch) {
  if (listed.outcome && recorded.state == JobState::failed && recorded.outcome->exit.signal == 0)
    recorded.outcome->exit = listed.outcome->exit;
  if (is_sketch) {
    if (recorded.run && listed.run) {
      const Usage usage = recorded.run->usage;
      recorded.run = listed.run;
      recorded.run->usage = usage;
      recorded.run->busy_nodes.clear();
    }
    recorded.submission = listed.submission;
    recorded.array = listed.array;
    return;
  }
  amend(recorded, [&](Submission& submission) {
    submission.request.files = listed.request().files;
    submission.request.resources = listed.request().resources;
    submission.asked.tasks = listed.submission->asked.tasks;
  });
}

bool is_mine(const Job& job) { return job.user() == calling_user() || calling_user() == UserId::root; }

}  // namespace

void SlurmRecords::distrust_memory(Job& job) const {
  if (!job.run) return;
  const Seconds lasted = job.elapsed(wall_clock());
  const bool is_too_short = traits_.sampling == Seconds{0} || lasted <= traits_.sampling;
  std::uint64_t& peak = job.run->usage.peak_memory_bytes;
  if (!job.outcome || (is_too_short && peak < kMostAtStartBytes)) peak = 0;
}

Result<std::vector<RunId>> SlurmRecords::learn_from_database(const slurm::HistoryFilter& filter) {
  if (!traits_.has_accounting) return {};
  auto rows = slurm::read_history(filter);
  ALLOT_TRY(rows);
  std::vector<RunId> runs;
  for (slurm::Accounted& row : *rows) {
    Job& job = row.record.job;
    distrust_memory(job);
    add_fingerprint(job);
    runs.push_back(job.run_id());
    known_.try_emplace(
        runs.back(), Known{std::move(row.record), true, false, row.names_files, row.is_sketch, row.is_part});
  }
  return runs;
}

// The controller is some seconds ahead of the database, and knows the files, the tasks and the whole exit
// code.
RunId SlurmRecords::learn_from_controller(const slurm::Listed& listed) {
  Job job = listed.job;
  if (job.completing()) {  // how it has ended is not known yet
    job.state = JobState::running;
    job.outcome.reset();
  }
  const auto later = known_.lower_bound({JobId{number(job.id) + 1}});
  const bool has_row = later != known_.begin() && std::prev(later)->first.job == job.id;
  const Job* recorded = has_row ? &std::prev(later)->second.record.job : nullptr;
  const bool is_same = recorded != nullptr && is_same_run(*recorded, job);
  if (recorded != nullptr) job.attempt = recorded->attempt + (is_same ? 0 : 1);
  Known& known = known_[job.run_id()];
  Job& own = known.record.job;
  known.is_accounted = is_same && (own.outcome || (own.state == job.state && job.run));
  const std::string submit_line = is_same ? own.request().labels.submit_line : "";
  known.is_accounted ? add_from_controller(own, job, known.is_sketch) : void(own = job);
  amend(own, [&](Submission& submission) { submission.request.labels.submit_line = submit_line; });
  add_fingerprint(own);
  known.is_listed = known.names_files = true;
  known.is_sketch = false;
  known.is_part = listed.is_part;
  return own.run_id();
}

std::string SlurmRecords::why_missing(const JobSelector& selector) const {
  const std::string name = selector_text(selector);
  const std::string for_log = fmt::format("`allot doctor --log slurm-{}.out` reads a log alone", name);
  if (!traits_.has_accounting)
    return fmt::format(
        "Slurm has no job {}. This site has no accounting, so it forgets a job minutes after its end; {}",
        name, for_log);
  return fmt::format(
      "Slurm has no job {}{}, or has purged it. `sacct -X -S now-7days` lists your latest, and {}", name,
      traits_.hides_jobs ? " that you may see" : "", for_log);
}

Result<std::vector<HistoryRow>> SlurmRecords::records(const JobSelector& selector, bool every_attempt) {
  const auto listed =
      slurm::read_queue(slurm::ask(slurm::job_query(selector.job), Freshness::live), slurm::Scope::some_jobs);
  ALLOT_TRY(listed);
  const auto accounted = learn_from_database({.job = selector.job});
  if (!accounted && listed->empty()) return tl::make_unexpected(accounted.error());
  if (!accounted) database_fault_ = accounted.error();
  std::vector<RunId> runs = accounted.value_or(std::vector<RunId>{});
  for (const slurm::Listed& each : *listed) runs.push_back(learn_from_controller(each));
  std::ranges::sort(runs);
  std::vector<HistoryRow> rows;
  for (const RunId run : runs) {
    const Job& job = known_.at(run).record.job;
    if (!selects(selector, job) || known_.at(run).is_sketch) continue;
    if (!rows.empty() && rows.back().job.id == job.id &&
        (!every_attempt || rows.back().job.attempt == job.attempt))
      rows.pop_back();
    rows.push_back(known_.at(run).record);
  }
  if (rows.empty()) return fail(why_missing(selector));
  subject_ = rows.back().job.run_id();
  if (!is_mine(rows.back().job)) return rows;
  const Typed& typed = typed_of(rows.back().job);
  for (HistoryRow& row : rows) {
    Known& known = known_.at(row.job.run_id());
    amend(row.job, [&](Submission& submission) {
      knows_shape_ = (typed.request && adopt_shape(submission, *typed.request)) || known.is_listed;
    });
    known.record.job = row.job;
  }
  return rows;
}

// Only the job in question is worth the calls for its script.
const Typed& SlurmRecords::typed_of(const Job& job) {
  if (const auto found = typed_.find(job.submission->id); found != typed_.end()) return found->second;
  std::optional<std::string> script;
  if (job.run_id() == subject_ && job.request().kind == JobKind::batch) {
    if (known_.at(*subject_).is_listed) script = slurm::script_from_controller(job.id);
    if (!script && traits_.stores_scripts) script = slurm::script_from_database(job.id);
  }
  return typed_.emplace(job.submission->id, read_typed(job, script)).first->second;
}

std::optional<Payload> SlurmRecords::payload_of(const Job& job) { return typed_of(job).payload; }

HistoryRow SlurmRecords::in_detail(const HistoryRow& record) {
  const auto found = known_.find(record.job.run_id());
  if (found == known_.end()) return record;
  Known& known = found->second;
  Job& job = known.record.job;
  if (std::exchange(known.is_examined, true) || !job.run || job.request().kind != JobKind::batch)
    return known.record;
  const Typed& typed = typed_of(job);
  const bool is_subject = subject_ && job.submission->id == known_.at(*subject_).record.job.submission->id;
  const auto files =
      known.names_files ? job.request().files : find_files(job, typed, job.run_id() == subject_);
  has_guessed_files_ = has_guessed_files_ || (is_subject && !known.names_files && files);
  has_lost_files_ = has_lost_files_ || (is_subject && !files);
  amend(job, [&](Submission& submission) {
    submission.request.files = files.value_or(typed.request ? typed.request->files : JobFiles{});
    if (typed.request) adopt_shape(submission, *typed.request);
  });
  return known.record;
}

Result<std::vector<Job>> SlurmRecords::jobs_of(const slurm::HistoryFilter& filter) {
  if (database_fault_) return {};
  const auto runs = learn_from_database(filter);
  ALLOT_TRY(runs);
  std::vector<Job> jobs;
  jobs.reserve(runs->size());
  for (const RunId run : *runs) {
    if (const Known& known = known_.at(run); !known.is_sketch) jobs.push_back(known.record.job);
  }
  return jobs;
}

Result<std::vector<Job>> SlurmRecords::recent_jobs_of(UserId user) {
  auto listed =
      slurm::read_queue(slurm::ask(slurm::user_query(user), Freshness::live), slurm::Scope::some_jobs);
  ALLOT_TRY(listed);
  std::vector<Job> jobs;
  for (slurm::Listed& each : *listed) jobs.push_back(std::move(each.job));
  return jobs;
}

void SlurmRecords::add_doctor_gaps(std::vector<std::string>& gaps, const Known& known) const {
  const Job& job = known.record.job;
  if (const auto before = known_.find({job.id, job.attempt - 1}); before != known_.end())
    gaps.push_back(fmt::format("Its run before this one ended as {}.",
                               long_name(slurm_state(before->second.record.job.state))));
  if (has_guessed_files_)
    gaps.emplace_back(
        "This Slurm does not record where a job's output went, so its log was found by its options or its "
        "name.");
  if (has_lost_files_)
    gaps.emplace_back(
        "This Slurm does not record where a job's output went. If you know, give that file to `allot doctor "
        "--log`.");
  const bool drops_top_bit = traits_.is_before(kFirstYearWithTopBit);
  if (drops_top_bit && !known.is_listed && job.state == JobState::failed && job.outcome->exit.signal == 0) {
    const int code = job.outcome->exit.code;
    gaps.push_back(fmt::format("This Slurm's sacct may drop an exit code's top bit, so {} may have been {}.",
                               code, code + 128));
  }
  if (job.request().kind == JobKind::batch && typed_.contains(job.submission->id) &&
      !typed_.at(job.submission->id).payload)
    gaps.emplace_back(
        "Slurm no longer has the script, and its file has changed or gone, so it was not read.");
  if (job.run && (job.state == JobState::timeout || job.state == JobState::out_of_memory || !job.outcome))
    gaps.emplace_back("Slurm keeps no samples over time, so a hang or a leak does not show.");
}

void SlurmRecords::add_fit_gaps(std::vector<std::string>& gaps, const Known& known) const {
  const Job& job = known.record.job;
  if (!job.outcome && job.run) gaps.emplace_back("Slurm records what a job has used only as its steps end.");
  if (!knows_shape_)
    gaps.emplace_back(
        "Slurm has kept only the job's totals, and not its tasks, so its CPUs are left as they are.");
}

std::vector<std::string> SlurmRecords::gaps(Topic topic) const {
  std::vector<std::string> gaps;
  const Known* known = subject_ ? &known_.at(*subject_) : nullptr;
  if (!traits_.has_accounting) {
    gaps.emplace_back(
        "This site has no accounting, so a job's steps, its usage and all earlier jobs are unknown.");
  } else if (database_fault_) {
    gaps.push_back(
        fmt::format("The job's steps and usage are unknown. {}", advice::sentence(database_fault_->message)));
  } else if (known != nullptr && !known->is_accounted && known->record.job.outcome) {
    gaps.emplace_back(
        "Slurm's accounting does not have the job's end yet, so its usage is unknown. Ask again in a few "
        "seconds.");
  }
  if (known != nullptr && known->is_part)
    gaps.emplace_back(
        "This is about one part of a heterogeneous job. Ask about each, as 123+0, 123+1 and so on.");
  if (topic == Topic::doctor && known != nullptr) add_doctor_gaps(gaps, *known);
  if (topic != Topic::fit || !traits_.has_accounting) return gaps;
  if (known != nullptr) add_fit_gaps(gaps, *known);
  if (traits_.gatherer == Gatherer::none) {
    gaps.emplace_back("This site measures no job's memory (JobAcctGatherType).");
    return gaps;
  }
  gaps.push_back(fmt::format(
      "Memory is from sacct's MaxRSS, which is one task's, so tasks on a node are added up. Slurm looks {}, "
      "and misses a shorter peak{}. "
      "CPUs are the average of a whole run.",
      traits_.sampling > Seconds{0} ? "every " + advice::span_text(traits_.sampling) : "only as a task ends",
      traits_.counts_file_cache ? "; here it also counts file cache, so the job may need much less" : ""));
  return gaps;
}

}  // namespace allot::cli::answers
