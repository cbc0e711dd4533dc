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

void warn_of_compute_nodes(Draft& draft, const std::function<bool(const std::string&)>& is_left_out,
                           std::string_view complaint, std::string_view fix) {
  std::map<Place, std::vector<std::string>> left_out;
  for (std::size_t i = 0; i < draft.site.nodes.size(); ++i) {
    const Node& node = draft.site.nodes[i];
    if (node.role == NodeRole::compute && is_left_out(node.name))
      left_out[draft.node_places[i]].push_back(node.name);
  }
  for (const auto& [place, names] : left_out)
    draft.findings.warning(place, in_quotes(compress_hostlist(names)).append(" ").append(complaint), fix);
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
