#include "core/fit/gathering.h"

#include <map>
#include <numeric>
#include <set>

#include "core/fit/bisect.h"

namespace allot::core {
namespace {

using Vertex = Topology::Vertex;

constexpr std::size_t kMostPlacesTried = 16;

struct Room {
  std::uint64_t nodes = 0;
  std::uint64_t tasks = 0;
  std::uint64_t gpus = 0;

  void add(const Room& more) { *this = {nodes + more.nodes, tasks + more.tasks, gpus + more.gpus}; }
  [[nodiscard]] bool covers(const Room& need) const {
    return nodes >= need.nodes && tasks >= need.tasks && gpus >= need.gpus;
  }
};

struct Leaf {
  Vertex vertex{};
  bool required = false;  // by --nodelist
  Room room;
};

// Some leaves beneath one switch, the most useful first.
struct Place {
  std::vector<const Leaf*> leaves;
  Reach least;  // that a layout here can have, by the sums
  std::uint64_t free_nodes = 0;
};

std::uint64_t sum_of_largest(std::vector<std::uint64_t> values, std::size_t count) {
  std::sort(values.begin(), values.end(), std::greater{});
  values.resize(std::min(values.size(), count));
  return std::accumulate(values.begin(), values.end(), std::uint64_t{0});
}

std::vector<Leaf> leaves_with_room(const Gathering& gathering) {
  struct Offers {
    std::vector<std::uint64_t> tasks;
    std::vector<std::uint64_t> gpus;
    bool required = false;
  };
  const Demand& demand = gathering.demand;
  const auto& alternatives = demand.constraint().alternatives;
  std::map<Vertex, Offers> offers;
  for (const Candidate& each : gathering.candidates) {
    const auto passes = [&](const FeatureTest& test) { return test.passes(each.node->features); };
    if (!alternatives.empty() && std::none_of(alternatives.begin(), alternatives.end(), passes)) continue;
    const auto most = demand.most(*each.node, gathering.free_on(each));
    if (!most) continue;
    Offers& here = offers[gathering.topology.leaf_of(each.index)];
    here.tasks.push_back(most->tasks);
    here.gpus.push_back(most->gpus);
    here.required = here.required || each.required;
  }
  std::vector<Leaf> leaves;
  leaves.reserve(offers.size());
  for (const auto& [vertex, here] : offers) {
    leaves.push_back({vertex,
                      here.required,
                      {here.tasks.size(), sum_of_largest(here.tasks, demand.max_nodes()),
                       sum_of_largest(here.gpus, demand.max_nodes())}});
  }
  return leaves;
}

// The search for a layout on at least a given number of nodes.
class Attempt {
 public:
  Attempt(const Gathering& gathering, std::vector<Leaf> leaves, std::uint64_t nodes)
      : gathering_(gathering),
        topology_(gathering.topology),
        need_{nodes, gathering.demand.total().tasks, gathering.demand.total().gpus},
        leaves_(std::move(leaves)),
        required_leaves_(static_cast<std::size_t>(
            std::count_if(leaves_.begin(), leaves_.end(), [](const Leaf& each) { return each.required; }))) {
    std::stable_sort(leaves_.begin(), leaves_.end(), [&](const Leaf& a, const Leaf& b) {
      return std::pair{a.required, usefulness(a.room)} > std::pair{b.required, usefulness(b.room)};
    });
  }

  [[nodiscard]] std::optional<Layout> best() const {
    std::optional<std::pair<Reach, Layout>> best;
    for (const Place& place : promising_places()) {
      if (best && best->first <= place.least) break;
      auto layout = lay_out_in(place);
      if (!layout) continue;
      const Reach reach = topology_.reach_of(*layout);
      if (!best || reach < best->first) best.emplace(reach, std::move(*layout));
    }
    return best ? std::optional{std::move(best->second)} : std::nullopt;
  }

 private:
  // The part that it has of what it is shortest of. Any leaf has the one node that a count of tasks asks for.
  [[nodiscard]] std::uint64_t usefulness(const Room& room) const {
    constexpr std::uint64_t kWhole = std::uint64_t{1} << 32;
    const auto part = [](std::uint64_t has, std::uint64_t needs) {
      return has >= needs ? kWhole : has * kWhole / needs;
    };
    return std::min(
        {part(room.nodes, need_.nodes), part(room.tasks, need_.tasks), part(room.gpus, need_.gpus)});
  }

