#include "core/life/before/fates.h"

#include <utility>

namespace allot::core {

void Fates::close(const JobPtr& job, const IndexSet& tasks) {
  const auto severity = static_cast<Severity>(
      job->state == JobState::completed ? kSucceeded : kSucceeded + 1 + job->outcome->exit.shell_status());
  assign(job->id, tasks, severity);
  if (JobPtr& example = tallies_.at(severity).example; !example) example = job;
}

// A record's tasks only ever become fewer, so no task of a bulk is in a page.
void Fates::assign(JobId record, const IndexSet& tasks, Severity severity) {
  count(severity, static_cast<std::int64_t>(tasks.size()));
  if (const auto before = bulks_.extract(record)) {
    count(before.mapped().severity, -static_cast<std::int64_t>(before.mapped().tasks.size()));
  }
  if (tasks.size() > kPageTasks) {
    if (severity != kOpen) bulks_.emplace(record, Bulk{tasks, severity});
    return;
  }
  for (const std::uint32_t task : tasks.values()) {
    count(std::exchange(pages_[task / kPageTasks][task % kPageTasks], severity), -1);
  }
}

void Fates::count(Severity severity, std::int64_t tasks) {
  if (severity == kOpen) return;
  Tally& tally = tallies_[severity];
  tally.tasks += static_cast<std::uint64_t>(tasks);
  if (tally.tasks == 0) tallies_.erase(severity);
}

Fates::Severity Fates::severity_of(std::uint32_t task) const {
  const auto page = pages_.find(task / kPageTasks);
  if (page != pages_.end() && page->second[task % kPageTasks] != kOpen)
    return page->second[task % kPageTasks];
  for (const auto& [record, bulk] : bulks_) {
    if (bulk.tasks.contains(task)) return bulk.severity;
  }
  return kOpen;
}

Verdict Fates::verdict(std::uint32_t task) const {
  const Severity severity = severity_of(task);
  if (severity == kOpen) return Verdict::open;
  return severity == kSucceeded ? Verdict::succeeded : Verdict::failed;
}

}  // namespace allot::core
