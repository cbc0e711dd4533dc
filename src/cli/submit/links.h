// Where a job's paths lead on this host. The cluster opens no user's path, so the command looks, as its user.
#pragma once

#include "cli/submit/options.h"

namespace allot::cli::submit {

// The path as it reads after each symbolic link on its way has been replaced in turn. Empty if there is none.
// It need not exist. Requires: it is absolute, and its first `real_bytes` name a folder without any link.
[[nodiscard]] std::vector<std::string> follow_links(std::string_view path, std::size_t real_bytes = 0);

// Fills in JobRequest::link_targets. With no --chdir and no file named, it makes no system call.
// Requires: the request has its kind, its name and its absolute working folder.
void note_link_targets(const Options& options, JobRequest& request);

}  // namespace allot::cli::submit
