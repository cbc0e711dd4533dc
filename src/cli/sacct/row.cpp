#include "cli/sacct/row.h"

#include <algorithm>

namespace allot::cli::sacct {
namespace {

// Slurm's mark for a kill for memory, which scripts look for.
constexpr ExitStatus kOutOfMemory{.signal = 125};

// Between whole seconds, so that it equals the difference of the times that are shown beside it.
Seconds between(Instant from, Instant to) {
  return std::max(Seconds{0}, Seconds{unix_seconds(to) - unix_seconds(from)});
}

void truncate(Row& row, const Window& window, Instant now) {
  const Instant until = window.until.value_or(now);
  row.end = std::min(row.end.value_or(until), until);
  row.start = std::min(std::max(row.start.value_or(*row.end), window.since.value_or(Instant{})), *row.end);
}

// Requires: the row's start, end and time suspended are set.
void settle_times(Row& row, const Listing& listing) {
  if (listing.truncate_to) truncate(row, *listing.truncate_to, listing.now);
  if (!row.start) return;
  row.elapsed = std::max(Seconds{0}, between(*row.start, row.end.value_or(listing.now)) - row.suspended);
}

Seconds suspended_now(const Run& run, Instant now) {
  return run.suspended_at ? between(*run.suspended_at, now) : Seconds{0};
}

Seconds suspended_in_all(const Run& run, Instant now) {
  return std::chrono::round<Seconds>(run.suspended_for) + suspended_now(run, now);
}

// A job that was stopped has no status of its own; its batch step shows the signal.
ExitStatus exit_of(const Job& job) {
  switch (job.state) {
    case JobState::completed:
    case JobState::failed: return job.outcome ? job.outcome->exit : ExitStatus{};
    case JobState::out_of_memory: return kOutOfMemory;
    case JobState::deadline: return {.code = 1};
    default: return {};
  }
}

JobState state_of(const Job& job, const Step& step) {
  if (step.state == JobState::running && job.state == JobState::suspended) return JobState::suspended;
  const bool signalled = step.state == JobState::failed && step.exit.signal != 0;
  return signalled || step.state == JobState::timeout ? JobState::cancelled : step.state;
}

// A step with no memory of its own may use the job's, on its nodes.
std::uint64_t memory_mib_of(const Job& job, const Step& step) {
  const auto& asked = job.request().resources.memory;
  const bool per_cpu = asked && asked->per == MemoryRequest::Per::cpu && asked->mib != 0;
  std::uint64_t mib = 0;
  for (const Share& share : step.placement) {
    const Share* of_job = share_on(job.run->placement, share.node);
    if (share.memory_mib != 0 || of_job == nullptr) {
      mib += share.memory_mib;
    } else {
      mib += per_cpu ? std::min(of_job->memory_mib, asked->mib * share.cpus.size()) : of_job->memory_mib;
    }
  }
  return mib;
}

Row row_of(const Job& job, const Listing& listing) {
  Row row;
  row.job = &job;
  row.cluster = listing.cluster;
  row.units = listing.units;
  return row;
}

}  // namespace

Row job_row(const HistoryRow& history, const Listing& listing) {
  const Job& job = history.job;
  Row row = row_of(job, listing);
  row.state = job.state;
  row.exit = exit_of(job);
  row.size = job_totals(job);
  if (job.run) {
    row.start = job.run->start;
    row.suspended = suspended_in_all(*job.run, listing.now);
  }
  if (job.outcome) row.end = job.outcome->time;
  settle_times(row, listing);
  if (job.eligible) row.waited = between(*job.eligible, row.start.value_or(row.end.value_or(listing.now)));
  for (const Step& step : history.steps) {
    if (step.end) row.cpu = combined(row.cpu, step.usage);
  }
  return row;
}

Row step_row(const Job& job, const Step& step, const Listing& listing) {
  Row row = row_of(job, listing);
  row.step = &step;
  row.state = state_of(job, step);
  row.size = totals(step.placement);
  row.size.memory_mib = memory_mib_of(job, step);
  row.start = step.start;
  row.end = step.end;
  if (step.id == StepId::batch) {
    row.suspended = suspended_in_all(*job.run, listing.now);
  } else if (!step.end) {
    row.suspended = suspended_now(*job.run, listing.now);
  }
  settle_times(row, listing);
  if (step.end) {
    row.exit = step.state == JobState::out_of_memory ? kOutOfMemory : step.exit;
    row.cpu = step.usage;
    row.measured = {.usage = step.usage, .peak_node = step.peak_node};
  }
  return row;
}

// Slurm records this at the moment of a cancel or a time-out, so the steps that those kill do not count.
ExitStatus derived_exit_of(const Job& job) {
  if (!job.outcome) return {};
  const bool stopped = job.state != JobState::completed && job.state != JobState::failed;
  return stopped && job.outcome->derived.signal != 0 ? ExitStatus{} : job.outcome->derived;
}

Quantities named_resources_of(const Row& row) {
  Quantities named = named_resources(row.job->request(), row.size);
  if (row.step != nullptr) {
    std::erase_if(named, [](const Quantity& each) { return each.resource.kind == Resource::Kind::licence; });
  }
  return named;
}

}  // namespace allot::cli::sacct
