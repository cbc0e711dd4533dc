#include "site/check/checks.h"

#include "base/text/hostlist.h"

namespace allot::site {

void check_site(Draft& draft) {
  const bool is_whole = !draft.findings.any_error();
  const AccountTree tree{draft};
  Checking checking{.draft = draft, .tree = tree, .is_whole = is_whole};
  for (const Node& node : draft.site.nodes) checking.nodes.emplace(node.name, &node);
  for (const auto check :
       {check_partitions, check_access, check_limits, check_preemption, check_reservations, check_switches})
    check(checking);
}

void check_are_compute_nodes(const Checking& checking, const std::vector<std::string>& names, Place place) {
  std::vector<std::string> others;
  for (const std::string& name : names) {
    if (checking.nodes.at(name)->role != NodeRole::compute) others.push_back(name);
  }
  if (others.empty()) return;
  checking.draft.findings.error(
      place,
      "only compute nodes take jobs, and " + in_quotes(compress_hostlist(others)) + " has another role",
      "take it out of this list, or change its role");
}

}  // namespace allot::site
