#include "cli/allot/web/slurm/jobs.h"

#include "cli/allot/answers/source/slurm_records.h"
#include "cli/common/accounts_of_host.h"
#include "overview/listing.h"

namespace allot::cli::dashboard {
namespace {

std::vector<JobPtr> selected_in(const Roster& roster, const JobSelector& selector) {
  std::vector<JobPtr> records;
  for (const auto& [id, job] : roster.jobs) {
    if (selects(selector, *job)) records.push_back(job);
  }
  return records;
}

bool is_whole_array(const JobSelector& selector, const Job& job) {
  return job.array && !selector.tasks && selector.job == job.submission->id;
}

// With the names of a lone job's files, as far as they can be found.
Result<std::vector<JobPtr>> accounted(const JobSelector& selector, const slurm::Traits& traits) {
  answers::SlurmRecords reader{traits};
  auto rows = reader.records(selector, false);
  ALLOT_TRY(rows);
  if (rows->size() == 1) rows->front() = reader.in_detail(rows->front());
  std::vector<JobPtr> records;
  for (HistoryRow& row : *rows) records.push_back(std::make_shared<const Job>(std::move(row.job)));
  return records;
}

overview::JobView view_of(const JobSelector& selector, const std::vector<JobPtr>& records,
                          const Roster& roster) {
  overview::Informant informant = roster.informant();
  if (roster.names.empty()) informant.name_of = user_name;
  const Job& last = *records.back();
  if (is_whole_array(selector, last)) return overview::view_of_family(records, informant);
  const Job job = selector.tasks ? overview::task_of(last, selector.tasks->front()) : last;
  return {overview::line_of(job, informant), job};
}

// By submission, newest first. Only the database knows what a job has used, and only the controller what
// runs.
auto families_of(const Roster& own, const Past& past) {
  std::map<JobId, JobPtr> jobs = past.jobs();
  for (const auto& [id, job] : own.jobs) {
    if (const auto [known, is_new] = jobs.try_emplace(id, job); !is_new && known->second->state != job->state)
      known->second = job;
  }
  std::map<JobId, std::vector<JobPtr>, std::greater<>> families;
  for (const auto& [id, job] : jobs) families[job->submission->id].push_back(job);
  return families;
}

}  // namespace

Result<FoundJob> read_job(const JobSelector& selector, const slurm::Traits& traits) {
  const auto roster = read_roster(slurm::job_query(selector.job));
  ALLOT_TRY(roster);
  std::vector<JobPtr> records = selected_in(*roster, selector);
  if (records.empty() || records.front()->settled() || is_whole_array(selector, *records.front())) {
    auto more = accounted(selector, traits);
    if (!more && records.empty()) return FoundJob{.why_missing = more.error().message};
    if (more) records = std::move(*more);
  }
  return FoundJob{.view = view_of(selector, records, *roster), .time = roster->time};
}

overview::JobList list_jobs(const overview::AskJobs& asked, const Roster& own, const Past& past,
                            const std::string& user) {
  const overview::Informant informant{[&](UserId) { return user; }, own.informant().prospect_of};
  overview::Listing listing{asked};
  auto families = families_of(own, past);
  if (asked.array) {
    std::vector<JobPtr>& tasks = families[*asked.array];
    std::ranges::sort(tasks, {},
                      [](const JobPtr& job) { return job->array ? job->array->tasks.front() : 0; });
    for (auto task = tasks.begin(); task != tasks.end() && !listing.is_full(); ++task) {
      if (listing.may_want(**task)) listing.offer(overview::line_of(**task, informant));
    }
  }
  for (auto each = families.begin(); !asked.array && each != families.end() && !listing.is_full(); ++each) {
    if (listing.may_want(*each->second.front()))
      listing.offer(overview::view_of_family(each->second, informant).line);
  }
  return std::move(listing).take(own.queue.load());
}

}  // namespace allot::cli::dashboard
