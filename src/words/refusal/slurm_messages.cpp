#include "base/text/strings.h"
#include "words/refusal.h"
#include "words/refusal/parts.h"
#include "words/slurm_words.h"

namespace allot {
namespace {

constexpr std::string_view kNoSuchConfiguration = "Requested node configuration is not available";

bool is_about_prefer(const Rejection& rejection, const ResourceRequest& asked) {
  if (rejection.cause == Cause::bad_constraint) return asked.constraint.empty() && !asked.prefer.empty();
  const auto names_it = [&](const std::string& text) { return text.find(rejection.subject) != text.npos; };
  return rejection.cause == Cause::unknown_feature && names_it(asked.prefer) && !names_it(asked.constraint);
}

}  // namespace

// NOLINTNEXTLINE(readability-function-size): a table, of which the compiler checks that it is whole
std::string_view slurm_message(Cause cause) {
  switch (cause) {
    case Cause::resources:
    case Cause::priority:
    case Cause::nodes_busy:
    case Cause::step_must_wait: return "Requested nodes are busy";
    case Cause::dependency:
    case Cause::dependency_failed: return "Job dependency problem";
    case Cause::begin_time:
    case Cause::licences_busy:
    case Cause::array_throttle: return "Immediate execution impossible, resources not available";
    case Cause::held_by_user:
    case Cause::held_by_admin: return "Job is in held state, pending scheduler release";
    case Cause::partition_down: return "Partition in DOWN state";
    case Cause::maintenance:
    case Cause::nodes_reserved:
    case Cause::nodes_unavailable: return "Required node not available (down, drained or reserved)";
    case Cause::unknown_partition: return "Invalid partition name specified";
    case Cause::unknown_node: return "Invalid node name specified";
    case Cause::bad_constraint:
    case Cause::unknown_feature: return "Invalid feature specification";
    case Cause::unknown_reservation: return "Requested reservation is invalid";
    case Cause::licence_denied:
    case Cause::licence_count:
    case Cause::bad_licences:
    case Cause::unknown_licence: return "Invalid license specification";
    case Cause::time_limit:
    case Cause::no_gap:
    case Cause::deadline: return "Requested time limit is invalid (missing or exceeds some limit)";
    case Cause::too_few_nodes:
    case Cause::node_count: return "Node count specification invalid";
    case Cause::task_count: return "More processors requested than permitted";
    case Cause::cpus_per_task:
    case Cause::cpus_per_node:
    case Cause::tasks_per_node:
    case Cause::memory_per_node:
    case Cause::memory_per_cpu:
    case Cause::memory_per_gpu:
    case Cause::tmp_disk:
    case Cause::no_such_nodes:
    case Cause::node_outside_reservation:
    case Cause::node_layout: return kNoSuchConfiguration;
    case Cause::partition_memory: return "Memory required by task is not available";
    case Cause::node_outside_partition: return "Requested nodes not in this partition";
    case Cause::gpus: return "Invalid generic resource (gres) specification";
    case Cause::circular_dependency: return "Circular job dependency";
    case Cause::over_limit: return "Pathname of a file, directory or other parameter too long";
    case Cause::contradiction:
    case Cause::bad_site_file:
    case Cause::malformed: return "Invalid argument";
    case Cause::unknown_job:
    case Cause::unknown_step: return "Invalid job id specified";
    case Cause::not_vouched:
    case Cause::access_denied: return "Access/permission denied";
    case Cause::already_finished: return "Job/step already completing or completed";
    case Cause::not_pending: return "Job is no longer pending execution";
    case Cause::not_running: return "Job is pending execution";
    case Cause::not_suspended: return "Job is not suspended";
    case Cause::job_suspended: return "Job is current suspended, requested operation disabled";
    case Cause::node_state: return "Invalid node state specified";
    case Cause::path_not_mounted: return "Requested node configuration is not available";
    case Cause::declared_in_file:
    case Cause::no_site_command:
    case Cause::in_use:
    case Cause::not_requeueable: return "Requested operation is presently disabled";
    case Cause::not_an_array: return "Invalid job array specification";
    case Cause::reason_required: return "You must specify a reason when DOWNING or DRAINING a node";
    case Cause::stale_revision:
    case Cause::unavailable: return "Resource temporarily unavailable";
    case Cause::reservation_not_open: return "Requested reservation not usable now";
    case Cause::reservation_denied: return "Access denied to requested reservation";
    case Cause::reservations_overlap: return "Requested reservation overlaps with another reservation";
    case Cause::unknown_account:
    case Cause::not_a_member:
    case Cause::membership_expired:
    case Cause::left_group:
    case Cause::partition_denies_account: return "Invalid account or account/partition combination specified";
    case Cause::unknown_qos:
    case Cause::qos_not_granted:
    case Cause::partition_denies_qos: return "Invalid qos specification";
    case Cause::partition_closed: return "Required partition not available (inactive or drain)";
    case Cause::partition_denies_group: return "User's group not permitted to use this partition";
    // A site that runs Slurm blocks a user by allowing them no jobs.
    case Cause::user_blocked:
    case Cause::policy_limit:
      return "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
  }
  return "Unspecified error";  // from a newer daemon
}

namespace wording {

std::string slurm_preamble(const Rejection& rejection, const ResourceRequest& asked) {
  const bool has_shape = asked.sockets_per_node || asked.cores_per_socket || asked.threads_per_core;
  switch (rejection.cause) {
    case Cause::unknown_partition: return "invalid partition specified: " + printable(rejection.subject);
    case Cause::cpus_per_task:
    case Cause::tasks_per_node:
    case Cause::cpus_per_node: return "CPU count per node can not be satisfied";
    case Cause::memory_per_node:
    case Cause::memory_per_cpu: return "Memory specification can not be satisfied";
    case Cause::tmp_disk: return "Temporary disk specification can not be satisfied";
    case Cause::node_layout:
      return has_shape ? "Socket, core and/or thread specification can not be satisfied" : "";
    case Cause::node_outside_reservation: return "Problem using reservation";
    case Cause::policy_limit: return reason_code(rejection);
    default: return "";
  }
}

std::string_view job_message(const Rejection& rejection, const ResourceRequest& asked) {
  if (rejection.cause == Cause::over_limit && rejection.outlook == Outlook::not_now)
    return slurm_message(Cause::unavailable);  // the queue is full
  return is_about_prefer(rejection, asked) ? "Invalid preferred feature specification"
                                           : slurm_message(rejection.cause);
}

std::string_view step_message(Cause cause) {
  switch (cause) {
    case Cause::cpus_per_task:
    case Cause::cpus_per_node:
    case Cause::tasks_per_node: return slurm_message(Cause::task_count);
    case Cause::memory_per_node:
    case Cause::memory_per_cpu:
    case Cause::memory_per_gpu: return slurm_message(Cause::partition_memory);
    case Cause::unknown_node: return kNoSuchConfiguration;
    default: return slurm_message(cause);
  }
}

}  // namespace wording
}  // namespace allot
