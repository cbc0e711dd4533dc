// The other jobs that one job waits for: those ahead of it, and those that use up its limits.
#include "core/inquiry/parts.h"
#include "core/plan/options.h"

namespace allot::core {
namespace {

// Those that have a node which would suit the job.
std::vector<std::string> contested_partitions(const State& state, const Job& job) {
  const Options options{state, *job.submission, state.now, job.eligible};
  const auto suits = [&](NodeIndex node) {
    return std::ranges::any_of(
        options.searches(), [&](const auto& search) { return has(search->suitable()->all.members, node); });
  };
  std::vector<std::string> names;
  for (const Partition& partition : state.site().partitions) {
    if (std::ranges::any_of(state.nodes.nodes_of(partition), suits)) names.push_back(partition.name);
  }
  return names;
}

using Margin = std::pair<Lead, double>;

Margin widest_margin(Margin best, const PriorityFactors& a, const PriorityFactors& b,
                     const PriorityWeights& weights, Lead by_age) {
  for (const Margin& each : {Margin{by_age, (a.age - b.age) * weights.age},
                             {Lead::fair_share, (a.fair_share - b.fair_share) * weights.fair_share},
                             {Lead::qos, (a.qos - b.qos) * weights.qos},
                             {Lead::partition, (a.partition - b.partition) * weights.partition},
                             {Lead::size, (a.size - b.size) * weights.size}}) {
    if (each.second > best.second) best = each;
  }
  return best;
}

// Another scheduler has given every job its priority, and may have told some of the factors.
Margin lead_as_told(const Snapshot& snapshot, JobId ahead, JobId own, double points) {
  const auto factors_of = [&](JobId id) {
    const auto row =
        std::ranges::lower_bound(snapshot.jobs, id, {}, [](const QueueRow& each) { return each.job.id; });
    return row != snapshot.jobs.end() && row->job.id == id ? row->factors : std::nullopt;
  };
  if (!snapshot.site.priority) return {ahead < own ? Lead::order : Lead::other_priority, 0};
  const auto a = factors_of(ahead);
  const auto b = factors_of(own);
  // Slurm rounds each factor's points down.
  const Margin unexplained{Lead::other_priority, (points / 2) - 1};
  const Margin best =
      a && b ? widest_margin(unexplained, *a, *b, *snapshot.site.priority, Lead::age) : unexplained;
  return best.first == Lead::other_priority || best.second <= 0 ? Margin{Lead::other_priority, points} : best;
}

Margin lead_of(const State& state, const Snapshot* foreign, const Entrant& ahead, const Entrant& own) {
  if (ahead.rank.negated_tier != own.rank.negated_tier) return {Lead::tier, 0};
  if (ahead.rank.negated_standing != own.rank.negated_standing) return {Lead::preempts, 0};
  const JobRequest& theirs = ahead.job->request();
  const JobRequest& ours = own.job->request();
  const double points = own.rank.negated_priority - ahead.rank.negated_priority;
  if (points == 0) return {Lead::order, 0};
  if (foreign != nullptr) return lead_as_told(*foreign, ahead.job->id, own.job->id, points);
  if (theirs.priority || ours.priority) return {Lead::set_priority, points};

  const Ranking& ranking = *state.planner.queue().ranking();
  const Instant time = state.planner.queue().ranked_at();
  const auto a = ranking.factors(*ahead.job, time, ahead.group->promise());
  const auto b = ranking.factors(*own.job, time, own.group->promise());
  Margin best{Lead::nice, static_cast<double>(ours.nice) - theirs.nice};
  if (!a || !b)
    return best.second > 0 ? best : Margin{ranking.predicts() ? Lead::prediction : Lead::order, 0};
  best =
      widest_margin(best, *a, *b, *state.site().priority, ranking.predicts() ? Lead::prediction : Lead::age);
  return best.second > 0 ? best : Margin{Lead::order, 0};
}

std::optional<TallyKey> tally_behind(const State& state, const Job& job, const Rejection& limit) {
  for (const std::string& name : job.request().partitions) {
    const Partition* partition = state.rules->partition(name);
    if (partition == nullptr) continue;
    for (const Cap& cap : caps_of(*state.rules, state.people[job.user()], *job.submission, *partition)) {
      if (cap.limit == limit.limit && cap.holder == limit.subject) return cap.tally;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Rival> rivals_of(const State& state, const JobPtr& job, const Snapshot* foreign) {
  const Queue& queue = state.planner.queue();
  const auto& entries = state.planner.bookings().entries();
  const Entrant own = queue.entrant_of(job);
  const auto contested = contested_partitions(state, *job);
  const auto is_contested = [&](const std::string& name) { return lists(contested, name); };
  std::vector<std::pair<Rank, Rival>> found;
  for (auto leader = queue.leaders().begin(); leader != queue.leaders().lower_bound(own.rank); ++leader) {
    const Group& group = *leader->second;
    if (std::ranges::none_of(group.leader()->request().partitions, is_contested)) continue;
    for (const auto& [place, other] : group.jobs()) {
      const Entrant ahead{other == group.leader() ? leader->first : queue.rank(*other, group), other, &group};
      if (other == job || !(ahead.rank < own.rank)) break;
      const auto [lead, margin] = lead_of(state, foreign, ahead, own);
      Rival& rival = found.emplace_back(ahead.rank, Rival{other, lead, margin}).second;
      if (const auto entry = entries.find(ahead.rank);
          entry != entries.end() && !entry->second.bookings.empty())
        rival.booked = entry->second.bookings.front().opening.window.start;
    }
  }
  std::ranges::sort(found, {}, &std::pair<Rank, Rival>::first);
  std::vector<Rival> rivals;
  rivals.reserve(found.size());
  for (auto& [rank, rival] : found) rivals.push_back(std::move(rival));
  return rivals;
}

std::vector<JobPtr> users_of(const State& state, const Job& job, const Rejection& limit) {
  const auto tally = limit.cause == Cause::policy_limit ? tally_behind(state, job, limit) : std::nullopt;
  const auto counts = [&](const Job& other) {
    if (limit.cause == Cause::licences_busy)
      return count_of(licences_of(other.request()), {Resource::Kind::licence, limit.subject}).has_value();
    const auto keys = tallies_of(*state.rules, *other.submission, {other.run->partition});
    return tally && std::ranges::find(keys, *tally) != keys.end();
  };
  std::vector<JobPtr> users;
  for (const JobPtr& other : state.jobs.all()) {
    if (other->run && !other->settled() && counts(*other)) users.push_back(other);
  }
  return users;
}

}  // namespace allot::core
