// What there is to say of a job's paths, given which file systems its nodes have. Pure.
#pragma once

#include <functional>

#include "advice/paths/mentions.h"
#include "model/job/request.h"
#include "model/site/site.h"

namespace allot::advice {

struct PathFindings {
  std::vector<Remark> warnings;    // of paths that some or all of its nodes cannot see
  std::vector<std::string> notes;  // a sentence on each file system that it uses and that may lose its files
};

// The other spellings of a path, as the links on its way are followed.
using FollowLinks = std::function<std::vector<std::string>(const std::string& path)>;

// `admitted` has the site's defaults, and `mentions` are those of its script.
[[nodiscard]] PathFindings judge_paths(const Site& site, const JobRequest& admitted,
                                       const std::vector<Mention>& mentions, const FollowLinks& follow_links);

// Whether, under [private_tmp], the path lies in what the job alone sees and what goes with it.
[[nodiscard]] bool is_in_private_tmp(std::string_view path, const JobRequest& request);

}  // namespace allot::advice
