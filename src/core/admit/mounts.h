// Says which of a job's paths its nodes could not see.
#pragma once

#include "core/policy/terms.h"

namespace allot::core {

// Puts a rejection before the others for each file system of the job that some of its partition's nodes lack.
// The choices become the file systems that all of those have.
void name_missing_mounts(Refusal& refusal, const Site& site, const Terms& terms, const JobRequest& request);

}  // namespace allot::core
