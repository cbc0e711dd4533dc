// Asks for a change to jobs, and reports its refusals in scontrol's words.
#pragma once

#include <string_view>

#include "cli/scontrol/commands.h"

namespace allot::cli::scontrol {

// `ids` is a list such as "7,8_[1-3]". Returns the exit status.
[[nodiscard]] int change_jobs(const Style& style, std::string_view ids, const JobChange& change,
                              JobFilter filter = {});

// Changes the unfinished jobs that pass the filter. Unless it names users, or the caller is root, only the
// caller's own.
[[nodiscard]] int change_jobs_by_name(const Style& style, JobFilter filter, const JobChange& change);

}  // namespace allot::cli::scontrol
