#include <fmt/core.h>

#include "advice/modules/shell_commands.h"
#include "cli/allot/rules/checks.h"
#include "model/hosts/rules.h"

namespace allot::cli::answers {

void check_ssh(Checked& checked, const ReadScript& script, const JobRequest& admitted, const Site& site) {
  if (!host_rules_of(site).ssh) return;
  for (const advice::ShellCommand& command : advice::shell_commands(script.payload.script)) {
    if (command.words.front() != "ssh") continue;
    // The values of its options are hardly ever the names of nodes.
    for (const std::string& word : command.words) {
      const Node* node = named(site.nodes, std::string_view{word}.substr(word.find('@') + 1));
      if (node == nullptr) continue;
      if (node->role != NodeRole::compute ||
          std::ranges::count(admitted.resources.required_nodes, node->name) > 0)
        break;
      return checked.warnings.push_back(
          {fmt::format(
               "{} lets you in only while one of your jobs runs there; use srun, or add it to --nodelist",
               node->name),
           command.line});
    }
  }
}

}  // namespace allot::cli::answers
