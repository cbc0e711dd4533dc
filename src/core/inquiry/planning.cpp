#include "core/inquiry/planning.h"

#include <span>

#include "core/admit/admission.h"
#include "core/inquiry/parts.h"
#include "core/life/records.h"
#include "core/life/running/runs.h"

namespace allot::core {
namespace {

bool contends(const Job& job) {
  return job.wait && (job.wait->cause == Cause::resources || job.wait->cause == Cause::priority);
}

Ranking ranking_of(const Snapshot& snapshot) {
  return {std::make_shared<const Rules>(snapshot.site, Calendar::utc()), {}, {}, snapshot.time};
}

}  // namespace

std::size_t drop_jobs_behind(Snapshot& snapshot, JobId id) {
  const Job& own = std::ranges::find(snapshot.jobs, id, [](const QueueRow& row) { return row.job.id; })->job;
  if (!contends(own)) return 0;
  const Ranking ranking = ranking_of(snapshot);
  const Rules& rules = *ranking.rules();
  // In the lowest tier, and under the QOS that all others preempt.
  Rank worst = ranking.rank(own, snapshot.time, nullptr);
  for (const Partition& each : rules.site().partitions)
    worst.negated_tier = std::max(worst.negated_tier, ~each.tier);
  for (const Qos& each : rules.site().qos)
    worst.negated_standing = std::max(worst.negated_standing, ~rules.standing(each.name));
  return std::erase_if(snapshot.jobs, [&](const QueueRow& row) {
    return contends(row.job) && ranking.rank(row.job, snapshot.time, nullptr) > worst;
  });
}

std::vector<BookedRoom> rooms_ahead_of(const Snapshot& snapshot, JobId id, std::size_t depth) {
  const auto state = state_without_jobs(snapshot);
  const auto enter = [&](const Job& job) {
    restore(*state, set_free(job, job.eligible.value_or(snapshot.time)));
  };
  std::vector<std::pair<Rank, const Job*>> contenders;
  for (const QueueRow& row : snapshot.jobs) {
    if (!row.job.wait || row.job.id == id) {
      enter(row.job);
    } else if (contends(row.job)) {
      contenders.emplace_back(state->planner.ranking()->rank(row.job, snapshot.time, nullptr), &row.job);
    }
  }
  std::ranges::sort(contenders, {}, &std::pair<Rank, const Job*>::first);
  for (const auto& [rank, job] : std::span{contenders}.first(std::min(depth, contenders.size()))) enter(*job);
  std::vector<BookedRoom> rooms;
  Hooks hooks = hooks_of(*state);
  hooks.start = [&](const JobPtr& job, const Opening& opening) {
    rooms.push_back({job->id, Line::ordinary, room_of(opening)});
    start_run(*state, job, opening);
  };
  state->planner.reconsider_all();
  std::ignore = state->planner.sweep_to(state->now, hooks, state->job(id));
  for (BookedRoom& room : state->planner.plan().rooms) {
    if (room.job != id) rooms.push_back(std::move(room));
  }
  return rooms;
}

Result<Admitted, Refusal> admit_alone(const Site& site, const Person& owner, JobRequest request,
                                      Instant now) {
  const Snapshot snapshot{.time = now, .site = site, .people = {owner}, .ranked_at = now};
  return admit(*state_without_jobs(snapshot),
               {.owner = {owner.user}, .time = now, .request = std::move(request)}, now);
}

}  // namespace allot::core
