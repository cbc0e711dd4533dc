#include "core/admit/admission.h"

#include "base/text/repeats.h"
#include "core/admit/nearest.h"
#include "core/admit/well_formed.h"
#include "core/plan/features.h"
#include "core/plan/openings.h"

namespace allot::core {
namespace {

constexpr std::size_t kMostChoices = 16;
constexpr std::string_view kDefaultQos = "normal";

Refusal unknown(Cause cause, std::string_view name, std::vector<std::string> choices = {}) {
  if (choices.size() > kMostChoices) choices.resize(kMostChoices);
  return {.rejections = {{.cause = cause, .subject = std::string(name)}}, .choices = std::move(choices)};
}

std::vector<std::string> names_of(const auto& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const auto& thing : things) names.push_back(thing.name);
  return names;
}

std::optional<Refusal> unknown_feature(const Site& site, std::string_view constraint) {
  if (constraint.empty()) return std::nullopt;
  std::set<std::string, std::less<>> known;
  for (const Node& node : site.nodes) known.insert(node.features.begin(), node.features.end());
  for (const std::string_view name : features_named(constraint)) {
    if (!known.contains(name)) return unknown(Cause::unknown_feature, name, {known.begin(), known.end()});
  }
  return std::nullopt;
}

std::optional<Refusal> unknown_name(const Site& site, const NodePool& nodes, const JobRequest& request) {
  for (const std::string& name : request.partitions) {
    if (find_partition(site, name) == nullptr) {
      return unknown(Cause::unknown_partition, name, names_of(site.partitions));
    }
  }
  for (const auto* list : {&request.resources.required_nodes, &request.resources.excluded_nodes}) {
    for (const std::string& name : *list) {
      if (!nodes.find(name)) return unknown(Cause::unknown_node, name, names_of(site.nodes));
    }
  }
  if (!request.reservation.empty()) return unknown(Cause::unknown_reservation, request.reservation);
  if (!request.licences.empty()) return unknown(Cause::unknown_licence, request.licences);
  return unknown_feature(site, request.resources.constraint);
}

// The defaults that do not depend on the partition.
void complete(JobRequest& request, const Site& site, UserId owner) {
  if (request.partitions.empty()) request.partitions = {site.partitions.front().name};
  if (request.qos.empty()) request.qos = kDefaultQos;
  if (request.account.empty() && owner == UserId::root) request.account = "root";
  if (request.kind != JobKind::batch) request.requeue = false;
  if (request.resources.gpus && request.resources.gpus->count == 0) request.resources.gpus.reset();
  drop_repeats(request.partitions);
  drop_repeats(request.resources.required_nodes);
  drop_repeats(request.resources.excluded_nodes);
}

JobRequest with_defaults_of(const Partition& partition, JobRequest request) {
  if (!request.time_limit) request.time_limit = partition.max_time;
  if (!request.resources.memory) {
    request.resources.memory = {MemoryRequest::Per::cpu, partition.default_memory_per_cpu_mib};
  }
  return request;
}

Totals totals_asked(const ResourceRequest& request, const Layout& layout) {
  Totals asked{.nodes = static_cast<std::uint32_t>(layout.size())};
  for (const Slot& slot : layout) {
    asked.tasks += slot.tasks;
    asked.cpus += std::max((request.overcommit ? 1 : slot.tasks) * request.cpus_per_task.value_or(1),
                           request.min_cpus_per_node.value_or(1));
    asked.memory_mib += static_cast<std::uint64_t>(slot.amounts.memory_mib);
    asked.gpus += static_cast<std::uint32_t>(slot.amounts.gpus);
  }
  // Rounding up to whole cores or nodes is what the job gets, not what it asked for.
  if (request.memory->per == MemoryRequest::Per::cpu && request.memory->mib > 0) {
    asked.memory_mib = request.memory->mib * asked.cpus;
  }
  return asked;
}

std::optional<Rejection> over_time(const Partition& partition, const JobRequest& request) {
  const auto least = request.time_min ? request.time_min : request.time_limit;
  if (!partition.max_time || *least <= *partition.max_time) return std::nullopt;
  return Rejection{.cause = Cause::time_limit,
                   .asked = static_cast<std::uint64_t>(least->count()),
                   .allowed = static_cast<std::uint64_t>(partition.max_time->count()),
                   .subject = partition.name};
}

Result<Admitted, Refusal> admit_to(const Partition& partition, const NodePool& nodes,
                                   const JobRequest& given) {
  JobRequest request = with_defaults_of(partition, given);
  const auto layout = smallest_layout(nodes, partition.name, request.resources);
  const auto too_long = over_time(partition, request);
  if (layout && !too_long) {
    const Totals asked = totals_asked(request.resources, *layout);
    return Admitted{std::move(request), asked};
  }

  Refusal refusal{.nearest = given};
  if (!layout) {
    auto [rejections, fitting] = nearest_fit(nodes, partition.name, request.resources);
    refusal.rejections = std::move(rejections);
    if (fitting && !given.resources.memory && fitting->memory == request.resources.memory)
      fitting->memory.reset();
    if (fitting) {
      refusal.nearest->resources = std::move(*fitting);
    } else {
      refusal.nearest.reset();
    }
  }
  if (too_long) refusal.rejections.push_back(*too_long);
  if (too_long && refusal.nearest) {
    refusal.nearest->time_limit = partition.max_time;
    refusal.nearest->time_min.reset();
  }
  return tl::make_unexpected(std::move(refusal));
}

}  // namespace

Instant latest_start(const JobRequest& request) {
  return *request.deadline - request.time_min.value_or(request.time_limit.value_or(Minutes{0}));
}

bool misses_deadline(const JobRequest& request, Instant start) {
  return request.deadline && start > latest_start(request);
}

Result<Admitted, Refusal> admit(const Site& site, const NodePool& nodes, UserId owner, JobRequest request,
                                Instant now) {
  complete(request, site, owner);
  if (auto fault = fault_in(request)) return tl::make_unexpected(Refusal{{std::move(*fault)}});
  if (auto refusal = unknown_name(site, nodes, request)) return tl::make_unexpected(std::move(*refusal));
  if (misses_deadline(request, std::max(now, request.begin.value_or(now)))) {
    return tl::make_unexpected(Refusal{{{Cause::deadline}}});
  }
  // One partition that can run it is enough. If none can, the first speaks for all.
  std::optional<Refusal> first_refusal;
  for (const std::string& name : request.partitions) {
    auto admitted = admit_to(*find_partition(site, name), nodes, request);
    if (admitted) return admitted;
    if (!first_refusal) first_refusal = std::move(admitted.error());
  }
  return tl::make_unexpected(std::move(*first_refusal));
}

}  // namespace allot::core
