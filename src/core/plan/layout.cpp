#include "core/plan/layout.h"

#include "core/plan/spread.h"

namespace allot::core {
namespace {

struct Offer {
  Candidate candidate;
  Load most;
};

using Offers = std::vector<Offer>;

// Takes offers in order until the demand is met on at least `node_count` nodes.
std::optional<Offers> take_enough(const Demand& demand, const Offers& offers, std::size_t node_count,
                                  std::size_t node_limit) {
  std::uint64_t tasks = 0;
  std::uint64_t gpus = 0;
  Offers taken;
  for (const Offer& offer : offers) {
    if (taken.size() == node_limit) break;
    taken.push_back(offer);
    tasks += offer.most.tasks;
    gpus += offer.most.gpus;
    if (taken.size() >= node_count && tasks >= demand.total().tasks && gpus >= demand.total().gpus)
      return taken;
  }
  return std::nullopt;
}

std::optional<Offers> choose(const Demand& demand, Offers offers) {
  const auto optional_offers = std::stable_partition(
      offers.begin(), offers.end(), [](const Offer& each) { return each.candidate.required; });
  const auto required_count = static_cast<std::size_t>(optional_offers - offers.begin());
  if (required_count < demand.request().required_nodes.size()) return std::nullopt;

  const std::size_t available = std::min<std::size_t>(offers.size(), demand.max_nodes());
  if (available < demand.min_nodes()) return std::nullopt;
  const std::size_t node_count = demand.wants_most_nodes() ? available : demand.min_nodes();
  if (auto earliest = take_enough(demand, offers, node_count, node_count)) return earliest;

  std::stable_sort(optional_offers, offers.end(), [](const Offer& a, const Offer& b) {
    return std::pair{a.most.gpus, a.most.tasks} > std::pair{b.most.gpus, b.most.tasks};
  });
  return take_enough(demand, offers, node_count, available);
}

Layout fill(const Demand& demand, Offers chosen) {
  std::sort(chosen.begin(), chosen.end(),
            [](const Offer& a, const Offer& b) { return a.candidate.index < b.candidate.index; });
  std::vector<std::uint32_t> task_room;
  std::vector<std::uint32_t> gpu_room;
  for (const Offer& offer : chosen) {
    task_room.push_back(offer.most.tasks);
    gpu_room.push_back(offer.most.gpus);
  }
  // Packing leaves whole nodes for others, which is no gain when the tasks do not decide what the job holds.
  const bool even = demand.request().exclusive || demand.request().overcommit;
  const auto tasks =
      spread(demand.total().tasks, demand.least().tasks, task_room, even ? Spread::even : Spread::packed);
  const auto gpus = spread(demand.total().gpus, demand.least().gpus, gpu_room, Spread::even);

  Layout layout;
  layout.reserve(chosen.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const Candidate& candidate = chosen[i].candidate;
    layout.push_back({candidate.index, tasks[i], demand.need(*candidate.node, {tasks[i], gpus[i]})});
  }
  return layout;
}

}  // namespace

std::optional<Layout> lay_out(const Demand& demand, const std::vector<Candidate>& candidates,
                              const FreeOn& free_on) {
  const bool any_one_node_will_do = demand.min_nodes() == 1 && demand.request().required_nodes.empty() &&
                                    (!demand.wants_most_nodes() || demand.max_nodes() == 1);
  Offers offers;
  for (const Candidate& candidate : candidates) {
    const auto most = demand.most(*candidate.node, free_on(candidate));
    if (!most) continue;
    offers.push_back({candidate, *most});
    if (any_one_node_will_do && most->tasks >= demand.total().tasks && most->gpus >= demand.total().gpus) {
      return fill(demand, {offers.back()});
    }
  }
  auto chosen = choose(demand, std::move(offers));
  if (!chosen) return std::nullopt;
  return fill(demand, std::move(*chosen));
}

std::optional<Layout> lay_out_on_idle(const Demand& demand, const std::vector<Candidate>& candidates) {
  return lay_out(demand, candidates, [&](const Candidate& candidate) {
    Amounts free = capacity(*candidate.node);
    free.gpus = gpus_of_model(*candidate.node, demand.gpu_model());
    return free;
  });
}

}  // namespace allot::core
