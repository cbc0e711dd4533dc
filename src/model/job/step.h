// A step: a set of tasks that run inside a job's allocation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/job/job.h"

namespace allot {

// What srun asks for. An absent member follows from the job.
struct StepRequest {
  std::string name;
  std::optional<std::uint32_t> min_nodes;
  std::optional<std::uint32_t> max_nodes;
  std::optional<std::uint32_t> tasks;  // by default tasks_per_node, or 1, on each node
  std::optional<std::uint32_t> tasks_per_node;
  std::optional<std::uint32_t> cpus_per_task;
  // Only if the user gave it to srun: it is then set aside and enforced. Otherwise steps share the job's.
  std::optional<MemoryRequest> memory;
  std::vector<std::string> required_nodes;
  std::vector<std::string> excluded_nodes;
  std::optional<std::uint32_t> relative;  // -r: start at this node of the job
  std::optional<Minutes> time_limit;
  bool exact = false;       // only the CPUs that the tasks need, and not all that the job has on their nodes
  bool overlap = false;     // neither waits for other steps' CPUs nor keeps them from others
  bool overcommit = false;  // more tasks than CPUs are fine
  // -m arbitrary: the tasks on each of required_nodes, in place of an even spread. They may share CPUs.
  std::vector<std::uint32_t> tasks_on_required;
  // Set aside for the step. If absent, it has all the job's, whoever else uses them. The count may be 0.
  std::optional<GpuRequest> gpus;

  friend auto operator<=>(const StepRequest&, const StepRequest&) = default;
  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.min_nodes)(3, s.max_nodes)(4, s.tasks)(5, s.tasks_per_node)(6, s.cpus_per_task);
    f(7, s.memory)(8, s.required_nodes)(9, s.excluded_nodes)(10, s.relative)(11, s.time_limit);
    f(12, s.exact)(13, s.overlap)(14, s.overcommit)(15, s.tasks_on_required)(16, s.gpus);
  }
};

struct Step {
  RunId run;
  StepId id{};
  std::string name;
  JobState state = JobState::running;  // running, completed, failed, cancelled, timeout or out_of_memory
  Instant start;
  std::optional<Instant> end;
  Placement placement;  // a share's memory is 0 where the step has none of its own
  std::optional<Minutes> time_limit;
  bool overlap = false;
  ExitStatus exit;  // the worst of its tasks
  Usage usage;
  std::string peak_node;                        // where usage.peak_memory_bytes was reached
  std::vector<std::string> busy_nodes;          // those that have not yet reported the end
  std::uint64_t token = 0;                      // makes a repeated request harmless
  JobState state_so_far = JobState::completed;  // the gravest that any node has reported

  static void fields(auto& s, auto& f) {
    f(1, s.run)(2, s.id)(3, s.name)(4, s.state)(5, s.start)(6, s.end)(7, s.placement)(8, s.time_limit);
    f(9, s.overlap)(10, s.exit)(11, s.usage)(12, s.peak_node)(13, s.busy_nodes)(14, s.token);
    f(15, s.state_so_far);
  }
};

}  // namespace allot
