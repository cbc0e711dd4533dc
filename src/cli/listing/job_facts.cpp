#include "cli/listing/job_facts.h"

#include <algorithm>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "words/slurm_words.h"

namespace allot::cli {
namespace {

std::string gres_text(const std::string& model, std::uint64_t count) {
  return "gres:gpu:" + (model.empty() ? "" : model + ':') + std::to_string(count);
}

}  // namespace

std::optional<Instant> accrue_time(const Job& job, Instant now) {
  const bool only_early = job.wait && job.wait->cause == Cause::begin_time;
  return job.eligible <= now || only_early ? job.eligible : std::nullopt;
}

std::optional<Instant> start_time(const wire::QueueRow& row, Instant now) {
  const Job& job = row.job;
  if (job.run) return job.run->start;
  if (job.outcome) return job.outcome->time;
  if (row.forecast) return std::max(row.forecast->start, now);
  return job.request().begin > now ? job.request().begin : std::nullopt;
}

std::optional<Window> start_range(const wire::QueueRow& row, Instant now) {
  if (!row.forecast || !row.forecast->range) return std::nullopt;
  return Window{std::max(row.forecast->range->start, now), std::max(row.forecast->range->end, now)};
}

std::optional<Instant> end_time(const wire::QueueRow& row, Instant now) {
  const Job& job = row.job;
  if (job.outcome) return job.outcome->time;
  const auto due = job.due();
  if (job.run && job.run->preemption)
    return std::min(job.run->preemption->grace.end, due.value_or(Instant::max()));
  if (due) return due;
  const auto left = time_left(job, now);
  const auto from = job.run ? now : start_time(row, now);
  return left && from ? std::optional{*from + *left} : std::nullopt;
}

std::optional<Seconds> time_left(const Job& job, Instant now) {
  const auto limit = job.time_limit();
  if (!limit) return std::nullopt;
  return std::max(Seconds{0}, Seconds{*limit} - job.elapsed(now));
}

std::uint32_t shown_priority(const Job& job) {
  return job.hold != Hold::none || job.state == JobState::suspended ? 0 : job.priority;
}

std::string node_list(const Job& job) {
  if (!job.run) return "";
  return compress_hostlist(job.completing() ? job.run->busy_nodes : node_names(job.run->placement));
}

std::string planned_nodes(const wire::QueueRow& row) {
  return row.forecast && row.job.state == JobState::pending ? compress_hostlist(row.forecast->nodes) : "";
}

std::uint32_t node_count(const Job& job) {
  if (!job.run) return job.submission->asked.nodes;
  return static_cast<std::uint32_t>(job.completing() ? job.run->busy_nodes.size()
                                                     : job.run->placement.size());
}

std::uint32_t min_cpus_per_node(const ResourceRequest& resources) {
  const std::uint32_t tasks = resources.overcommit ? 1 : resources.tasks_per_node.value_or(1);
  return std::max(resources.min_cpus_per_node.value_or(1), tasks * resources.cpus_per_task.value_or(1));
}

std::string oversubscribe_text(const Job& job) { return job.request().resources.exclusive ? "NO" : "OK"; }

std::string count_or_star(std::optional<std::uint32_t> count) { return count ? std::to_string(*count) : "*"; }

std::uint64_t min_memory_mib(const ResourceRequest& resources) {
  return resources.memory && resources.memory->per != MemoryRequest::Per::gpu ? resources.memory->mib : 0;
}

std::string gpus_per(GpuRequest::Per unit, const ResourceRequest& resources) {
  const auto& gpus = resources.gpus;
  return gpus && gpus->per == unit ? gres_text(gpus->model, gpus->count) : "";
}

std::string cpus_per_gpu_text(const ResourceRequest& resources) {
  return resources.cpus_per_gpu ? gres_text("", *resources.cpus_per_gpu) : "";
}

std::string memory_per_gpu_text(const ResourceRequest& resources) {
  const auto& memory = resources.memory;
  return memory && memory->per == MemoryRequest::Per::gpu ? gres_text("", memory->mib) : "";
}

std::string tres_text(const Totals& totals) { return queue_tres(totals, format_size(totals.memory_mib)); }

std::int64_t id_order(const Job& job, std::optional<std::uint32_t> task) {
  constexpr int kTaskBits = 24;  // holds limits::kArrayIndex
  const std::uint32_t index = task.value_or(job.array ? job.array->tasks.front() : 0);
  return (std::int64_t{number(job.submission->id)} << kTaskBits) | index;
}

}  // namespace allot::cli
