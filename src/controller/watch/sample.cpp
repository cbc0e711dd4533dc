#include "controller/watch/sample.h"

#include <algorithm>

#include "model/watch/blend.h"
#include "wire/vitals.h"

namespace allot::controller {
namespace {

constexpr std::uint64_t kWhole = 100;  // points are in hundredths

// Hands out an amount in parts that add up to it exactly.
struct Portion {
  std::uint64_t before = 0;
  std::uint64_t own = 0;
  std::uint64_t all = 0;

  [[nodiscard]] std::uint64_t of(std::uint64_t amount) const {
    return all == 0 ? 0 : amount * (before + own) / all - amount * before / all;
  }
};

// A node's portions of its machine. While nothing is allocated there, the first is as the second.
struct Portions {
  Portion by_cpus;
  Portion even;
  Portion by_gpus;
};

struct Machine {
  std::uint64_t nodes = 0;
  std::uint64_t allocated_cpus = 0;
  std::uint64_t allocated_gpus = 0;

  void add(const wire::NodeState& node) {
    ++nodes;
    allocated_cpus += node.allocated_cpus;
    allocated_gpus += node.allocated_gpus;
  }
};

// `served` are the machine's nodes that come before this one.
Portions portions_of(const wire::NodeState& node, const Machine& served, const Machine& all) {
  const Portion even{served.nodes, 1, all.nodes};
  const Portion by_cpus{served.allocated_cpus, node.allocated_cpus, all.allocated_cpus};
  return {by_cpus.all == 0 ? even : by_cpus,
          even,
          {served.allocated_gpus, node.allocated_gpus, all.allocated_gpus}};
}

HistoryPoint as_allocated(const Node& node, const wire::NodeState& state) {
  const NodeStatus& status = state.status;
  const bool is_off = status.power == Power::off;
  const bool is_up =
      status.power == Power::on && status.availability == Availability::up && !status.silent_since;
  return {.nodes_up = is_up ? kWhole : 0,
          .nodes_off = is_off ? kWhole : 0,
          .nodes_out = is_up || is_off ? 0 : kWhole,
          .cpus = node.cpus() * kWhole,
          .allocated_cpus = state.allocated_cpus * kWhole,
          .gpus = node.gpus.size() * kWhole,
          .allocated_gpus = state.allocated_gpus * kWhole,
          .memory_mib = node.memory_mib,
          .allocated_memory_mib = state.allocated_memory_mib};
}

void add_measured(HistoryPoint& point, const HostVitals& vitals, const Portions& own) {
  const HostActivity& activity = *vitals.activity;
  const std::uint64_t busy_cpus = std::uint64_t{activity.cpus} * activity.cpu_permille * kWhole / 1000;
  point.load = own.by_cpus.of(vitals.load_hundredths);
  point.busy_cpus = std::min(own.by_cpus.of(busy_cpus), point.cpus);
  point.available_memory_mib = std::min(own.even.of(activity.available_memory_mib), point.memory_mib);
  point.received_bytes_per_s = own.by_cpus.of(activity.received_bytes_per_s);
  point.sent_bytes_per_s = own.by_cpus.of(activity.sent_bytes_per_s);
  if (point.gpus == 0) return;
  if (point.allocated_gpus == 0) {
    point.busy_gpus = 0;
  } else if (activity.gpu_permille) {
    const std::uint64_t busy_gpus = std::uint64_t{activity.gpus} * *activity.gpu_permille * kWhole / 1000;
    point.busy_gpus = std::min(own.by_gpus.of(busy_gpus), point.gpus);
  }
}

}  // namespace

std::vector<store::NodePoint> sample(const Site& site, const std::vector<wire::NodeState>& nodes,
                                     const core::Census& census) {
  std::map<const HostActivity*, Machine> machines;
  for (const wire::NodeState& node : nodes) machines[wire::live_activity(node)].add(node);
  std::map<const HostActivity*, Machine> served;
  std::vector<store::NodePoint> points;
  points.reserve(nodes.size() + 1);
  Blend cluster;
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const wire::NodeState& state = nodes[at];
    HistoryPoint point = as_allocated(site.nodes[at], state);
    if (const HostActivity* machine = wire::live_activity(state)) {
      add_measured(point, *state.host, portions_of(state, served[machine], machines[machine]));
      served[machine].add(state);
    } else if (wire::live_vitals(state) != nullptr && state.agent_started) {
      point.load = state.host->load_hundredths;  // all that an older agent tells
    }
    if (site.nodes[at].role == NodeRole::compute) cluster.add(point);
    points.push_back({site.nodes[at].name, point});
  }
  HistoryPoint whole = cluster.sum();
  whole.running_jobs = census.running_jobs;
  whole.pending_jobs = census.pending_tasks;
  points.push_back({"", whole});
  return points;
}

}  // namespace allot::controller
