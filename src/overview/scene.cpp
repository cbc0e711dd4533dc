#include "overview/scene.h"

#include <algorithm>

#include "model/site/occurrences.h"

namespace allot::overview {
namespace {

constexpr std::size_t kReasonsShown = 20;

NodeLook look_of(const Node& node, const wire::NodeState& state) {
  const NodeStatus& status = state.status;
  if (status.availability == Availability::down) return NodeLook::down;
  if (status.power == Power::coming_on || (status.reboot && status.reboot->issued)) return NodeLook::booting;
  if (status.availability == Availability::drained) return NodeLook::drained;
  if (status.power != Power::on) return NodeLook::off;
  if (status.silent_since) return NodeLook::down;
  if (state.allocated_cpus == 0) return NodeLook::idle;
  return state.allocated_cpus < node.cpus() ? NodeLook::mixed : NodeLook::allocated;
}

// What follows a comma names nodes, and would make as many reasons as there are jobs.
std::vector<Count> commonest(const std::map<std::string, std::uint64_t>& reasons) {
  std::map<std::string, std::uint64_t> merged;
  for (const auto& [reason, jobs] : reasons) {
    if (jobs > 0) merged[reason.substr(0, reason.find(','))] += jobs;
  }
  std::vector<Count> counts;
  counts.reserve(merged.size());
  for (const auto& [reason, jobs] : merged) counts.push_back({reason, jobs});
  std::ranges::stable_sort(counts, std::greater{}, &Count::jobs);
  counts.resize(std::min(counts.size(), kReasonsShown));
  return counts;
}

PartitionView partition_view(const Scene& scene, const Partition& partition) {
  PartitionView view{.name = partition.name,
                     .is_default = partition.is_default,
                     .max_time = partition.max_time,
                     .load = scene.queue.load_in(partition.name),
                     .switches = scene.floor.switches_in(partition)};
  for (const std::uint32_t place : scene.floor.nodes_in(partition)) {
    view.total += total_of(scene.floor.site().nodes[place]);
    view.allocated += allocated_of(scene.nodes[place]);
  }
  return view;
}

std::vector<JobLine> waiting_lines(const Scene& scene, std::vector<JobPtr> next) {
  next.resize(std::min(next.size(), kJobsInQueueView));
  for (JobPtr& job : scene.queue.oldest_waiting(kJobsInQueueView)) {
    if (next.size() < kJobsInQueueView && std::ranges::count(next, job) == 0) next.push_back(std::move(job));
  }
  std::vector<JobLine> lines;
  lines.reserve(next.size());
  for (const JobPtr& job : next) lines.push_back(line_of(*job, scene.informant));
  return lines;
}

}  // namespace

Amounts total_of(const Node& node) { return {node.cpus(), node.memory_mib, node.gpus.size()}; }

Amounts allocated_of(const wire::NodeState& node) {
  return {node.allocated_cpus, node.allocated_memory_mib, node.allocated_gpus};
}

std::vector<NodeLook> looks_of(const Scene& scene) {
  const Site& site = scene.floor.site();
  std::vector<NodeLook> looks;
  looks.reserve(site.nodes.size());
  for (std::size_t place = 0; place < site.nodes.size(); ++place)
    looks.push_back(look_of(site.nodes[place], scene.nodes[place]));
  for (const Reservation& reservation : site.reservations) {
    const auto next = next_occurrence(reservation, scene.floor.calendar(), scene.now);
    if (!next || next->start > scene.now) continue;
    for (const std::uint32_t place : scene.floor.nodes_in(reservation)) {
      if (looks[place] == NodeLook::idle) looks[place] = NodeLook::reserved;
    }
  }
  return looks;
}

NodeCell cell_of(const Scene& scene, std::uint32_t place, NodeLook look) {
  const Node& node = scene.floor.site().nodes[place];
  return {node.name, look, node.cpus(), scene.nodes[place].allocated_cpus};
}

ClusterView cluster_view(const Scene& scene, const std::map<std::string, std::uint64_t>& reasons,
                         std::vector<JobPtr> next) {
  const Site& site = scene.floor.site();
  const std::vector<NodeLook> looks = looks_of(scene);
  ClusterView view{.load = scene.queue.load(),
                   .reasons = commonest(reasons),
                   .waiting = waiting_lines(scene, std::move(next))};
  view.nodes.reserve(scene.floor.compute_nodes().size());
  for (const std::uint32_t place : scene.floor.compute_nodes()) {
    view.nodes.push_back(cell_of(scene, place, looks[place]));
    view.total += total_of(site.nodes[place]);
    view.allocated += allocated_of(scene.nodes[place]);
  }
  for (const Partition& each : site.partitions) view.partitions.push_back(partition_view(scene, each));
  const Queue::Running& running = scene.queue.running();
  for (auto each = running.rbegin(); each != running.rend() && view.running.size() < kJobsInQueueView; ++each)
    view.running.push_back(line_of(*each->second, scene.informant));
  return view;
}

NodeView node_view(const Scene& scene, std::uint32_t place) {
  const Site& site = scene.floor.site();
  const Node& node = site.nodes[place];
  NodeView view{.name = node.name,
                .look = looks_of(scene)[place],
                .reason = scene.nodes[place].status.reason,
                .features = node.features,
                .leaf_switch = scene.floor.switch_of(place),
                .total = total_of(node),
                .allocated = allocated_of(scene.nodes[place])};
  for (const Partition& partition : site.partitions) {
    if (std::ranges::binary_search(scene.floor.nodes_in(partition), place))
      view.partitions.push_back(partition.name);
  }
  const Queue::Running& running = scene.queue.running();
  for (auto each = running.rbegin(); each != running.rend() && view.jobs.size() < kJobsInNodeView; ++each) {
    if (share_on(each->second->run->placement, node.name) != nullptr)
      view.jobs.push_back(line_of(*each->second, scene.informant));
  }
  return view;
}

void add_ended_jobs(NodeView& view, const std::vector<Job>& ended, const Informant& informant) {
  for (const Job& job : ended) {
    if (view.jobs.size() < kJobsInNodeView) view.jobs.push_back(line_of(job, informant));
  }
  std::ranges::stable_sort(view.jobs, std::greater{}, &JobLine::start);
}

}  // namespace allot::overview
