// Why something cannot be done: data, made by the check that refused. Wording belongs to the commands.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/request.h"

namespace allot {

// The comments give the meaning of a Rejection's `asked`, `allowed` and `subject`. The values are stored, so
// a new one goes at the very end, whatever its topic.
enum class Cause : std::uint8_t {
  // A waiting job.
  resources,  // it is next, and the nodes are busy
  priority,   // others are ahead of it
  dependency,
  dependency_failed,
  begin_time,
  held_by_user,
  held_by_admin,
  array_throttle,     // allowed: tasks at once
  nodes_unavailable,  // subject: the drained or down nodes that it needs, as a host list

  // A name that the cluster does not have. subject: the name.
  unknown_partition,
  unknown_node,
  unknown_feature,
  unknown_reservation,
  unknown_licence,

  // A size that no node or set of nodes has. subject: the partition, except for `gpus`, where it is the
  // model.
  time_limit,  // minutes
  node_count,
  task_count,
  cpus_per_task,
  cpus_per_node,  // --mincpus, --cpus-per-gpu, --exclusive steps
  tasks_per_node,
  memory_per_node,  // MiB
  memory_per_cpu,   // MiB
  memory_per_gpu,   // MiB
  gpus,             // in the request's own unit: for each node, task, socket or job
  tmp_disk,         // MiB
  node_layout,      // no node has the sockets, cores or threads asked for, or every node is excluded

  // A request that is wrong in itself.
  deadline,  // it cannot end by its deadline
  circular_dependency,
  over_limit,  // one of model/limits.h. subject: what was too large, such as "script bytes"
  malformed,   // subject: what is wrong

  // An operation on a job, a step or a node.
  unknown_job,
  unknown_step,
  access_denied,
  already_finished,
  not_pending,
  not_running,
  not_suspended,
  job_suspended,
  not_requeueable,  // not a batch job, or submitted with --no-requeue
  not_an_array,
  reason_required,  // a node is drained or set down only with a reason
  step_must_wait,   // other steps hold the job's CPUs or memory

  // The cluster itself. subject: the details.
  unavailable,  // it cannot take the request now: a full disk, a shutdown
};

enum class Outlook : std::uint8_t { never, not_now };

struct Rejection {
  Cause cause = Cause::malformed;
  Outlook outlook = Outlook::never;
  std::uint64_t asked = 0;
  std::uint64_t allowed = 0;
  std::string subject;

  friend bool operator==(const Rejection&, const Rejection&) = default;
  static void fields(auto& s, auto& f) {
    f(1, s.cause)(2, s.outlook)(3, s.asked)(4, s.allowed)(5, s.subject);
  }
};

// The answer to a request that was turned down.
struct Refusal {
  std::vector<Rejection> rejections;  // never empty; the first decides Slurm's message
  std::optional<JobRequest> nearest;  // for a job: the request with each limit applied, known to be accepted
  std::vector<std::string> choices;   // for an unknown name: some that exist

  [[nodiscard]] bool valid() const { return !rejections.empty(); }
  static void fields(auto& s, auto& f) { f(1, s.rejections)(2, s.nearest)(3, s.choices); }
};

}  // namespace allot
