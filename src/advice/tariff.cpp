#include "advice/tariff.h"

#include <fmt/core.h>

#include "advice/prose.h"
#include "core/plan/search.h"
#include "words/slurm_words.h"

namespace allot::advice {
namespace {

using Kind = Resource::Kind;

std::string part_text(const Resource& resource, std::uint64_t count, double each) {
  if (resource.kind == Kind::memory)
    return fmt::format("{} of memory at {} a GB", mib_text(count), figure(each * 1024));
  std::string noun = resource.name.empty() ? "" : resource.name + ' ';
  switch (resource.kind) {
    case Kind::cpu: noun += "CPU"; break;
    case Kind::gpu: noun += "GPU"; break;
    case Kind::licence: noun += "license"; break;
    default: noun += "node";
  }
  return fmt::format("{} at {}", counted(count, noun), figure(each));
}

Bill bill_of(const Partition* partition, const Quantities& held, std::optional<std::uint64_t> billing) {
  const std::uint64_t cpus = count_of(held, {Kind::cpu}).value_or(0);
  std::vector<std::string> parts;
  if (partition != nullptr) {
    for (const auto& [resource, each] : partition->billing) {
      const std::uint64_t count = count_of(held, resource).value_or(0);
      if (count > 0 && each != 0) parts.push_back(part_text(resource, count, each));
    }
  }
  return {billing.value_or(cpus), cpus, listed(parts)};
}

// The job has been admitted, so only those rules count that decide what it gets.
std::optional<Quantities> held_alone(const core::Ground& ground, const Partition& partition,
                                     const JobRequest& request) {
  const core::Search search{ground,
                            request,
                            {.partition = &partition,
                             .bounds = {.min_nodes = partition.min_nodes,
                                        .max_memory_per_cpu_mib = partition.max_memory_per_cpu_mib,
                                        .exclusive = partition.exclusive},
                             .licences = core::licences_of(request)}};
  const auto layout = search.alone();
  if (!layout) return std::nullopt;
  return ground.claim(search.terms(), *layout, search.demand().gpu_model()).quantities;
}

}  // namespace

Tariff::Tariff(const Site& site)
    : ground_(std::make_shared<core::Ground>(std::make_shared<const core::Rules>(site, Calendar::utc()))) {}

Bill Tariff::bill(const Job& job) const {
  if (!job.run) return bill(*job.submission, std::nullopt);
  return bill_of(ground_->rules->partition(job.run->partition),
                 ground_->quantities(job.run->placement, job.request()), job.run->billing);
}

Bill Tariff::bill(const Submission& submission, const std::optional<Forecast>& forecast) const {
  JobRequest request = submission.request;
  const bool is_placed = forecast && !forecast->nodes.empty();
  if (is_placed) request.resources.required_nodes = forecast->nodes;
  const Partition* partition =
      ground_->rules->partition(is_placed ? forecast->partition : request.partitions.front());
  if (const auto held = partition != nullptr ? held_alone(*ground_, *partition, request) : std::nullopt)
    return bill_of(partition, *held, count_of(*held, {Kind::billing}));
  const Totals& asked = submission.asked;
  return bill_of(partition, core::quantities_of(asked, named_resources(request, asked)), asked.billing);
}

}  // namespace allot::advice
