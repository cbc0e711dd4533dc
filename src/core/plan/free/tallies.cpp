#include "core/plan/free/tallies.h"

namespace allot::core {
namespace {

using Measure = LimitName::Measure;

}  // namespace

std::optional<Rejection> Headroom::passed_by(const Claim& claim) const {
  for (const Ceiling& ceiling : ceilings_) {
    const Cap& cap = *ceiling.cap;
    const std::uint64_t asked = cap.limit.measure == Measure::running_jobs
                                    ? 1
                                    : count_of(claim.quantities, cap.limit.resource).value_or(0);
    const auto is_counted = [&](NodeIndex node) { return ceiling.nodes.contains(node); };
    const auto shared =
        static_cast<std::uint64_t>(std::count_if(claim.nodes.begin(), claim.nodes.end(), is_counted));
    // A limit that has been lowered below what runs does not stop the jobs that ask for none of it.
    if (asked > 0 && ceiling.used + asked - shared > cap.allowed) return cap.rejection(asked, ceiling.used);
  }
  return std::nullopt;
}

void Tallies::Meter::add(std::int64_t now, Window window, std::int64_t planned) {
  held += now;
  timeline.add(window, {.cpus = planned});
}

std::uint64_t Tallies::Meter::reading(Counting counting, Window window) const {
  const std::int64_t now = counting == Counting::by_plan ? 0 : held;
  return static_cast<std::uint64_t>(
      counting == Counting::running ? now : std::max(now, timeline.peak(window).cpus));
}

void Tallies::add_submitted(const Keys& keys, std::int64_t jobs) {
  for (const TallyKey& key : keys) tallies_[key].submitted += jobs;
}

void Tallies::hold(const Keys& keys, const Claim& claim, Window stay, bool holding) {
  add(keys, claim, holding ? 1 : -1, stay, holding ? 1 : -1);
}

void Tallies::plan(const Keys& keys, const Claim& claim, Window window, bool holding) {
  add(keys, claim, 0, window, holding ? 1 : -1);
}

void Tallies::note_start(const Keys& keys, Turn start) {
  for (const TallyKey& key : keys) {
    Turn& latest = tallies_[key].latest_start;
    latest = std::max(latest, start);
  }
}

bool Tallies::any_started_since(const std::vector<Cap>& caps, Turn turn) const {
  return std::any_of(caps.begin(), caps.end(), [&](const Cap& cap) {
    const auto found = cap.tally ? tallies_.find(*cap.tally) : tallies_.end();
    return found != tallies_.end() && found->second.latest_start > turn;
  });
}

void Tallies::add(const Keys& keys, const Claim& claim, std::int64_t held, Window window,
                  std::int64_t planned) {
  for (const TallyKey& key : keys) {
    Tally& tally = tallies_[key];
    tally.jobs.add(held, window, planned);
    for (const auto& [resource, count] : claim.quantities) {
      const auto amount = static_cast<std::int64_t>(count);
      tally.resources[resource].add(held * amount, window, planned * amount);
    }
    for (const NodeIndex node : claim.nodes) {
      Meter& meter = tally.nodes[node];
      meter.add(held, window, planned);
      if (meter.held == 0 && meter.timeline.empty()) tally.nodes.erase(node);
    }
  }
}

std::uint64_t Tallies::submitted(const TallyKey& key) const {
  const auto tally = tallies_.find(key);
  return tally == tallies_.end() ? 0 : static_cast<std::uint64_t>(tally->second.submitted);
}

std::uint64_t Tallies::held(const TallyKey& key, const Resource& resource) const {
  const auto tally = tallies_.find(key);
  if (tally == tallies_.end()) return 0;
  const auto meter = tally->second.resources.find(resource);
  return meter == tally->second.resources.end() ? 0 : static_cast<std::uint64_t>(meter->second.held);
}

Headroom::Ceiling Tallies::ceiling(const Cap& cap, Counting counting, Window window) const {
  Headroom::Ceiling ceiling{&cap};
  const auto found = cap.tally ? tallies_.find(*cap.tally) : tallies_.end();
  if (found == tallies_.end() || counting == Counting::nobody) return ceiling;
  if (counting == Counting::running && cap.is_licence_count()) return ceiling;
  const Tally& tally = found->second;
  if (cap.limit.measure == Measure::running_jobs) {
    ceiling.used = tally.jobs.reading(counting, window);
  } else if (cap.is_of_nodes()) {
    for (const auto& [node, meter] : tally.nodes) {
      if (meter.reading(counting, window) > 0) ceiling.nodes.insert(node);
    }
    ceiling.used = ceiling.nodes.size();
  } else if (const auto meter = tally.resources.find(cap.limit.resource); meter != tally.resources.end()) {
    ceiling.used = meter->second.reading(counting, window);
  }
  return ceiling;
}

Headroom Tallies::headroom(const std::vector<Cap>& caps, Counting counting, Window window) const {
  std::vector<Headroom::Ceiling> ceilings;
  for (const Cap& cap : caps) {
    if (cap.limit.measure == Measure::running_jobs || cap.limit.measure == Measure::resource) {
      ceilings.push_back(ceiling(cap, counting, window));
    }
  }
  return Headroom{std::move(ceilings)};
}

void Tallies::append_releases(const std::vector<Cap>& caps, Instant after,
                              std::vector<Instant>& moments) const {
  for (const Cap& cap : caps) {
    const auto found = cap.tally ? tallies_.find(*cap.tally) : tallies_.end();
    if (found == tallies_.end()) continue;
    // One job may end just as another begins, so the count of jobs alone does not show every release.
    found->second.jobs.timeline.append_releases(after, moments);
    const auto meter = found->second.resources.find(cap.limit.resource);
    if (meter != found->second.resources.end()) meter->second.timeline.append_releases(after, moments);
  }
}

}  // namespace allot::core
