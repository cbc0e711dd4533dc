#include "core/change/mounts.h"

#include "core/life/records.h"
#include "model/hosts/job_paths.h"
#include "model/hosts/rules.h"

namespace allot::core {

std::optional<Job> with_present_mounts(const Site& site, const Job& job) {
  auto needed = file_systems_needed(host_rules_of(site), job.request());
  if (needed == job.request().resources.file_systems) return std::nullopt;
  Submission submission = *job.submission;
  submission.request.resources.file_systems = std::move(needed);
  submission.edited = true;
  Job next = job;
  next.submission = std::make_shared<const Submission>(std::move(submission));
  return next;
}

void review_mounts(State& state) {
  // Names that the site has dropped bind no job, and are put right when it next has any.
  if (host_rules_of(state.site()).file_systems.empty()) return;
  for (const JobPtr& job : state.jobs.all()) {
    if (is_finished(*job)) continue;
    if (auto next = with_present_mounts(state.site(), *job)) save(state, std::move(*next));
  }
}

}  // namespace allot::core
