// Slurm's codes for why a job waits, or has ended.
#include "words/reason_codes.h"

#include "base/text/hostlist.h"
#include "model/limits.h"
#include "words/refusal/reason_table.h"
#include "words/slurm_words.h"

namespace allot {
namespace {

using namespace reasons;

const LimitReasons& codes_for(const LimitName& limit) {
  using enum LimitName::Scope;
  const bool of_qos = limit.holder == LimitName::Holder::qos;
  switch (limit.scope) {
    case per_job: return of_qos ? kQosPerJob : kAssociationMax;
    case per_user:
      if (of_qos) return kQosPerUser;
      // Slurm bounds what one user's jobs hold together by the GrpTRES of their association.
      return limit.measure == LimitName::Measure::resource ? kAssociationTotal : kAssociationMax;
    case per_account: return of_qos ? kQosPerAccount : kAssociationTotal;
    case total: break;
  }
  return of_qos ? kQosTotal : kAssociationTotal;
}

std::string_view limit_code(const LimitName& limit) {
  const LimitReasons& codes = codes_for(limit);
  switch (limit.measure) {
    case LimitName::Measure::time:
      return (limit.holder == LimitName::Holder::qos ? kQosTime : kAssociationTime).code;
    case LimitName::Measure::running_jobs: return codes.running_jobs;
    case LimitName::Measure::submitted_jobs: return codes.submitted_jobs;
    case LimitName::Measure::resource: break;
  }
  const std::size_t kind = number(limit.resource.kind);
  return kind < codes.resource.size() ? codes.resource[kind] : kAccountingPolicy.code;
}

const Reason& waiting_reason(Cause cause) {
  switch (cause) {
    case Cause::resources: return kResources;
    case Cause::priority: return kPriority;
    case Cause::dependency: return kDependency;
    case Cause::dependency_failed: return kDependencyFailed;
    case Cause::begin_time: return kBeginTime;
    case Cause::held_by_user: return kHeldByUser;
    case Cause::held_by_admin: return kHeldByAdmin;
    case Cause::array_throttle: return kArrayThrottle;
    case Cause::nodes_unavailable: return kNodesUnavailable;
    case Cause::no_gap:
    case Cause::time_limit: return kPartitionTime;
    case Cause::too_few_nodes:
    case Cause::node_count: return kPartitionNodes;
    case Cause::partition_denies_group:
    case Cause::unknown_partition:
    case Cause::task_count: return kPartitionConfig;
    case Cause::reservation_not_open:
    case Cause::reservation_denied:
    case Cause::unknown_reservation: return kReservation;
    case Cause::licences_busy:
    case Cause::licence_denied:
    case Cause::licence_count:
    case Cause::bad_licences:
    case Cause::unknown_licence: return kLicences;
    case Cause::deadline: return kDeadline;
    case Cause::partition_down: return kPartitionDown;
    case Cause::partition_closed: return kPartitionInactive;
    case Cause::maintenance: return kMaintenance;
    case Cause::nodes_reserved: return kNodesReserved;
    case Cause::unknown_account:
    case Cause::not_a_member:
    case Cause::membership_expired:
    case Cause::left_group: return kInvalidAccount;
    case Cause::partition_denies_account: return kAccountNotAllowed;
    case Cause::unknown_qos:
    case Cause::qos_not_granted: return kInvalidQos;
    case Cause::partition_denies_qos: return kQosNotAllowed;
    case Cause::user_blocked:
    case Cause::policy_limit: return kAccountingPolicy;
    default: return kBadConstraints;  // the cluster has changed, and no node fits the job any more
  }
}

const Reason& finished_reason(const Job& job) {
  switch (job.state) {
    case JobState::failed:
      // Slurm 22.05 also counts a script that a signal ended as one that could not be launched.
      return job.outcome && (!job.outcome->failure.empty() || job.outcome->exit.signal != 0) ? kLaunchFailure
                                                                                             : kExitCode;
    case JobState::timeout: return kTimeLimit;
    case JobState::out_of_memory: return kOutOfMemory;
    case JobState::node_fail: return kNodeFailed;
    case JobState::deadline: return kDeadline;
    default: return kNone;
  }
}

ReasonText text_of(const Reason& reason) { return {{reason.code}, reason.meaning, reason.remedy}; }

ReasonText text_of(const LimitReasons& limits) {
  ReasonText text{{limits.resource.begin(), limits.resource.end()}, limits.meaning, limits.remedy};
  text.codes.push_back(limits.running_jobs);
  if (limits.submitted_jobs != limits.running_jobs) text.codes.push_back(limits.submitted_jobs);
  return text;
}

}  // namespace

std::string reason_code(const Rejection& wait) {
  if (wait.cause == Cause::policy_limit && wait.limit) return std::string(limit_code(*wait.limit));
  const std::string code(waiting_reason(wait.cause).code);
  return wait.cause == Cause::nodes_unavailable ? code + wait.subject : code;
}

std::string reason_code(const Job& job) {
  if (job.run && !job.run->lost_nodes.empty()) {
    return std::string(kNodeSilent.code) + compress_hostlist(job.run->lost_nodes) +
           (job.run->fencing ? ", fencing" : "") + " or an administrator";
  }
  if (job.state == JobState::pending && job.hold != Hold::none &&
      job.failed_prologs >= limits::kFailedPrologs)
    return std::string(kPrologFailed.code);
  // A hold shows on a running job too, and stays on one that was cancelled while held.
  if (job.hold != Hold::none && !(job.run && job.outcome) && job.state != JobState::deadline)
    return std::string((job.hold == Hold::user ? kHeldByUser : kHeldByAdmin).code);
  const bool never_started = !job.run && job.state != JobState::deadline;
  return never_started && job.wait ? reason_code(*job.wait) : std::string(finished_reason(job).code);
}

std::vector<ReasonText> reason_texts() {
  std::vector<ReasonText> texts;
  const auto add = [&](const auto& rows) {
    for (const auto& row : rows) texts.push_back(text_of(row));
  };
  add(kOfWaitingJobs);
  add(kLimits);
  add(kOfOtherJobs);
  return texts;
}

}  // namespace allot
