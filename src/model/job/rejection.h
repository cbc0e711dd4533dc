// Why something cannot be done: data, made by the check that refused. Wording belongs to the commands.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/job/quantity.h"
#include "model/job/request.h"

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

  // A waiting job, under a site's rules. It may also wait for any cause of refusal, if the rules have
  // changed.
  partition_down,        // subject: the partition, which starts no jobs
  maintenance,           // subject: the reservation that it would run into; allowed: its end, in Unix seconds
  nodes_reserved,        // the same, for one that is for others
  reservation_not_open,  // subject: the job's own reservation, which has yet to begin
  licences_busy,         // subject: the licence

  // Who may use what.
  unknown_account,     // subject: the name
  unknown_qos,         // subject: the name
  not_a_member,        // subject: the account, or empty if the user has none at all
  membership_expired,  // subject: the account; allowed: when, in Unix seconds
  left_group,          // subject: the Unix group that gave the account, and that the user is no longer in
  user_blocked,        // subject: why
  qos_not_granted,     // subject: the QOS
  partition_closed,    // subject, for these four: the partition. This one takes no jobs now.
  partition_denies_group,
  partition_denies_account,
  partition_denies_qos,
  reservation_denied,  // subject: the reservation
  licence_denied,      // subject: the licence, which is not for the job's account

  // More of what a job can never have.
  policy_limit,   // see Rejection::limit; subject: its holder's name. "Not now" if others' ending would help.
  licence_count,  // subject: the licence
  too_few_nodes,  // allowed: the partition's least; subject: the partition
  no_gap,  // minutes, or 0 for no limit; subject: the weekly reservation between whose hours it must fit
  bad_constraint,  // subject: what is wrong with the expression
  bad_licences,    // subject: the same
  no_such_nodes,   // subject: the partition, in which the features exist but not so combined or counted

  // A change of policy.
  declared_in_file,  // subject: the site file; allowed: the line to edit
  stale_revision,    // the site has changed since the command read it; it should start again
  in_use,            // subject: a sentence on what still has unfinished jobs, or is named by another object
  contradiction,     // subject: a sentence on what would be wrong with the site
  nodes_busy,        // subject: a sentence on the jobs that a new reservation would meet
  reservations_overlap,  // subject: the other reservation
  bad_site_file,         // subject: a line for each mistake, as `allot site check` prints them

  // Still more of what a job can never have.
  partition_memory,        // MiB on a node, where the partition's limit is lower than the nodes'; subject: it
  node_outside_partition,  // subject, for these two: a node that --nodelist names
  node_outside_reservation,

  // A cluster of many machines.
  not_vouched,      // subject: a sentence on why the caller's host cannot speak for the caller
  no_site_command,  // subject: the key of the site file that would give it
  node_state,       // subject: a sentence on why the node cannot be changed so now

  // The hosts' rules.
  path_not_mounted,  // subject: a sentence on the job's folder or file that its nodes do not see
};

// Which limit of policy.h a job has met.
struct LimitName {
  enum class Holder : std::uint8_t {
    qos,
    account,
    membership,
    exception
  };  // a membership goes by its account
  enum class Scope : std::uint8_t { per_job, per_user, per_account, total };
  enum class Measure : std::uint8_t { time, running_jobs, submitted_jobs, resource };  // time is in minutes
  Holder holder = Holder::qos;
  Scope scope = Scope::per_job;
  Measure measure = Measure::time;
  Resource resource;  // for Measure::resource

  friend bool operator==(const LimitName&, const LimitName&) = default;
  static void fields(auto& s, auto& f) { f(1, s.holder)(2, s.scope)(3, s.measure)(4, s.resource); }
};

enum class Outlook : std::uint8_t { never, not_now };

struct Rejection {
  Cause cause = Cause::malformed;
  Outlook outlook = Outlook::never;
  std::uint64_t asked = 0;
  std::uint64_t allowed = 0;
  std::string subject;
  std::optional<LimitName> limit;  // for Cause::policy_limit, as is the next
  std::uint64_t used = 0;          // by other jobs

  friend bool operator==(const Rejection&, const Rejection&) = default;
  static void fields(auto& s, auto& f) {
    f(1, s.cause)(2, s.outlook)(3, s.asked)(4, s.allowed)(5, s.subject)(6, s.limit)(7, s.used);
  }
};

// Where a refused job would be accepted as it is. An empty member stays as it was.
struct Alternative {
  std::string partition;
  std::string qos;
  std::string account;

  friend bool operator==(const Alternative&, const Alternative&) = default;
  static void fields(auto& s, auto& f) { f(1, s.partition)(2, s.qos)(3, s.account); }
};

// The answer to a request that was turned down.
struct Refusal {
  std::vector<Rejection> rejections;  // never empty; the first decides Slurm's message
  std::optional<JobRequest> nearest;  // for a job: the request with each limit applied, known to be accepted
  std::vector<std::string> choices;   // for an unknown or forbidden name: some that the user may give
  std::vector<Alternative> alternatives;  // a few, the least change first

  [[nodiscard]] bool valid() const { return !rejections.empty(); }
  static void fields(auto& s, auto& f) { f(1, s.rejections)(2, s.nearest)(3, s.choices)(4, s.alternatives); }
};

}  // namespace allot
