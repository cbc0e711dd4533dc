#include "overview/listing.h"

#include <algorithm>

#include "base/text/strings.h"

namespace allot::overview {
namespace {

bool is_at(Stage stage, const JobLine& line) {
  const auto is_such = [&](std::string_view state) {
    return stage_of(parse_state(state).value_or(SlurmState::failed)) == stage;
  };
  return stage == Stage::any || is_such(line.state) || std::ranges::any_of(line.tasks, is_such, &Count::name);
}

}  // namespace

Stage stage_of(SlurmState state) {
  switch (state) {
    case SlurmState::pending: return Stage::waiting;
    case SlurmState::running:
    case SlurmState::suspended:
    case SlurmState::configuring:
    case SlurmState::completing: return Stage::running;
    case SlurmState::completed:
    case SlurmState::cancelled: return Stage::done;
    default: return Stage::failed;
  }
}

Listing::Listing(AskJobs asked) : asked_(std::move(asked)), list_{.from = asked_.from} {
  asked_.search = to_lower(trim(asked_.search));
}

bool Listing::may_want(const Job& job) const {
  const auto has_it = [&](const std::string& text) {
    return to_lower(text).find(asked_.search) != std::string::npos;
  };
  // squeue shows a task as 12_3, which here is within the line of 12.
  const bool names_task = !asked_.array && job.array &&
                          asked_.search.starts_with(std::to_string(number(job.submission->id)) + '_');
  return asked_.search.empty() || names_task || has_it(job.request().name) || has_it(partition_text(job)) ||
         has_it(asked_.array ? link_of(job) : std::to_string(number(job.submission->id)));
}

void Listing::offer(JobLine line) {
  if (!is_at(asked_.stage, line) || passed_++ < asked_.from) return;
  list_.more = list_.jobs.size() == kJobsOnAPage;
  if (!list_.more) list_.jobs.push_back(std::move(line));
}

JobList Listing::take(Load load) && {
  list_.load = load;
  return std::move(list_);
}

JobView view_of_family(const std::vector<JobPtr>& records, const Informant& informant) {
  if (!records.front()->array) return {line_of(*records.back(), informant), *records.back()};
  ArrayTally tally;
  const Job* waiting = nullptr;
  for (const JobPtr& job : records) {
    tally.add(job);
    if (job->state == JobState::pending) waiting = job.get();
  }
  return {tally.line(waiting, informant), waiting != nullptr ? *waiting : *tally.example()};
}

Job task_of(Job job, std::uint32_t task) {
  job.array = ArrayPart{.tasks = IndexSet::range(task, task),
                        .throttle = job.array ? job.array->throttle : 0,
                        .grouped = false};
  return job;
}

}  // namespace allot::overview
