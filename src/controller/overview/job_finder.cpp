#include "controller/overview/job_finder.h"

#include "controller/overview/informant.h"

namespace allot::controller {
namespace {

using overview::Stage;

constexpr std::size_t kMostSearched = 10'000;
constexpr const char* kSearchWasCut = "Only 10,000 jobs were searched. `sacct` finds the others.";
// The store is a moment ahead of the view, which must have heard of an array's end before it is told the sum.
constexpr Minutes kSurelyHeard{1};

std::vector<JobPtr> waiting_of(const overview::Queue& queue, UserId user, std::size_t most) {
  constexpr JobId kLast{UINT32_MAX};
  std::vector<JobPtr> jobs;
  for (auto each = std::make_reverse_iterator(queue.waiting().upper_bound({user, kLast, kLast}));
       each != queue.waiting().rend() && each->second->user() == user && jobs.size() < most; ++each) {
    if (jobs.empty() || jobs.back()->submission->id != each->second->submission->id)
      jobs.push_back(each->second);
  }
  return jobs;
}

std::vector<JobPtr> running_of(const overview::Queue& queue, UserId user) {
  std::vector<JobPtr> jobs;
  for (const auto& [key, job] : queue.running()) {
    if (job->user() == user) jobs.push_back(job);
  }
  const auto submission = [](const JobPtr& job) { return job->submission->id; };
  std::ranges::sort(jobs, std::greater{}, submission);
  jobs.erase(std::ranges::unique(jobs, {}, submission).begin(), jobs.end());
  return jobs;
}

}  // namespace

JobFinder::JobFinder(View& view, store::JobLists& lists, Instant now)
    : view_(view), lists_(lists), now_(now), informant_(informant_of(view, now)) {}

Result<overview::ArrayTally> JobFinder::count_tasks(JobId array) {
  overview::ArrayTally tally;
  ALLOT_TRY(lists_.family(array, [&](Job task) {
    tally.add(std::make_shared<const Job>(std::move(task)));
    return true;
  }));
  if (!tally.example()) return fail("an array's rows have vanished");
  const auto end = tally.line(nullptr, informant_).end;
  if (end && *end + kSurelyHeard < now_)
    view_.look([&](const Sight& sight) { sight.board.remember(array, tally); });
  return tally;
}

Result<overview::JobView> JobFinder::view_of_submission(const Job& job) {
  if (!job.array) return overview::JobView{overview::line_of(job, informant_), job};
  std::optional<overview::ArrayTally> tally;
  std::optional<Job> waiting;
  view_.look([&](const Sight& sight) {
    if (const auto* known = sight.board.tally_of(job.submission->id)) tally = *known;
    if (const Job* found = sight.board.queue().waiting_of(job.user(), job.submission->id)) waiting = *found;
  });
  if (!tally) {
    auto counted = count_tasks(job.submission->id);
    ALLOT_TRY(counted);
    tally = std::move(*counted);
  }
  return overview::JobView{tally->line(waiting ? &*waiting : nullptr, informant_),
                           waiting.value_or(*tally->example())};
}

std::vector<JobPtr> JobFinder::unfinished(const overview::AskJobs& asked) {
  const std::size_t enough = asked.search.empty() ? asked.from + overview::kJobsOnAPage + 1 : kMostSearched;
  std::vector<JobPtr> jobs;
  view_.look([&](const Sight& sight) {
    jobs = asked.stage == Stage::waiting
               ? waiting_of(sight.board.queue(), asked.user, std::min(enough, kMostSearched))
               : running_of(sight.board.queue(), asked.user);
  });
  return jobs;
}

Result<overview::JobList> JobFinder::list(const overview::AskJobs& asked, std::vector<std::string>& gaps) {
  overview::Listing listing{asked};
  Result<> outcome;
  std::size_t seen = 0;
  const auto take = [&](const Job& job) {
    if (listing.may_want(job) && asked.array) {
      listing.offer(overview::line_of(job, informant_));
    } else if (listing.may_want(job)) {
      outcome =
          view_of_submission(job).map([&](overview::JobView view) { listing.offer(std::move(view.line)); });
    }
    return outcome && !listing.is_full() && ++seen < kMostSearched;
  };
  if (asked.array) {
    ALLOT_TRY(lists_.family(*asked.array, take));
  } else if (asked.stage == Stage::waiting || asked.stage == Stage::running) {
    for (const JobPtr& job : unfinished(asked)) {
      if (!take(*job)) break;
    }
  } else {
    ALLOT_TRY(lists_.submissions_of(asked.user, kMostSearched, take));
  }
  ALLOT_TRY(outcome);
  if (seen == kMostSearched) gaps.emplace_back(kSearchWasCut);
  overview::Load load;
  view_.look([&](const Sight& sight) { load = sight.board.queue().load_of(asked.user); });
  return std::move(listing).take(load);
}

Result<std::optional<overview::JobView>> JobFinder::find(const JobSelector& selector) {
  auto found = lists_.find(selector);
  ALLOT_TRY(found);
  if (!*found) return std::nullopt;
  Job job = std::move(**found);
  if (!selector.tasks && job.id == job.submission->id) return view_of_submission(job);
  if (selector.tasks) job = overview::task_of(std::move(job), selector.tasks->front());
  return overview::JobView{overview::line_of(job, informant_), job};
}

}  // namespace allot::controller
