// The lines of "Key=Value" words by which scontrol shows a job or a step. Users' text in them is still raw.
#pragma once

#include <string>
#include <vector>

#include "wire/calls.h"

namespace allot::cli::scontrol {

[[nodiscard]] std::vector<std::string> job_record(const wire::QueueRow& row, Instant now, bool details);
[[nodiscard]] std::vector<std::string> step_record(const Job& job, const Step& step);

}  // namespace allot::cli::scontrol
