#include "core/plan/suitable.h"

#include "base/text/hostlist.h"
#include "core/plan/free/node_pool.h"
#include "model/hosts/job_paths.h"
#include "model/hosts/rules.h"

namespace allot::core {
namespace {

// Each may take a megabyte on the largest clusters.
constexpr std::size_t kMostKept = 128;

NodeSet set_of(const NodePool& pool, std::vector<Candidate> nodes) {
  NodeSet set{.nodes = std::move(nodes), .members = no_nodes(pool.records().size())};
  std::vector<std::size_t> places(pool.kinds(), SIZE_MAX);
  for (const Candidate& each : set.nodes) {
    flip(set.members, each.index);
    set.any_required = set.any_required || each.required;
    const KindIndex kind = pool[each.index].kind;
    if (places[number(kind)] == SIZE_MAX) {
      places[number(kind)] = set.kinds.size();
      set.kinds.push_back({kind});
    }
    set.kinds[places[number(kind)]].nodes.push_back(each);
  }
  return set;
}

Suitable work_out(const NodePool& pool, const Partition& partition, const Reservation* reservation,
                  const Demand& demand) {
  const auto& required = demand.request().required_nodes;
  const auto& mounts = demand.request().file_systems;
  std::vector<Candidate> all;
  std::vector<Candidate> up;
  std::vector<std::string> away;
  bool any_asleep = false;
  for (const NodeIndex index : pool.nodes_of(partition)) {
    const Node& node = pool.node(index);
    if (!demand.suits(node) || (reservation != nullptr && !pool.is_in(*reservation, index))) continue;
    if (!mounts.empty() && !has_file_systems(host_rules_of(pool.site()), mounts, node.name)) continue;
    all.push_back({index, &node, std::find(required.begin(), required.end(), node.name) != required.end()});
    if (!pool[index].takes_work()) {
      away.push_back(node.name);
      continue;
    }
    up.push_back(all.back());
    any_asleep = any_asleep || !pool[index].is_awake();
  }
  pool.count_looks(2 * all.size() + 8 * away.size());
  return {set_of(pool, std::move(all)), set_of(pool, std::move(up)), any_asleep, compress_hostlist(away)};
}

}  // namespace

std::shared_ptr<const Suitable> SuitableSets::find(const NodePool& pool, const Partition& partition,
                                                   const Reservation* reservation, const Demand& demand) {
  const ResourceRequest& r = demand.request();
  const Partition* const place = &partition;
  const auto key = std::tie(place, reservation, r.sockets_per_node, r.cores_per_socket, r.threads_per_core,
                            r.tmp_disk_mib, r.constraint, r.required_nodes, r.excluded_nodes, r.file_systems);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  if (known_.size() == kMostKept) known_.clear();
  return known_[key] = std::make_shared<const Suitable>(work_out(pool, partition, reservation, demand));
}

}  // namespace allot::core
