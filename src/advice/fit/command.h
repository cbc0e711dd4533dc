// The command that submits a job again, with other amounts.
#pragma once

#include "model/job/job.h"

namespace allot::advice {

// Empty if the job has no script file, or if its words cannot be told apart: the record has them unquoted.
[[nodiscard]] std::string command_again(const JobRequest& request, const std::optional<Payload>& payload,
                                        const std::vector<std::string>& options);

}  // namespace allot::advice
