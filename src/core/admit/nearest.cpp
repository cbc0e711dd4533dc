// The amounts are taken out of the request and put back one at a time, each as large as still fits. The real
// layout code judges every trial, so the advice is right whatever rules that code comes to have.
#include "core/admit/nearest.h"

#include "core/fit/bisect.h"

namespace allot::core {
namespace {

struct Amount {
  Cause cause;
  std::uint64_t asked;  // 0 if the request leaves it out
  std::function<void(ResourceRequest&, std::uint64_t)> set;
};

Amount count(Cause cause, const ResourceRequest& request,
             std::optional<std::uint32_t> ResourceRequest::* member) {
  return {cause, (request.*member).value_or(0), [member](ResourceRequest& trial, std::uint64_t value) {
            trial.*member = value == 0 ? std::nullopt : std::optional{static_cast<std::uint32_t>(value)};
          }};
}

Amount node_count(const ResourceRequest& request) {
  return {Cause::node_count, request.min_nodes.value_or(0), [&](ResourceRequest& trial, std::uint64_t value) {
            trial.min_nodes = request.min_nodes;
            trial.max_nodes = request.max_nodes;
            if (value == request.min_nodes.value_or(0)) return;
            trial.min_nodes = value == 0 ? std::nullopt : std::optional{static_cast<std::uint32_t>(value)};
            trial.max_nodes = trial.min_nodes;
          }};
}

Amount gpu_count(const ResourceRequest& request) {
  const std::uint32_t implied = request.tasks_per_gpu ? 1 : 0;
  return {Cause::gpus, request.gpus ? request.gpus->count : implied,
          [&](ResourceRequest& trial, std::uint64_t value) {
            trial.gpus = value == 0 ? std::nullopt : request.gpus;
            trial.tasks_per_gpu = value == 0 ? std::nullopt : request.tasks_per_gpu;
            if (trial.gpus) trial.gpus->count = static_cast<std::uint32_t>(value);
          }};
}

Cause memory_cause(MemoryRequest::Per per) {
  if (per == MemoryRequest::Per::cpu) return Cause::memory_per_cpu;
  return per == MemoryRequest::Per::gpu ? Cause::memory_per_gpu : Cause::memory_per_node;
}

Amount memory(const ResourceRequest& request) {
  const MemoryRequest asked = request.memory.value_or(MemoryRequest{});
  return {memory_cause(asked.per), asked.mib, [&request, asked](ResourceRequest& trial, std::uint64_t value) {
            trial.memory = request.memory;
            if (value == asked.mib) return;
            trial.memory = value == 0 ? std::nullopt : std::optional{MemoryRequest{asked.per, value}};
          }};
}

// Those that users would least like to lower come first.
std::vector<Amount> amounts_of(const ResourceRequest& request) {
  return {
      node_count(request),
      count(Cause::cpus_per_task, request, &ResourceRequest::cpus_per_task),
      count(Cause::cpus_per_node, request, &ResourceRequest::min_cpus_per_node),
      count(Cause::tasks_per_node, request, &ResourceRequest::tasks_per_node),
      count(Cause::task_count, request, &ResourceRequest::tasks),
      gpu_count(request),
      count(Cause::cpus_per_node, request, &ResourceRequest::cpus_per_gpu),
      memory(request),
      {Cause::tmp_disk, request.tmp_disk_mib,
       [](ResourceRequest& trial, std::uint64_t value) { trial.tmp_disk_mib = value; }},
  };
}

// What is asked for each GPU means nothing once the GPUs are gone.
void drop_gpu_options(ResourceRequest& request) {
  if (request.gpus || request.tasks_per_gpu) return;
  request.cpus_per_gpu.reset();
  if (request.memory && request.memory->per == MemoryRequest::Per::gpu) request.memory.reset();
}

bool fits(const NodePool& nodes, const Terms& terms, const ResourceRequest& request) {
  const Demand demand{request, terms.bounds, Demand::Breadth::fewest_nodes};
  return lay_out_on_idle(demand,
                         nodes.suitable(*terms.partition, terms.reservation, demand)->all.sample_for(demand))
      .has_value();
}

// Has no rejections if it finds nothing to blame.
NearestFit lower_amounts(const ResourceRequest& request, std::string_view partition,
                         const std::function<bool(const ResourceRequest&)>& will_do) {
  const auto amounts = amounts_of(request);
  ResourceRequest trial = request;
  for (const Amount& amount : amounts) amount.set(trial, 0);
  if (!will_do(trial)) return {};

  NearestFit nearest;
  for (const Amount& amount : amounts) {
    const std::uint64_t allowed = largest_fitting(1, amount.asked, [&](std::uint64_t value) {
      amount.set(trial, value);
      return will_do(trial);
    });
    amount.set(trial, allowed);
    if (allowed == amount.asked) continue;
    const bool of_gpus = amount.cause == Cause::gpus;
    nearest.rejections.push_back({amount.cause, Outlook::never, amount.asked, allowed,
                                  std::string(of_gpus ? Demand{request, {}}.gpu_model() : partition)});
  }
  drop_gpu_options(trial);
  if (!nearest.rejections.empty()) nearest.fitting = std::move(trial);
  return nearest;
}

// For a request that does not fit with no amounts at all.
Rejection wrong_kind_of_nodes(const NodePool& nodes, const Terms& terms, const ResourceRequest& request) {
  const Partition& partition = *terms.partition;
  if (partition.nodes.empty())
    return {Cause::node_count, Outlook::never, request.min_nodes.value_or(1), 0, partition.name};
  for (const std::string& name : request.required_nodes) {
    if (!lists(partition.nodes, name)) return {.cause = Cause::node_outside_partition, .subject = name};
    if (terms.reservation != nullptr && !lists(terms.reservation->nodes, name))
      return {.cause = Cause::node_outside_reservation, .subject = name};
  }
  ResourceRequest bare = request;
  for (const Amount& amount : amounts_of(request)) amount.set(bare, 0);
  bare.constraint.clear();
  const bool features_matter = !request.constraint.empty() && fits(nodes, terms, bare);
  return {.cause = features_matter ? Cause::no_such_nodes : Cause::node_layout, .subject = partition.name};
}

// Where the partition's nodes have the amount, says what keeps the job from it.
void name_deeper_cause(std::vector<Rejection>& rejections, const NodePool& nodes, const Terms& terms,
                       ResourceRequest request) {
  Rejection& first = rejections.front();
  if (first.cause == Cause::memory_per_node && first.allowed == terms.bounds.max_memory_per_node_mib) {
    first.cause = Cause::partition_memory;
  }
  request.constraint.clear();
  if ((first.cause == Cause::node_count || first.cause == Cause::task_count) && fits(nodes, terms, request)) {
    rejections.insert(rejections.begin(), {.cause = Cause::no_such_nodes, .subject = terms.partition->name});
  }
}

}  // namespace

NearestFit nearest_fit(const NodePool& nodes, const Terms& terms, const ResourceRequest& request) {
  NearestFit nearest = lower_amounts(request, terms.partition->name,
                                     [&](const ResourceRequest& trial) { return fits(nodes, terms, trial); });
  if (nearest.rejections.empty()) return {{wrong_kind_of_nodes(nodes, terms, request)}};
  name_deeper_cause(nearest.rejections, nodes, terms, request);
  return nearest;
}

std::optional<ResourceRequest> nearest_allowed(const Ground& ground, const Terms& terms,
                                               const ResourceRequest& request) {
  const auto is_allowed = [&](const ResourceRequest& trial) {
    const JobRequest job{.resources = trial};
    return Search{ground, job, terms}.alone().has_value();
  };
  return lower_amounts(request, terms.partition->name, is_allowed).fitting;
}

}  // namespace allot::core
