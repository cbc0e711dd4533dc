// Every reason code, with what it means and what to do about it.
#pragma once

#include <array>
#include <string_view>

namespace allot::reasons {

struct Reason {
  std::string_view code;
  std::string_view meaning;
  std::string_view remedy;
};

inline constexpr Reason kResources{
    "Resources", "The job is next in line, and waits for CPUs, memory or GPUs to come free.",
    "`squeue --start` says when they should. A smaller request may start sooner."};
inline constexpr Reason kPriority{
    "Priority", "Other jobs are ahead of it, and starting it now would delay one of them.",
    "With a shorter `--time` it may fit into a gap. `sprio` shows why the others are ahead."};
inline constexpr Reason kDependency{"Dependency", "It waits for the jobs that its `--dependency` names.",
                                    "`squeue -O JobID,Dependency` shows which are left."};
inline constexpr Reason kDependencyFailed{
    "DependencyNeverSatisfied",
    "A job that it depends on has ended in the wrong way, so it will wait for ever.",
    "Cancel it, or free it with `scontrol update JobId=ID Dependency=`."};
inline constexpr Reason kBeginTime{"BeginTime", "The time before which it may not start has not come yet.",
                                   "`scontrol update JobId=ID StartTime=now` brings that forward."};
inline constexpr Reason kHeldByUser{"JobHeldUser", "It is held, in a way that its owner can undo.",
                                    "`scontrol release ID` lets it start."};
inline constexpr Reason kHeldByAdmin{"JobHeldAdmin", "An administrator has held it.",
                                     "Ask them why; only they can release it."};
inline constexpr Reason kArrayThrottle{
    "JobArrayTaskLimit", "As many tasks of the array run as the number after its `%` allows.",
    "Wait, or raise that with `scontrol update JobId=ID ArrayTaskThrottle=N`."};
inline constexpr Reason kLicences{
    "Licenses", "Other jobs hold the licences that it needs, or the site no longer has that many for it.",
    "`scontrol show licenses` counts the free ones."};
inline constexpr Reason kReservation{
    "Reservation", "Its reservation has not begun, is gone, or is no longer for its owner.",
    "Look at `scontrol show reservation`; `scontrol update JobId=ID Reservation=` takes the job out of it."};
inline constexpr Reason kMaintenance{
    "ReqNodeNotAvail, Reserved for maintenance",
    "At its time limit it would still run when a maintenance begins.",
    "`sinfo -T` says when that is. Shorten `--time` to end before it, or wait until it is over."};
inline constexpr Reason kNodesReserved{
    "ReqNodeNotAvail, May be reserved for other job",
    "At its time limit it would still run when its nodes are reserved for others, as in their owners' hours.",
    "`sinfo -T` shows the reservations. A shorter `--time` may fit before the next."};
inline constexpr Reason kNodesUnavailable{
    "ReqNodeNotAvail, UnavailableNodes:",
    "It cannot run without the nodes listed, which are drained, down or silent.",
    "`sinfo -R` says why. Ask for fewer nodes, drop `--nodelist`, or wait for the repair."};
inline constexpr Reason kPartitionDown{"PartitionDown",
                                       "An administrator has stopped its partition from starting jobs.",
                                       "Wait, or move it with `scontrol update JobId=ID Partition=NAME`."};
inline constexpr Reason kPartitionInactive{"PartitionInactive",
                                           "Its partition neither takes nor starts jobs now.",
                                           "Wait, or move it to one that `sinfo` shows as `up`."};
inline constexpr Reason kPartitionTime{
    "PartitionTimeLimit",
    "Its time limit is above the partition's present one, or fits between no two of its nodes' reservations.",
    "Lower it with `scontrol update JobId=ID TimeLimit=TIME`."};
inline constexpr Reason kPartitionNodes{
    "PartitionNodeLimit", "It asks for more nodes than the partition now allows, or for fewer.",
    "See `scontrol show partition`, and change the job's `NumNodes` or `Partition`."};
inline constexpr Reason kPartitionConfig{
    "PartitionConfig",
    "Its partition is gone, is closed to its owner's groups, or has no room for so many tasks.",
    "Move it with `scontrol update JobId=ID Partition=NAME`."};
inline constexpr Reason kBadConstraints{
    "BadConstraints",
    "The cluster has changed since the job was accepted, and no set of nodes suits it any more.",
    "`allot why` names what is lacking. Change that with `scontrol update`, or cancel the job."};
inline constexpr Reason kInvalidAccount{
    "InvalidAccount", "Its account is gone, or its owner may no longer use it.",
    "Choose another with `scontrol update JobId=ID Account=NAME`; `sshare -U` lists yours."};
inline constexpr Reason kAccountNotAllowed{
    "AccountNotAllowed", "Its partition no longer admits its account.",
    "Change the job's `Account` or `Partition` with `scontrol update`."};
inline constexpr Reason kInvalidQos{
    "InvalidQOS", "Its QOS is gone, or its owner may no longer use it.",
    "Choose another with `scontrol update JobId=ID QOS=NAME`; `sacctmgr show assoc` lists yours."};
inline constexpr Reason kQosNotAllowed{"QOSNotAllowed", "Its partition no longer admits its QOS.",
                                       "Change the job's `QOS` or `Partition` with `scontrol update`."};
inline constexpr Reason kAccountingPolicy{
    "AccountingPolicy", "Its owner is blocked, or it has met a limit that has no code of its own.",
    "`allot why` gives the reason. An administrator lifts a block."};
inline constexpr Reason kPrologFailed{
    "launch failed requeued held", "The site's prolog has failed for it three times, so it is held.",
    "Tell the administrators, and run `scontrol release ID` once they have mended that."};
inline constexpr Reason kNodeSilent{
    "NodeDown, awaiting ",
    "It runs on the nodes listed, which have stopped responding. It may still be running there, so it is not "
    "run "
    "again yet.",
    "It goes on if they come back. It is requeued once they are fenced, or an administrator sets them down."};
inline constexpr Reason kNone{"None",
                              "Nothing holds it back: it runs, has completed, or was cancelled or preempted.",
                              "There is nothing to do."};
inline constexpr Reason kExitCode{"NonZeroExitCode",
                                  "It has ended, and its script exited with a status other than 0.",
                                  "`allot doctor` looks for the cause in its logs."};
inline constexpr Reason kLaunchFailure{
    "JobLaunchFailure",
    "It could not be started, as for want of its working folder, or a signal killed its script.",
    "`allot doctor` says which, as does the field `SystemComment` of `sacct`."};
inline constexpr Reason kTimeLimit{"TimeLimit", "It was stopped at its time limit.",
                                   "Submit it with a longer `--time`; `allot fit` suggests one."};
inline constexpr Reason kOutOfMemory{"OutOfMemory",
                                     "It used more memory than it had asked for, and was killed.",
                                     "Submit it with a larger `--mem`; `allot fit` suggests how much."};
inline constexpr Reason kNodeFailed{
    "NodeDown", "It was lost with one of its nodes, and could not be requeued.", "Submit it again."};
inline constexpr Reason kDeadline{"DeadLine", "It could no longer end by its `--deadline`, and was given up.",
                                  "Submit it with a later deadline or a shorter `--time`."};

// The limits of a QOS or an association, on one thing. Memberships and exceptions are "associations" too.
// Slurm's spellings follow no rule, so they are listed.
struct LimitReasons {
  std::array<std::string_view, 6> resource;  // in the order of Resource::Kind
  std::string_view running_jobs;
  std::string_view submitted_jobs;
  std::string_view meaning;
  std::string_view remedy;
};

inline constexpr LimitReasons kQosPerJob{
    {"QOSMaxCpuPerJobLimit", "QOSMaxMemoryPerJob", "QOSMaxNodePerJobLimit", "QOSMaxBillingPerJob",
     "QOSMaxGRESPerJob", "QOSMaxLicensePerJob"},
    "QOSJobLimit",
    "QOSJobLimit",
    "It asks for more of what the code names than its QOS now allows one job. GRES means GPUs.",
    "Waiting will not help: make the job smaller, or change its `QOS`, with `scontrol update`."};
inline constexpr LimitReasons kQosPerUser{
    {"QOSMaxCpuPerUserLimit", "QOSMaxMemoryPerUser", "QOSMaxNodePerUserLimit", "QOSMaxBillingPerUser",
     "QOSMaxGRESPerUser", "QOSMaxLicensePerUser"},
    "QOSMaxJobsPerUserLimit",
    "QOSMaxSubmitJobPerUserLimit",
    "Together with its owner's other jobs, it would pass what its QOS allows each user.",
    "It starts when enough of those have ended. `sacctmgr show qos` lists the limits."};
inline constexpr LimitReasons kQosPerAccount{
    {"MaxCpuPerAccount", "MaxMemoryPerAccount", "MaxNodePerAccount", "MaxBillingPerAccount",
     "MaxGRESPerAccount", "MaxLicensePerAccount"},
    "MaxJobsPerAccount",
    "MaxSubmitJobsPerAccount",
    "Together with the other jobs of its account, it would pass what its QOS allows each account.",
    "It starts when enough of those have ended; `squeue -A ACCOUNT` lists them."};
inline constexpr LimitReasons kQosTotal{
    {"QOSGrpCpuLimit", "QOSGrpMemLimit", "QOSGrpNodeLimit", "QOSGrpBilling", "QOSGrpGRES", "QOSGrpLicense"},
    "QOSGrpJobsLimit",
    "QOSGrpSubmitJobsLimit",
    "Everybody's jobs in its QOS have used up what that may have in all.",
    "It starts when enough of those have ended, or in another QOS; `squeue -q QOS` lists them."};
inline constexpr LimitReasons kAssociationMax{
    {"AssocMaxCpuPerJobLimit", "AssocMaxMemPerJob", "AssocMaxNodePerJobLimit", "AssocMaxBillingPerJob",
     "AssocMaxGRESPerJob", "AssocMaxLicensePerJob"},
    "AssocMaxJobsLimit",
    "AssocMaxSubmitJobLimit",
    "It has met a limit of its account, or of its owner in that: on the size of one job, or on the number of "
    "a "
    "user's jobs.",
    "For the size, make the job smaller. For the number, wait for your other jobs. `sacctmgr show assoc` "
    "lists the "
    "limits."};
inline constexpr LimitReasons kAssociationTotal{
    {"AssocGrpCpuLimit", "AssocGrpMemLimit", "AssocGrpNodeLimit", "AssocGrpBilling", "AssocGrpGRES",
     "AssocGrpLicense"},
    "AssocGrpJobsLimit",
    "AssocGrpSubmitJobsLimit",
    "With it, the jobs of its account, of one above that, or of its owner there would together pass a limit.",
    "It starts when enough of those have ended, or under another account. `allot why` names the limit."};
inline constexpr Reason kQosTime{"QOSMaxWallDurationPerJobLimit",
                                 "Its time limit is above what its QOS now allows.",
                                 "Lower its `TimeLimit`, or change its `QOS`, with `scontrol update`."};
inline constexpr Reason kAssociationTime{
    "AssocMaxWallDurationPerJobLimit", "Its time limit is above what its account now allows its owner.",
    "Lower its `TimeLimit` with `scontrol update`, or ask an administrator for an exception."};

// In the order of the manual page, where the limits come between the first two lists.
inline constexpr std::array kOfWaitingJobs{
    kResources,         kPriority,       kDependency,       kDependencyFailed, kBeginTime,
    kHeldByUser,        kHeldByAdmin,    kArrayThrottle,    kLicences,         kReservation,
    kMaintenance,       kNodesReserved,  kNodesUnavailable, kPartitionDown,    kPartitionInactive,
    kPartitionTime,     kPartitionNodes, kPartitionConfig,  kBadConstraints,   kInvalidAccount,
    kAccountNotAllowed, kInvalidQos,     kQosNotAllowed,    kAccountingPolicy, kPrologFailed,
    kQosTime,           kAssociationTime};
inline constexpr std::array kOfOtherJobs{kNone,      kNodeSilent,  kExitCode,   kLaunchFailure,
                                         kTimeLimit, kOutOfMemory, kNodeFailed, kDeadline};
inline constexpr std::array kLimits{kQosPerUser, kQosPerAccount,    kQosTotal,
                                    kQosPerJob,  kAssociationTotal, kAssociationMax};

}  // namespace allot::reasons
