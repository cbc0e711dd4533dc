// sacctmgr show.
#pragma once

#include "cli/sacctmgr/show/question.h"

namespace allot::cli::sacctmgr {

// Requires: the question is not about transactions.
[[nodiscard]] std::vector<Record> answer_to(const Question& question, const Directory& directory,
                                            const std::string& host);

// Asks the cluster, and prints the table.
[[nodiscard]] Result<> show(const Question& question, const accounting::TableStyle& style);

}  // namespace allot::cli::sacctmgr
