#include "controller/watch/gauges.h"

#include <unordered_map>

#include "controller/watch/sample.h"
#include "words/slurm_words.h"

namespace allot::controller {
namespace {

constexpr std::chrono::microseconds kShelfLifePerJob{50};

void add_nodes(ClusterTally& tally, const Site& site, const std::vector<wire::NodeState>& states) {
  const auto add = [&](NodeTally& sum, std::size_t at) {
    const Node& node = site.nodes[at];
    const wire::NodeState& state = states[at];
    sum.add(state.status, {node.cpus(), node.memory_mib, node.gpus.size()},
            {state.allocated_cpus, state.allocated_memory_mib, state.allocated_gpus});
  };
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t at = 0; at < states.size(); ++at) {
    if (site.nodes[at].role != NodeRole::compute) continue;
    places.emplace(site.nodes[at].name, at);
    add(tally.nodes, at);
  }
  for (const Partition& partition : site.partitions) {
    NodeTally& sum = tally.partition(partition.name).nodes;
    for (const std::string& name : partition.nodes) {
      if (const auto place = places.find(name); place != places.end()) add(sum, place->second);
    }
  }
}

// As squeue shows it.
std::string reason_of(const Job& job, const core::Plan& plan) {
  if (job.state != JobState::pending) return {};
  return job.wait || job.hold != Hold::none ? reason_code(job) : reason_code(plan.of(job).wait);
}

}  // namespace

const ClusterTally& Gauges::queue() {
  if (Clock::now() < queue_expires_) return queue_;
  const QueueSnapshot queue = view_.queue({.unsettled_only = true});
  queue_ = {};
  for (const JobPtr& job : queue.jobs) queue_.add(*job, reason_of(*job, *queue.plan), queue.time);
  queue_expires_ = Clock::now() + kShelfLifePerJob * std::ssize(queue.jobs);
  return queue_;
}

wire::monitor::Metrics Gauges::read(wire::OrderSink& nodes) {
  NodesSnapshot seen = view_.nodes();
  nodes.describe(seen.nodes);
  const Site& site = seen.rules->site();
  wire::monitor::Metrics metrics{.cluster = site.name,
                                 .tally = queue(),
                                 .use = sample(site, seen.nodes, seen.census).back().point,
                                 .forecasts = seen.census.forecasts};
  add_nodes(metrics.tally, site, seen.nodes);
  return metrics;
}

}  // namespace allot::controller
