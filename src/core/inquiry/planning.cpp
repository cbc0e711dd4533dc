#include "core/inquiry/planning.h"

#include "core/admit/admission.h"
#include "core/inquiry/parts.h"
#include "core/life/records.h"
#include "core/life/runs.h"

namespace allot::core {

std::vector<BookedRoom> rooms_ahead_of(const Snapshot& snapshot, JobId id) {
  const auto state = state_without_jobs(snapshot);
  for (const QueueRow& row : snapshot.jobs) {
    const auto& wait = row.job.wait;
    if (!wait || row.job.id == id || wait->cause == Cause::resources || wait->cause == Cause::priority)
      restore(*state, set_free(row.job, row.job.eligible.value_or(snapshot.time)));
  }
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
