// Slurm's codes for why a job waits.
#include <array>

#include "words/slurm_words.h"

namespace allot {
namespace {

// Slurm's spellings follow no rule, so they are listed. Memberships and exceptions are "associations" too.
struct LimitCodes {
  std::array<std::string_view, 6> resource;  // in the order of Resource::Kind
  std::string_view running_jobs;
  std::string_view submitted_jobs;
};

constexpr LimitCodes kQosPerJob{{"QOSMaxCpuPerJobLimit", "QOSMaxMemoryPerJob", "QOSMaxNodePerJobLimit",
                                 "QOSMaxBillingPerJob", "QOSMaxGRESPerJob", "QOSMaxLicensePerJob"},
                                "QOSJobLimit",
                                "QOSJobLimit"};
constexpr LimitCodes kQosPerUser{{"QOSMaxCpuPerUserLimit", "QOSMaxMemoryPerUser", "QOSMaxNodePerUserLimit",
                                  "QOSMaxBillingPerUser", "QOSMaxGRESPerUser", "QOSMaxLicensePerUser"},
                                 "QOSMaxJobsPerUserLimit",
                                 "QOSMaxSubmitJobPerUserLimit"};
constexpr LimitCodes kQosPerAccount{{"MaxCpuPerAccount", "MaxMemoryPerAccount", "MaxNodePerAccount",
                                     "MaxBillingPerAccount", "MaxGRESPerAccount", "MaxLicensePerAccount"},
                                    "MaxJobsPerAccount",
                                    "MaxSubmitJobsPerAccount"};
constexpr LimitCodes kQosTotal{
    {"QOSGrpCpuLimit", "QOSGrpMemLimit", "QOSGrpNodeLimit", "QOSGrpBilling", "QOSGrpGRES", "QOSGrpLicense"},
    "QOSGrpJobsLimit",
    "QOSGrpSubmitJobsLimit"};
constexpr LimitCodes kAssociationMax{
    {"AssocMaxCpuPerJobLimit", "AssocMaxMemPerJob", "AssocMaxNodePerJobLimit", "AssocMaxBillingPerJob",
     "AssocMaxGRESPerJob", "AssocMaxLicensePerJob"},
    "AssocMaxJobsLimit",
    "AssocMaxSubmitJobLimit"};
constexpr LimitCodes kAssociationTotal{{"AssocGrpCpuLimit", "AssocGrpMemLimit", "AssocGrpNodeLimit",
                                        "AssocGrpBilling", "AssocGrpGRES", "AssocGrpLicense"},
                                       "AssocGrpJobsLimit",
                                       "AssocGrpSubmitJobsLimit"};

const LimitCodes& codes_for(const LimitName& limit) {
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

std::string limit_code(const LimitName& limit) {
  const LimitCodes& codes = codes_for(limit);
  switch (limit.measure) {
    case LimitName::Measure::time:
      return limit.holder == LimitName::Holder::qos ? "QOSMaxWallDurationPerJobLimit"
                                                    : "AssocMaxWallDurationPerJobLimit";
    case LimitName::Measure::running_jobs: return std::string(codes.running_jobs);
    case LimitName::Measure::submitted_jobs: return std::string(codes.submitted_jobs);
    case LimitName::Measure::resource: break;
  }
  const std::size_t kind = number(limit.resource.kind);
  return kind < codes.resource.size() ? std::string(codes.resource[kind]) : "AccountingPolicy";
}

}  // namespace

std::string reason_code(const Rejection& wait) {
  switch (wait.cause) {
    case Cause::resources: return "Resources";
    case Cause::priority: return "Priority";
    case Cause::dependency: return "Dependency";
    case Cause::dependency_failed: return "DependencyNeverSatisfied";
    case Cause::begin_time: return "BeginTime";
    case Cause::held_by_user: return "JobHeldUser";
    case Cause::held_by_admin: return "JobHeldAdmin";
    case Cause::array_throttle: return "JobArrayTaskLimit";
    case Cause::nodes_unavailable: return "ReqNodeNotAvail, UnavailableNodes:" + wait.subject;
    case Cause::no_gap:
    case Cause::time_limit: return "PartitionTimeLimit";
    case Cause::too_few_nodes:
    case Cause::node_count: return "PartitionNodeLimit";
    case Cause::partition_denies_group:
    case Cause::unknown_partition:
    case Cause::task_count: return "PartitionConfig";
    case Cause::reservation_not_open:
    case Cause::reservation_denied:
    case Cause::unknown_reservation: return "Reservation";
    case Cause::licences_busy:
    case Cause::licence_denied:
    case Cause::licence_count:
    case Cause::bad_licences:
    case Cause::unknown_licence: return "Licenses";
    case Cause::deadline: return "DeadLine";
    case Cause::partition_down: return "PartitionDown";
    case Cause::partition_closed: return "PartitionInactive";
    case Cause::maintenance: return "ReqNodeNotAvail, Reserved for maintenance";
    case Cause::nodes_reserved: return "ReqNodeNotAvail, May be reserved for other job";
    case Cause::unknown_account:
    case Cause::not_a_member:
    case Cause::membership_expired:
    case Cause::left_group: return "InvalidAccount";
    case Cause::partition_denies_account: return "AccountNotAllowed";
    case Cause::unknown_qos:
    case Cause::qos_not_granted: return "InvalidQOS";
    case Cause::partition_denies_qos: return "QOSNotAllowed";
    case Cause::user_blocked: return "AccountingPolicy";
    case Cause::policy_limit: return wait.limit ? limit_code(*wait.limit) : "AccountingPolicy";
    default: return "BadConstraints";  // the cluster has changed, and no node fits the job any more
  }
}

}  // namespace allot
