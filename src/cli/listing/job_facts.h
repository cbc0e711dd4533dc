// What squeue and `scontrol show job` both derive from a job, in Slurm's terms.
#pragma once

#include <optional>
#include <string>

#include "wire/calls.h"

namespace allot::cli {

// Slurm's word for a text that is not set.
[[nodiscard]] inline std::string or_null(std::string text) {
  return text.empty() ? "(null)" : std::move(text);
}

// From when the job is free to start. Absent while a hold or a dependency keeps it.
[[nodiscard]] std::optional<Instant> accrue_time(const Job& job, Instant now);
// Actual or expected. A job that was cancelled while it waited starts at its end.
[[nodiscard]] std::optional<Instant> start_time(const wire::QueueRow& row, Instant now);
// In which four of five such waiting jobs start.
[[nodiscard]] std::optional<Window> start_range(const wire::QueueRow& row, Instant now);
// Actual or expected. Absent if the start is, or if there is no time limit.
[[nodiscard]] std::optional<Instant> end_time(const wire::QueueRow& row, Instant now);
// When the scheduler started it, or else when it was submitted.
[[nodiscard]] inline Instant last_scheduled(const Job& job) {
  return job.run ? job.run->start : job.submission->time;
}
// Absent for no limit.
[[nodiscard]] std::optional<Seconds> time_left(const Job& job, Instant now);

// 0 while it is held or suspended.
[[nodiscard]] std::uint32_t shown_priority(const Job& job);

// Of a completing job, only the nodes that it has not yet left. Empty for a job that has not started.
[[nodiscard]] std::string node_list(const Job& job);
// Where a waiting job is expected to run. Empty if the plan does not say.
[[nodiscard]] std::string planned_nodes(const wire::QueueRow& row);
[[nodiscard]] std::uint32_t node_count(const Job& job);
[[nodiscard]] std::uint32_t min_cpus_per_node(const ResourceRequest& resources);
// "NO" for --exclusive, else "OK".
[[nodiscard]] std::string oversubscribe_text(const Job& job);
// "2", or "*" for a part of "S:C:T" that was not asked for.
[[nodiscard]] std::string count_or_star(std::optional<std::uint32_t> count);
// The memory for each node or each CPU. 0 if it was asked for each GPU, or as all of the node's.
[[nodiscard]] std::uint64_t min_memory_mib(const ResourceRequest& resources);

// "gres:gpu:2" or "gres:gpu:a100:2" if the job asks for GPUs in that unit, else empty.
[[nodiscard]] std::string gpus_per(GpuRequest::Per unit, const ResourceRequest& resources);
// "gres:gpu:4", or empty if the job does not ask in that way.
[[nodiscard]] std::string cpus_per_gpu_text(const ResourceRequest& resources);
[[nodiscard]] std::string memory_per_gpu_text(const ResourceRequest& resources);
// "cpu=2,mem=4G,node=1,billing=2"
[[nodiscard]] std::string tres_text(const Totals& totals);

// Orders jobs by id, and the tasks of an array by index.
[[nodiscard]] std::int64_t id_order(const Job& job, std::optional<std::uint32_t> task = std::nullopt);

}  // namespace allot::cli
