// The words for a request that the cluster turned down.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/job/rejection.h"

namespace allot {

// Slurm's message, which clients match: "Invalid job id specified", "Access/permission denied".
[[nodiscard]] std::string_view slurm_message(Cause cause);

// The limit in numbers: "asked for 17 CPUs per task, and the most in partition main is 16".
// Empty where Slurm's message says all. Only that of `bad_site_file` has several lines.
[[nodiscard]] std::string explain(const Rejection& rejection);

// The lines to print for a refusal, each after "COMMAND: error: ". Slurm's own come first and end in
// "LEAD: MESSAGE", where `lead` is "Batch job submission failed", say. Each limit follows, then whether
// waiting helps, the names that exist, where the job would be accepted, and the nearest request that fits.
// `asked` is null for a step.
[[nodiscard]] std::vector<std::string> refusal_lines(std::string_view lead, const Refusal& refusal,
                                                     const JobRequest* asked = nullptr);

}  // namespace allot
