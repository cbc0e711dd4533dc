#include "core/life/running/more_memory.h"

#include "core/admit/admission.h"
#include "core/fit/bisect.h"

namespace allot::core {
namespace {

bool ran_out_of_memory(const Job& job) {
  return job.state == JobState::out_of_memory ||
         (job.state == JobState::failed && job.run->step_out_of_memory);
}

// In the unit of the job's own request: for each node, CPU or GPU.
std::uint64_t most_within_cap(const Job& job, std::uint64_t asked_mib) {
  const std::uint64_t fullest_mib = std::max<std::uint64_t>(1, most_memory_mib(job.run->placement));
  const std::uint64_t node_mib = std::min(2 * fullest_mib, *job.request().retry_memory_mib);
  return node_mib / std::max<std::uint64_t>(1, divide_up(fullest_mib, asked_mib));
}

}  // namespace

std::optional<Submission> with_more_memory(const State& state, const Job& job) {
  const JobRequest& request = job.request();
  if (!request.retry_memory_mib || request.kind != JobKind::batch || !ran_out_of_memory(job))
    return std::nullopt;
  const std::uint64_t asked_mib = request.resources.memory->mib;
  if (asked_mib == 0) return std::nullopt;  // it has had all of its nodes' memory
  const auto admitted_with = [&](std::uint64_t mib) {
    Submission larger = *job.submission;
    larger.request.resources.memory->mib = mib;
    larger.time_granted = larger.size_granted = false;  // a grant is for the job as it was
    larger.edited = true;
    return admit(state, std::move(larger), state.now, Readmission{job, false});
  };
  // A step of less than a tenth would only waste another run.
  const std::uint64_t least_mib = asked_mib + divide_up(asked_mib, 10);
  const std::uint64_t most_mib = most_within_cap(job, asked_mib);
  if (most_mib < least_mib || !admitted_with(least_mib)) return std::nullopt;
  const auto is_admitted = [&](std::uint64_t mib) { return admitted_with(mib).has_value(); };
  return std::move(admitted_with(largest_fitting(least_mib, most_mib, is_admitted))->submission);
}

}  // namespace allot::core
