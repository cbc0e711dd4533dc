// The words for a call that failed.
#pragma once

#include "cli/common/client.h"
#include "words/refusal.h"

namespace allot::cli {

using allot::slurm_message;

// That of the refusal's first rejection (with the details, where the cause alone says nothing), or the
// Error's.
[[nodiscard]] std::string slurm_message(const CallFailure& failure);

// Prints refusal_lines(), or "LEAD: MESSAGE" for a call that got no answer.
void print_failure(std::string_view lead, const CallFailure& failure, const JobRequest* asked = nullptr);

}  // namespace allot::cli
