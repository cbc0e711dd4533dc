#include "advice/paths/reach.h"
#include "cli/allot/rules/checks.h"
#include "cli/submit/links.h"
#include "model/hosts/rules.h"

namespace allot::cli::answers {

void check_paths(Checked& checked, const ReadScript& script, const JobRequest& admitted, const Site& site) {
  if (host_rules_of(site).file_systems.empty()) return;
  std::vector<std::string> environment = site.variables;
  std::ranges::copy(script.payload.context.environment, std::back_inserter(environment));
  auto found =
      advice::judge_paths(site, admitted, advice::paths_mentioned(script.payload.script, environment),
                          [](const std::string& path) { return submit::follow_links(path); });
  std::ranges::move(found.warnings, std::back_inserter(checked.warnings));
  std::ranges::move(found.notes, std::back_inserter(checked.notes));
}

}  // namespace allot::cli::answers
