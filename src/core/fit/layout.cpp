#include "core/fit/layout.h"

#include <tuple>

#include "core/fit/spread.h"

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

// Makes as many offers required as each count of the constraint asks for. Each count takes first the nodes
// that the others have least use for.
bool require_counted(const Constraint& constraint, Offers& offers) {
  std::vector<bool> counted(offers.size());
  for (const FeatureTest& test : constraint.counted) {
    std::vector<std::tuple<bool, std::ptrdiff_t, std::size_t>> passing;
    for (std::size_t index = 0; index < offers.size(); ++index) {
      const Candidate& candidate = offers[index].candidate;
      const auto passes = [&](const FeatureTest& any) { return any.passes(candidate.node->features); };
      if (counted[index] || !passes(test)) continue;
      passing.emplace_back(!candidate.required,
                           std::count_if(constraint.counted.begin(), constraint.counted.end(), passes),
                           index);
    }
    if (passing.size() < test.count) return false;
    std::sort(passing.begin(), passing.end());
    passing.resize(test.count);
    for (const auto& [optional, uses, index] : passing)
      counted[index] = offers[index].candidate.required = true;
  }
  return true;
}

std::optional<Offers> choose(const Demand& demand, Offers offers) {
  const auto is_required = [](const Offer& each) { return each.candidate.required; };
  const auto named = static_cast<std::size_t>(std::count_if(offers.begin(), offers.end(), is_required));
  if (named < demand.request().required_nodes.size()) return std::nullopt;
  if (!require_counted(demand.constraint(), offers)) return std::nullopt;
  const auto optional_offers = std::stable_partition(offers.begin(), offers.end(), is_required);

  const auto least = std::max<std::size_t>(demand.min_nodes(), optional_offers - offers.begin());
  const std::size_t available = std::min<std::size_t>(offers.size(), demand.max_nodes());
  if (available < least) return std::nullopt;
  const std::size_t node_count = demand.wants_most_nodes() ? available : least;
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
  const bool even = demand.exclusive() || demand.request().overcommit;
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

std::optional<Layout> lay_out_where(const FeatureTest& alternative, const Demand& demand,
                                    const std::vector<Candidate>& candidates, const FreeOn& free_on) {
  const bool any_one_node_will_do = demand.min_nodes() == 1 && demand.request().required_nodes.empty() &&
                                    demand.constraint().counted.empty() && demand.max_nodes() > 0 &&
                                    (!demand.wants_most_nodes() || demand.max_nodes() == 1);
  Offers offers;
  for (const Candidate& candidate : candidates) {
    if (!alternative.passes(candidate.node->features)) continue;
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

}  // namespace

std::optional<Layout> lay_out(const Demand& demand, const std::vector<Candidate>& candidates,
                              const FreeOn& free_on) {
  const auto& alternatives = demand.constraint().alternatives;
  if (alternatives.empty()) return lay_out_where({}, demand, candidates, free_on);
  for (const FeatureTest& alternative : alternatives) {
    if (auto layout = lay_out_where(alternative, demand, candidates, free_on)) return layout;
  }
  return std::nullopt;
}

Amounts free_when_idle(const Candidate& candidate, const Demand& demand) {
  Amounts free = capacity(*candidate.node);
  free.gpus = gpus_of_model(*candidate.node, demand.gpu_model());
  return free;
}

std::optional<Layout> lay_out_on_idle(const Demand& demand, const std::vector<Candidate>& candidates) {
  return lay_out(demand, candidates, [&](const Candidate& each) { return free_when_idle(each, demand); });
}

}  // namespace allot::core
