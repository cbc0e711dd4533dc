#include "core/plan/options.h"

namespace allot::core {
namespace {

std::optional<Rejection> why_closed(const Terms& terms, const JobRequest& request) {
  const Partition& partition = *terms.partition;
  if (partition.state == PartitionState::up || partition.state == PartitionState::drain)
    return terms.over_time(request);
  return Rejection{
      .cause = partition.state == PartitionState::down ? Cause::partition_down : Cause::partition_closed,
      .outlook = Outlook::not_now,
      .subject = partition.name};
}

}  // namespace

Options::Options(const Ground& ground, const Submission& submission, Instant now,
                 std::optional<Instant> eligible, const Planning& planning)
    : now_(now) {
  const Person owner = ground.people[submission.owner.user];
  for (const std::string& name : submission.request.partitions) {
    auto terms = terms_of(*ground.rules, owner, submission, name, now);
    if (auto closed = terms ? why_closed(*terms, submission.request) : terms.error()) {
      note(std::move(*closed));
    } else {
      terms->switches_until = end_of_switch_wait(submission.request, eligible.value_or(now));
      terms->planning = planning;
      searches_.push_back(std::make_unique<Search>(ground, submission.request, std::move(*terms), now));
    }
  }
  if (searches_.size() < 2) return;
  std::stable_sort(searches_.begin(), searches_.end(), [](const auto& a, const auto& b) {
    return a->terms().partition->tier > b->terms().partition->tier;
  });
}

// What will pass says more than what never will, since one partition is enough.
void Options::note(Rejection obstacle) {
  if (!obstacle_ || obstacle.outlook > obstacle_->outlook) obstacle_ = std::move(obstacle);
}

std::optional<Rejection> Options::drop_hopeless(Turn waiting_since) {
  std::erase_if(searches_, [&](const auto& search) {
    const auto obstacle = search->obstacle();
    if (!obstacle) return false;
    note(*obstacle);
    if (!search->is_overtaken(*obstacle, waiting_since)) return true;
    limits_in_the_way_.emplace(search.get(), *obstacle);
    return false;
  });
  return searches_.empty() ? obstacle_ : std::nullopt;
}

std::optional<Rejection> Options::deferral() const {
  std::optional<Rejection> first;
  for (const auto& search : searches_) {
    const auto limit = limits_in_the_way_.find(search.get());
    auto deferral = limit == limits_in_the_way_.end() ? search->deferral(now_) : limit->second;
    if (!deferral) return std::nullopt;
    if (!first) first = std::move(deferral);
  }
  return first;
}

Result<Opening, Rejection> Options::later(Instant not_before) const {
  std::optional<Opening> best;
  for (const auto& search : searches_) {
    auto opening = search->later(not_before);
    if (opening && (!best || opening->window.start < best->window.start)) best = std::move(opening);
  }
  if (best) return std::move(*best);
  auto why = searches_.front()->lack_of_gap();
  if (!why) why = deferral();
  return tl::make_unexpected(why.value_or(Rejection{Cause::resources, Outlook::not_now}));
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
