#include "sim/scenario.h"

namespace allot::sim {

Scenario Scenario::pool(std::uint32_t processors) {
  Scenario scenario =
      of(std::to_string(processors) + " processors",
         {.name = "pool",
          .nodes = {{.name = "pool", .cores_per_socket = processors, .memory_mib = processors}},
          .partitions = {{.name = "main", .nodes = {"pool"}}},
          .time_zone = "UTC"});
  scenario.is_pool = true;
  return scenario;
}

Scenario Scenario::of(std::string machine, Site site) {
  site.upkeep = {};
  site.failure = {};
  site.power = {};
  site.variables = {};
  site.min_job_age = Seconds{0};
  return {std::move(machine), std::move(site)};
}

Scenario Scenario::under(SchedulingPolicy policy) const {
  Scenario changed = *this;
  changed.site.policy = policy;
  // As if the file said so: a weight that it leaves unsaid follows the policy.
  auto& weights = changed.site.priority;
  if (weights && !states_age && weights->age == usual_weights(site.policy).age)
    weights->age = usual_weights(policy).age;
  return changed;
}

std::uint64_t Scenario::processors() const {
  std::uint64_t sum = 0;
  for (const Node& node : site.nodes) sum += node.role == NodeRole::compute ? node.cpus() : 0;
  return sum;
}

}  // namespace allot::sim
