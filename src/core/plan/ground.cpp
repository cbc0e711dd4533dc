#include "core/plan/ground.h"

namespace allot::core {
namespace {

using Kind = Resource::Kind;

Claim claim_of_run(const Ground& ground, const Job& job) {
  const Run& run = *job.run;
  Claim claim{ground.quantities(run.placement, job.request())};
  set_count(claim.quantities, {Kind::billing}, run.billing.value_or(totals(run.placement).cpus));
  for (const Share& share : run.placement) {
    if (const auto node = ground.nodes.find(share.node)) claim.nodes.push_back(*node);
  }
  return claim;
}

}  // namespace

Claim Ground::claim(const Terms& terms, const Layout& layout, std::string_view gpu_model) const {
  Claim claim;
  Totals sum{.nodes = static_cast<std::uint32_t>(layout.size())};
  Quantities further = terms.licences;
  for (const Slot& slot : layout) {
    claim.nodes.push_back(slot.node);
    sum.cpus += static_cast<std::uint32_t>(slot.amounts.cpus);
    sum.memory_mib += static_cast<std::uint64_t>(slot.amounts.memory_mib);
    sum.gpus += static_cast<std::uint32_t>(slot.amounts.gpus);
    if (slot.amounts.gpus == 0) continue;
    const Node& node = nodes.node(slot.node);
    for (const std::string& model : std::set(node.gpus.begin(), node.gpus.end())) {
      if (model.empty() || (!gpu_model.empty() && model != gpu_model)) continue;
      add_count(further, {Kind::gpu, model},
                static_cast<std::uint64_t>(std::min(slot.amounts.gpus, gpus_of_model(node, model))));
    }
  }
  claim.quantities = quantities_of(sum, further);
  set_count(claim.quantities, {Kind::billing},
            billing_of(*terms.partition, claim.quantities).value_or(sum.cpus));
  return claim;
}

Quantities Ground::quantities(const Placement& placement, const JobRequest& request) const {
  Quantities further = licences_of(request);
  for (const Share& share : placement) {
    const auto index = share.gpus.empty() ? std::nullopt : nodes.find(share.node);
    if (!index) continue;
    const auto& models = nodes.node(*index).gpus;
    for (const std::uint32_t gpu : share.gpus.values()) {
      if (gpu < models.size() && !models[gpu].empty()) add_count(further, {Kind::gpu, models[gpu]}, 1);
    }
  }
  return quantities_of(totals(placement), further);
}

void Ground::tally(const Job& job, bool counted) {
  if (counts_as_submitted(job)) {
    const auto tasks = static_cast<std::int64_t>(task_count(job));
    tallies.add_submitted(tallies_of(*rules, *job.submission, job.request().partitions),
                          counted ? tasks : -tasks);
  }
  if (!job.run || job.settled()) return;
  const auto keys = tallies_of(*rules, *job.submission, {job.run->partition});
  if (keys.empty()) return;
  tallies.hold(keys, claim_of_run(*this, job), stay_of(job), counted);
  tallies.note_start(keys, {job.run->start, job.submission->id});
}

void Ground::plan_end(const Job& job, Instant time, bool ended) {
  const Window rest{time, stay_of(job).end};
  nodes.plan(job, rest, !ended);
  const auto keys = tallies_of(*rules, *job.submission, {job.run->partition});
  if (!keys.empty()) tallies.plan(keys, claim_of_run(*this, job), rest, !ended);
}

}  // namespace allot::core
