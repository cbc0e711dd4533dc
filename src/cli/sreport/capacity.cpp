#include "cli/sreport/capacity.h"

#include <cmath>
#include <set>

#include "base/text/strings.h"

namespace allot::cli::sreport {
namespace {

using Kind = Resource::Kind;

double hardware(const Node& node, const Resource& resource) {
  switch (resource.kind) {
    case Kind::cpu: return node.cpus();
    case Kind::memory: return static_cast<double>(node.memory_mib);
    case Kind::node: return 1;
    case Kind::gpu:
      return static_cast<double>(std::ranges::count_if(node.gpus, [&](const std::string& model) {
        return resource.name.empty() || equals_ignoring_case(model, resource.name);
      }));
    default: return 0;
  }
}

double billing(const Site& site, const Node& node) {
  double highest = 0;
  for (const Partition& partition : site.partitions) {
    if (std::ranges::find(partition.nodes, node.name) == partition.nodes.end()) continue;
    double sum = partition.billing.empty() ? node.cpus() : 0;
    for (const Weight& weight : partition.billing) sum += weight.each * hardware(node, weight.resource);
    highest = std::max(highest, std::floor(sum));
  }
  return highest;
}

}  // namespace

std::vector<Resource> resources_of(const Site& site) {
  std::set<Resource> all{{Kind::cpu}, {Kind::memory}, {Kind::billing}};
  for (const Node& node : site.nodes) {
    for (const std::string& model : node.gpus) all.insert({{Kind::gpu}, {Kind::gpu, model}});
  }
  for (const Licence& licence : site.licences) all.insert({Kind::licence, licence.name});
  return {all.begin(), all.end()};
}

double capacity(const Site& site, const Node& node, const Resource& resource) {
  if (node.role != NodeRole::compute) return 0;
  return resource.kind == Kind::billing ? billing(site, node) : hardware(node, resource);
}

double capacity(const Site& site, const Resource& resource) {
  if (resource.kind == Kind::licence) {
    const Licence* licence = named(site.licences, resource.name);
    return licence != nullptr ? licence->count : 0;
  }
  double sum = 0;
  for (const Node& node : site.nodes) sum += capacity(site, node, resource);
  return sum;
}

}  // namespace allot::cli::sreport
