#include "core/inquiry/inquiry.h"

#include "core/change/update.h"
#include "core/inquiry/parts.h"
#include "core/life/records.h"
#include "core/life/running/runs.h"
#include "core/nodes/status.h"

namespace allot::core {
namespace {

constexpr std::uint64_t kLooksToRestore = 100;  // a job
constexpr std::uint64_t kLooksToAdmit = 500;

// The planner's reason is no part of a record.
Job record_of(const QueueRow& row) {
  Job job = row.job;
  if (job.state == JobState::pending && job.wait && !keeps_out_of_queue(job.wait->cause)) job.wait.reset();
  return job;
}

// A job at a limit is booked only once others have started under that limit while it waited. Those may have
// ended, and left no trace but the booking. So each job that is booked outside the ordinary line counts as
// overtaken, under every tally in which no older one is still left unbooked.
void recall_overtakings(State& state, const Snapshot& snapshot) {
  std::map<JobId, Line> booked;
  for (const BookedRoom& room : snapshot.bookings) booked.emplace(room.job, room.line);
  const auto turn_of = [&](const Job& job) {
    return Turn{job.eligible.value_or(state.now), job.submission->id};
  };
  const auto keys_of = [&](const Job& job) {
    return tallies_of(*state.rules, *job.submission, job.request().partitions);
  };
  std::map<TallyKey, Turn> oldest_unbooked;
  for (const QueueRow& row : snapshot.jobs) {
    const Job& job = row.job;
    if (!job.wait || job.wait->cause != Cause::policy_limit || booked.contains(job.id)) continue;
    for (const TallyKey& key : keys_of(job)) {
      Turn& oldest = oldest_unbooked.try_emplace(key, turn_of(job)).first->second;
      oldest = std::min(oldest, turn_of(job));
    }
  }
  for (const QueueRow& row : snapshot.jobs) {
    if (!booked.contains(row.job.id) || booked[row.job.id] == Line::ordinary) continue;
    const Turn turn = turn_of(row.job);
    auto keys = keys_of(row.job);
    std::erase_if(keys, [&](const TallyKey& key) {
      return oldest_unbooked.contains(key) && oldest_unbooked[key] < turn;
    });
    state.tallies.note_start(keys, {turn.first, JobId{number(turn.second) + 1}});
  }
}

std::unique_ptr<State> state_of(const Snapshot& snapshot) {
  auto made = state_without_jobs(snapshot);
  State& state = *made;
  for (const QueueRow& row : snapshot.jobs) restore(state, record_of(row));
  recall_overtakings(state, snapshot);
  state.planner.adopt(state.now, hooks_of(state), snapshot.bookings);
  state.nodes.count_looks(kLooksToRestore * snapshot.jobs.size());
  return made;
}

std::optional<Instant> likely_start(State& state, JobId id) {
  const Foresight foresight = state.forecaster.foresee(state.now, {id});
  const auto found = foresight.starts.find(id);
  return found == foresight.starts.end() ? std::nullopt : std::optional{found->second.likely};
}

}  // namespace

std::unique_ptr<State> state_without_jobs(const Snapshot& snapshot) {
  const Calendar calendar = Calendar::of(snapshot.site.time_zone).value_or(Calendar::utc());
  auto made = std::make_unique<State>(nullptr, std::make_shared<const Rules>(snapshot.site, calendar));
  State& state = *made;
  state.now = snapshot.time;
  for (const NodeStatus& status : snapshot.nodes) restore(state, status);
  for (const Person& person : snapshot.people) state.people.learn(person);
  for (const Consumption& each : snapshot.consumptions)
    state.consumptions.insert_or_assign({each.user, each.account}, each);
  state.habits.restore(snapshot.experience);
  state.planner = {state, std::make_shared<const Ranking>(state.rules, state.people, state.consumptions,
                                                          snapshot.ranked_at)};
  if (!snapshot.jobs.empty()) state.next_id = JobId{number(snapshot.jobs.back().job.id) + 1};
  return made;
}

Job set_free(Job job, Instant eligible) {
  if (!job.wait) return job;
  job.wait.reset();
  job.hold = Hold::none;
  job.awaited = {};
  job.eligible = eligible;
  return job;
}

bool keeps_out_of_queue(Cause cause) {
  return cause == Cause::held_by_user || cause == Cause::held_by_admin || cause == Cause::dependency ||
         cause == Cause::dependency_failed || cause == Cause::begin_time;
}

Inquiry::Inquiry(const Snapshot& snapshot, Priorities priorities)
    : snapshot_(snapshot), priorities_(priorities) {}
Inquiry::~Inquiry() = default;

State& Inquiry::state() {
  if (!state_) state_ = state_of(snapshot_);
  return *state_;
}

std::uint64_t Inquiry::looks() const { return earlier_looks_ + (state_ ? state_->nodes.looks() : 0); }

std::vector<NodeCount> Inquiry::count_nodes(JobId id) { return core::count_nodes(state(), state().job(id)); }

std::vector<Rival> Inquiry::rivals(JobId id) {
  const JobPtr job = state().job(id);
  return job->wait ? std::vector<Rival>{}
                   : rivals_of(state(), job, priorities_ == Priorities::as_told ? &snapshot_ : nullptr);
}

std::vector<JobPtr> Inquiry::users_of(JobId id, const Rejection& limit) {
  return core::users_of(state(), *state().job(id), limit);
}

bool Inquiry::admits(JobId id, const change::Update& update) {
  const JobPtr job = state().job(id);
  state().nodes.count_looks(kLooksToAdmit);
  const auto updated = apply_update(state(), job->user(), *job, update);
  return updated && !updated->grant;
}

Submission Inquiry::updated(JobId id, const change::Update& update) {
  const JobPtr job = state().job(id);
  return *apply_update(state(), job->user(), *job, update).value().job.submission;
}

Result<Chance, Rejection> Inquiry::suppose(JobId id, const change::Update& update, Foresee foresee) {
  State& own = state();
  const JobPtr original = own.job(id);
  own.nodes.count_looks(kLooksToAdmit);
  auto updated = apply_update(own, original->user(), *original, update);
  ALLOT_TRY(updated);
  if (updated->grant) return tl::make_unexpected(Rejection{Cause::access_denied});

  const Rank before = original->wait ? Rank{} : own.planner.queue().entrant_of(original).rank;
  const JobPtr changed = save(own, set_free(std::move(updated->job), own.now));
  // Under this policy, the jobs that it falls behind keep what they gain by that.
  bool is_disturbed = own.site().policy == SchedulingPolicy::conservative && !original->wait &&
                      before < own.planner.queue().entrant_of(changed).rank;
  Chance chance;
  const Hooks real = hooks_of(own);
  Hooks hooks = real;
  hooks.start = [&](const JobPtr& job, const Opening& room) {
    is_disturbed = true;
    real.start(job, room);
  };
  hooks.preempt = [&](const Victim& victim, const Job& by) {
    (by.id == id ? chance.preempts : is_disturbed) = true;
    if (by.id != id) real.preempt(victim, by);
  };
  if (auto room = own.planner.sweep_to(own.now, hooks, changed)) {
    chance.starts_now = !room->boots_until;
    chance.start = room->boots_until.value_or(own.now);
  } else {
    chance.wait = std::move(room.error());
    if (foresee == Foresee::later_too) chance.start = likely_start(own, id);
  }
  save(own, *original);
  if (is_disturbed) earlier_looks_ += std::exchange(state_, nullptr)->nodes.looks();
  return chance;
}

}  // namespace allot::core
