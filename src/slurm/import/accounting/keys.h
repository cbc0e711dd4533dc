// One name for each setting of a QOS or an association, which sacctmgr lets people spell in many ways.
#pragma once

#include "slurm/import/records.h"

namespace allot::slurm {

// These are also the fields to ask `sacctmgr show` for. Both 22.05 and 26.05 have them all.
inline constexpr std::string_view kQosFields =
    "Name,Priority,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags,UsageThreshold,UsageFactor,"
    "LimitFactor,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpJobsAccrue,GrpSubmitJobs,GrpWall,"
    "MaxTRESPerJob,MaxTRESPerNode,MaxTRESMinsPerJob,MaxWall,MaxTRESPerUser,MaxJobsPerUser,"
    "MaxSubmitJobsPerUser,MaxTRESPerAccount,MaxJobsPerAccount,MaxSubmitJobsPerAccount,MinTRESPerJob,"
    "MaxJobsAccruePerUser,MaxJobsAccruePerAccount,MinPrioThreshold,MaxTRESRunMinsPerUser,"
    "MaxTRESRunMinsPerAccount";
inline constexpr std::string_view kAssociationFields =
    "Fairshare,GrpJobs,GrpJobsAccrue,GrpTRES,GrpSubmitJobs,GrpWall,GrpTRESMins,GrpTRESRunMins,Priority,"
    "MaxJobs,MaxJobsAccrue,MaxTRESPerJob,MaxTRESPerNode,MaxSubmitJobs,MaxWall,MaxTRESMinsPerJob,"
    "MinPrioThreshold,QOS,DefaultQOS";

// With one of those names, or Description, Parent and the like, if the key abbreviates one. "GrpCPUs=4"
// becomes "GrpTRES=cpu=4", and "QOS+=a" becomes "QOS=+a".
[[nodiscard]] Setting accounting_setting(std::string_view key, std::string_view value, const Origin& origin);

}  // namespace allot::slurm
