#include <fmt/core.h>

#include "advice/paths/reach.h"
#include "base/text/strings.h"
#include "cli/allot/rules/checks.h"
#include "cli/submit/links.h"
#include "model/hosts/job_paths.h"
#include "model/hosts/rules.h"

namespace allot::cli::answers {
namespace {

void check_private_tmp(Checked& checked, const JobRequest& admitted,
                       const std::vector<advice::Mention>& mentions) {
  for (const auto& [use, option] : {std::pair{PathUse::output, "--output"}, {PathUse::error, "--error"}}) {
    std::string path = given_path(admitted, use);
    if (path.empty() && use == PathUse::output) path = admitted.work_dir + "/slurm-%j.out";
    if (path.empty() || !advice::is_in_private_tmp(path, admitted)) continue;
    checked.warnings.push_back({fmt::format(
        "{} would vanish with the job's own /tmp or /dev/shm, so the job will fail as it starts; give {} a "
        "file elsewhere",
        path, option)});
  }
  const auto first = std::ranges::find_if(
      mentions, [&](const advice::Mention& each) { return advice::is_in_private_tmp(each.path, admitted); });
  if (first == mentions.end()) return;
  checked.notes.push_back(printable(fmt::format(
      "Line {} names {}. A job has a /tmp and a /dev/shm of its own on each node, which begin empty and are "
      "removed when it ends.",
      first->line, first->path)));
}

}  // namespace

void check_paths(Checked& checked, const ReadScript& script, const JobRequest& admitted, const Site& site) {
  const HostRules& rules = host_rules_of(site);
  if (rules.file_systems.empty() && !rules.private_tmp) return;
  std::vector<std::string> environment = site.variables;
  std::ranges::copy(script.payload.context.environment, std::back_inserter(environment));
  // The job's is not the caller's, and a script that uses it expects no files there.
  if (rules.private_tmp) environment.emplace_back("TMPDIR=$TMPDIR");
  const auto mentions = advice::paths_mentioned(script.payload.script, environment);
  if (rules.private_tmp) check_private_tmp(checked, admitted, mentions);
  if (rules.file_systems.empty()) return;
  auto found = advice::judge_paths(site, admitted, mentions,
                                   [](const std::string& path) { return submit::follow_links(path); });
  std::ranges::move(found.warnings, std::back_inserter(checked.warnings));
  std::ranges::move(found.notes, std::back_inserter(checked.notes));
}

}  // namespace allot::cli::answers