  [[nodiscard]] std::optional<Place> place_of(std::vector<const Leaf*> leaves, std::uint32_t level) const {
    if (required_leaves_ > 0 && (leaves.size() < required_leaves_ || !leaves[required_leaves_ - 1]->required))
      return std::nullopt;
    Place place{std::move(leaves), {.level = level}};
    Room room;
    for (const Leaf* leaf : place.leaves) {
      if (leaf->required || !room.covers(need_)) ++place.least.leaves;
      room.add(leaf->room);
    }
    place.free_nodes = room.nodes;
    return room.covers(need_) ? std::optional{std::move(place)} : std::nullopt;
  }

  // Among equals the fullest comes first, which leaves the emptier ones to larger jobs.
  [[nodiscard]] std::vector<Place> promising_places() const {
    std::vector<Place> places;
    std::map<Vertex, std::vector<const Leaf*>> beneath;
    for (const Leaf& leaf : leaves_) {
      if (auto alone = place_of({&leaf}, 0)) places.push_back(std::move(*alone));
      for (std::optional above = leaf.vertex; above; above = topology_.parent_of(*above))
        beneath[*above].push_back(&leaf);
    }
    for (auto& [vertex, leaves] : beneath) {
      auto place = leaves.size() > 1 ? place_of(std::move(leaves), topology_.level_of(vertex)) : std::nullopt;
      if (place) places.push_back(std::move(*place));
    }
    std::stable_sort(places.begin(), places.end(), [](const Place& a, const Place& b) {
      return std::pair{a.least, a.free_nodes} < std::pair{b.least, b.free_nodes};
    });
    places.resize(std::min(places.size(), kMostPlacesTried));
    return places;
  }

  [[nodiscard]] std::optional<Layout> lay_out_on_first(std::size_t count, const Place& place) const {
    std::set<Vertex> chosen;
    for (std::size_t index = 0; index < count; ++index) chosen.insert(place.leaves[index]->vertex);
    std::vector<Candidate> among;
    std::copy_if(gathering_.candidates.begin(), gathering_.candidates.end(), std::back_inserter(among),
                 [&](const Candidate& each) { return chosen.contains(topology_.leaf_of(each.index)); });
    auto layout = gathering_.fit(among);
    return layout && layout->size() >= need_.nodes ? layout : std::nullopt;
  }

  [[nodiscard]] std::optional<Layout> lay_out_in(const Place& place) const {
    if (auto layout = lay_out_on_first(place.least.leaves, place)) return layout;
    const std::size_t too_few =
        largest_fitting(place.least.leaves + 1, place.leaves.size(),
                        [&](std::size_t count) { return !lay_out_on_first(count, place); });
    return too_few < place.leaves.size() ? lay_out_on_first(too_few + 1, place) : std::nullopt;
  }

  const Gathering& gathering_;
  const Topology& topology_;
  Room need_;
  std::vector<Leaf> leaves_;  // the required first, and then by usefulness
  std::size_t required_leaves_;
};

}  // namespace

std::optional<Layout> gather(const Gathering& gathering, Layout scattered,
                             std::optional<std::uint32_t> most_leaves) {
  if (scattered.size() == 1) return scattered;
  const Topology& topology = gathering.topology;
  const Demand& demand = gathering.demand;
  const std::vector<Leaf> leaves = leaves_with_room(gathering);
  const auto on = [&](std::uint64_t nodes) { return Attempt{gathering, leaves, nodes}.best(); };
  const auto is_allowed = [&](const std::optional<Layout>& layout) {
    return layout && (!most_leaves || topology.reach_of(*layout).leaves <= *most_leaves);
  };

  const std::uint64_t nodes = demand.wants_most_nodes() ? scattered.size() : demand.min_nodes();
  auto best = on(nodes);
  if (!best || topology.reach_of(scattered) < topology.reach_of(*best)) best = std::move(scattered);
  if (is_allowed(best)) return best;
  const auto fewer = largest_fitting(demand.min_nodes(), nodes - 1,
                                     [&](std::uint64_t count) { return is_allowed(on(count)); });
  return fewer >= demand.min_nodes() ? on(fewer) : std::nullopt;
}

}  // namespace allot::core
