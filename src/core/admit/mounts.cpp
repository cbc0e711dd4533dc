#include "core/admit/mounts.h"

#include "model/hosts/job_paths.h"
#include "model/hosts/rules.h"

namespace allot::core {
namespace {

std::size_t count_having(const FileSystem& file_system, const std::vector<std::string>& nodes) {
  return static_cast<std::size_t>(std::ranges::count_if(
      nodes, [&](const std::string& node) { return is_mounted_on(file_system, node); }));
}

// Nothing if none of the partition's nodes lacks it.
std::optional<std::string> shortfall(const FileSystem& file_system, const Terms& terms,
                                     const ResourceRequest& request) {
  const Partition& partition = *terms.partition;
  const std::size_t having = count_having(file_system, partition.nodes);
  if (having == partition.nodes.size()) return std::nullopt;
  if (having == 0) return "no node of partition " + partition.name + " has it";
  for (const std::string& node : request.required_nodes) {
    if (!is_mounted_on(file_system, node)) return "--nodelist names " + node + ", which lacks it";
  }
  if (terms.reservation != nullptr && count_having(file_system, terms.reservation->nodes) == 0)
    return "no node of reservation " + terms.reservation->name + " has it";
  return "that leaves the job " + std::to_string(having) + " of the " +
         std::to_string(partition.nodes.size()) + " nodes of partition " + partition.name;
}

}  // namespace

void name_missing_mounts(Refusal& refusal, const Site& site, const Terms& terms, const JobRequest& request) {
  const HostRules& rules = host_rules_of(site);
  std::vector<Rejection> missing;
  for (const JobPath& each : paths_of(rules, request)) {
    const auto lack = shortfall(*each.file_system, terms, request.resources);
    if (!lack) continue;
    missing.push_back({.cause = Cause::path_not_mounted,
                       .subject = each.lead_in() + ' ' + where_mounted(*each.file_system) + "; " + *lack});
  }
  refusal.rejections.insert(refusal.rejections.begin(), missing.begin(), missing.end());
  const auto& nodes = terms.partition->nodes;
  for (const FileSystem& each : rules.file_systems) {
    if (count_having(each, nodes) == nodes.size()) refusal.choices.push_back(path_and_traits(each));
  }
}

}  // namespace allot::core
