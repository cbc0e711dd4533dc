#include "core/plan/openings.h"

#include "base/text/hostlist.h"
#include "core/plan/search.h"

namespace allot::core {
namespace {

// After this many release times, the search strides over ever more of them. It may then plan a job later
// than it need be, and its cost stays bounded.
constexpr std::size_t kExactSearchSteps = 64;

bool admits_time(const Partition* partition, const JobRequest& request) {
  if (partition == nullptr) return false;
  const auto least = request.time_min ? request.time_min : request.time_limit;
  return !partition->max_time || !least || *least <= *partition->max_time;
}

std::optional<Minutes> longest_stay(const Partition& partition, const JobRequest& request, Instant start) {
  std::optional<Minutes> limit = request.time_limit;
  const auto cap = [&](Minutes most) { limit = std::min(limit.value_or(most), most); };
  if (partition.max_time) cap(*partition.max_time);
  if (request.deadline) cap(std::max(Minutes{1}, std::chrono::floor<Minutes>(*request.deadline - start)));
  return limit;
}

Window window_of(Instant start, std::optional<Minutes> limit) {
  return {start, start + limit.value_or(kPlanningHorizon)};
}

// One job against the nodes of one partition that are up.
class Search {
 public:
  Search(const NodePool& nodes, const Partition& partition, const JobRequest& request)
      : nodes_(nodes),
        partition_(partition),
        request_(request),
        demand_(request.resources),
        candidates_(nodes.candidates(partition.name, demand_)) {
    std::erase_if(candidates_, [&](const Candidate& each) { return !nodes[each.index].takes_work(); });
  }

  [[nodiscard]] std::optional<Opening> now(Instant start) const {
    const auto limit = longest_stay(partition_, request_, start);
    if (auto whole = in_fact(start, limit); whole || !request_.time_min) return whole;
    const auto shortest = static_cast<std::uint64_t>(request_.time_min->count());
    const auto longest = static_cast<std::uint64_t>(limit.value_or(kPlanningHorizon).count());
    if (shortest > longest || !in_fact(start, request_.time_min)) return std::nullopt;
    const auto fits = [&](std::uint64_t minutes) { return in_fact(start, Minutes(minutes)).has_value(); };
    return in_fact(start, Minutes(largest_fitting(shortest, longest, fits)));
  }

  [[nodiscard]] std::optional<Opening> later(Instant not_before) const {
    if (!lay_out_on_idle(demand_, candidates_)) return std::nullopt;
    const auto moments = release_times(not_before);
    std::size_t stride = 1;
    for (std::size_t index = 0; index + 1 < moments.size(); index += stride) {
      if (auto opening = by_plan(moments[index])) return opening;
      if (index >= kExactSearchSteps) stride += stride / 8 + 1;
    }
    return by_plan(moments.back());  // from then on every node is idle
  }

 private:
  [[nodiscard]] std::vector<Instant> release_times(Instant not_before) const {
    std::vector<Instant> moments{not_before};
    for (const Candidate& each : candidates_)
      nodes_[each.index].timeline.append_releases(not_before, moments);
    std::sort(moments.begin(), moments.end());
    moments.erase(std::unique(moments.begin(), moments.end()), moments.end());
    return moments;
  }

  [[nodiscard]] std::optional<Opening> in_fact(Instant start, std::optional<Minutes> limit) const {
    return opening(start, limit, &NodePool::free_in_fact);
  }

  [[nodiscard]] std::optional<Opening> by_plan(Instant start) const {
    return opening(start, longest_stay(partition_, request_, start), &NodePool::free_by_plan);
  }

  [[nodiscard]] std::optional<Opening> opening(Instant start, std::optional<Minutes> limit,
                                               decltype(&NodePool::free_by_plan) free) const {
    const Window window = window_of(start, limit);
    auto layout = lay_out(demand_, candidates_,
                          [&](const Candidate& each) { return (nodes_.*free)(each, window, demand_); });
    if (!layout) return std::nullopt;
    return Opening{partition_.name, std::move(*layout), window, limit};
  }

  const NodePool& nodes_;
  const Partition& partition_;
  const JobRequest& request_;
  Demand demand_;
  std::vector<Candidate> candidates_;
};

Rejection why_no_opening(const NodePool& nodes, const JobRequest& request) {
  const Demand demand{request.resources};
  for (const std::string& partition : request.partitions) {
    const auto candidates = nodes.candidates(partition, demand);
    if (!lay_out_on_idle(demand, candidates)) continue;
    std::vector<std::string> away;
    for (const Candidate& each : candidates) {
      const bool matters = each.required || request.resources.required_nodes.size() < demand.min_nodes();
      if (matters && !nodes[each.index].takes_work()) away.push_back(each.node->name);
    }
    return {
        .cause = Cause::nodes_unavailable, .outlook = Outlook::not_now, .subject = compress_hostlist(away)};
  }
  // It was admitted when the cluster had other nodes.
  return {.cause = Cause::node_layout, .outlook = Outlook::never, .subject = request.partitions.front()};
}

}  // namespace

const Partition* find_partition(const Site& site, std::string_view name) {
  for (const Partition& partition : site.partitions) {
    if (partition.name == name) return &partition;
  }
  return nullptr;
}

std::optional<Opening> opening_now(const Site& site, const NodePool& nodes, const JobRequest& request,
                                   Instant now) {
  for (const std::string& name : request.partitions) {
    const Partition* partition = find_partition(site, name);
    if (!admits_time(partition, request)) continue;
    if (auto opening = Search{nodes, *partition, request}.now(now)) return opening;
  }
  return std::nullopt;
}

Result<Opening, Rejection> opening_later(const Site& site, const NodePool& nodes, const JobRequest& request,
                                         Instant not_before) {
  std::optional<Opening> best;
  for (const std::string& name : request.partitions) {
    const Partition* partition = find_partition(site, name);
    if (!admits_time(partition, request)) continue;
    auto opening = Search{nodes, *partition, request}.later(not_before);
    if (opening && (!best || opening->window.start < best->window.start)) best = std::move(opening);
  }
  if (!best) return tl::make_unexpected(why_no_opening(nodes, request));
  return std::move(*best);
}

Forecast forecast_of(const Opening& opening, const NodePool& nodes) {
  Forecast forecast{.start = opening.window.start, .partition = opening.partition};
  for (const Slot& slot : opening.layout) {
    forecast.nodes.push_back(nodes.node(slot.node).name);
    forecast.cpus += static_cast<std::uint32_t>(slot.amounts.cpus);
  }
  return forecast;
}

}  // namespace allot::core
