#include "controller/overview/board.h"

namespace allot::controller {
namespace {

constexpr std::size_t kArraysKept = 4096;

template <class Key>
void count(std::map<Key, std::uint64_t>& sums, Key key, std::uint64_t tasks, bool is_added) {
  const auto entry = sums.try_emplace(std::move(key)).first;
  entry->second = is_added ? entry->second + tasks : entry->second - tasks;
  if (entry->second == 0) sums.erase(entry);
}

bool contends(const Job& job) { return job.state == JobState::pending && !job.wait; }

}  // namespace

void Board::count_waiting(const Job& job, bool is_added) {
  if (contends(job)) {
    count(contenders_, core::Shape{job}, task_count(job), is_added);
  } else if (job.state == JobState::pending) {
    count(held_, reason_code(job), task_count(job), is_added);
  }
}

void Board::note(const Job* before, const JobPtr& job, const Calendar& calendar) {
  if (before != nullptr) {
    queue_.remove(*before);
    count_waiting(*before, false);
  }
  queue_.add(job);
  count_waiting(*job, true);
  if (job->array) {
    overview::ArrayTally& tally = arrays_[job->submission->id];
    if (before != nullptr) tally.remove(*before);
    tally.add(job);
    forget_old_arrays(job->submission->id);
  }
  const bool was_settled = before != nullptr && before->run_id() == job->run_id() && before->settled();
  if (job->settled() && !was_settled && job->outcome->time >= ledger_start_) ledger_.enter(job, calendar);
}

// One that is forgotten while it runs starts again from no tasks, and so is never taken for whole.
void Board::forget_old_arrays(JobId but) {
  if (arrays_.size() <= kArraysKept) return;
  arrays_.erase(arrays_.begin()->first == but ? std::next(arrays_.begin()) : arrays_.begin());
}

std::map<std::string, std::uint64_t> Board::reasons(const core::Plan& plan, const Jobs& jobs) const {
  std::map<std::string, std::uint64_t> sums = held_;
  std::uint64_t behind = queue_.load().pending;
  for (const auto& [reason, tasks] : held_) behind -= tasks;
  std::map<core::Shape, std::uint64_t> booked;
  for (const auto& [id, prospect] : plan.booked) {
    const auto found = jobs.find(id);
    if (found == jobs.end() || !contends(*found->second)) continue;
    const std::uint64_t tasks = task_count(*found->second);
    sums[reason_code(prospect.wait)] += tasks;
    booked[core::Shape{*found->second}] += tasks;
    behind -= tasks;
  }
  for (const auto& [shape, wait] : plan.stuck) {
    const auto alike = wait.cause == Cause::priority ? contenders_.end() : contenders_.find(shape);
    if (alike == contenders_.end()) continue;
    const auto counted = booked.find(shape);
    const std::uint64_t tasks = alike->second - (counted == booked.end() ? 0 : counted->second);
    sums[reason_code(wait)] += tasks;
    behind -= tasks;
  }
  sums[reason_code(Rejection{Cause::priority, Outlook::not_now})] += behind;
  return sums;
}

const overview::ArrayTally* Board::tally_of(JobId array) const {
  const auto found = arrays_.find(array);
  return found != arrays_.end() && found->second.is_whole() ? &found->second : nullptr;
}

void Board::remember(JobId array, overview::ArrayTally tally) {
  arrays_.insert_or_assign(array, std::move(tally));
  forget_old_arrays(array);
}

void Board::extend_ledger(Window window, const std::vector<JobPtr>& runs, const Calendar& calendar) {
  if (window.end != ledger_start_) return;
  for (const JobPtr& run : runs) ledger_.enter(run, calendar);
  ledger_start_ = window.start;
}

}  // namespace allot::controller
