#include "cli/sacct/selection.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/accounting/days.h"

namespace allot::cli::sacct {
namespace {

using accounting::allows;
using accounting::midnight_before;

std::optional<Instant> end_of(const Job& job) {
  return job.outcome ? std::optional{job.outcome->time} : std::nullopt;
}

// Only a suspension that still lasts has its time on record. Earlier ones lie somewhere within the run.
bool was_suspended(const Job& job, const Window& window) {
  if (!job.run) return false;
  if (job.run->suspended_at && window.overlaps(*job.run->suspended_at, std::nullopt)) return true;
  return job.run->suspended_for > Millis{0} && window.overlaps(job.run->start, job.run->start);
}

bool was_in(SlurmState state, const Job& job, const Window& window) {
  switch (state) {
    case SlurmState::pending:
      return job.eligible && window.overlaps(*job.eligible, job.run ? job.run->start : end_of(job));
    case SlurmState::running: return job.run && window.overlaps(job.run->start, end_of(job));
    case SlurmState::suspended: return was_suspended(job, window);
    default:
      return slurm_state(job.state) == state && job.outcome &&
             window.overlaps(job.outcome->time, end_of(job));
  }
}

bool in_window(const Selection& selection, const Job& job) {
  if (!selection.states.empty()) {
    return std::any_of(selection.states.begin(), selection.states.end(),
                       [&](SlurmState state) { return was_in(state, job, selection.window); });
  }
  // As in Slurm, a job that has never been free to start is listed only when it is asked for by id.
  if (!selection.ids.empty()) return selection.window.overlaps(job.submission->time, end_of(job));
  return job.eligible && selection.window.overlaps(*job.eligible, end_of(job));
}

bool within(const std::optional<Range>& range, std::optional<std::uint64_t> value) {
  return !range || (value && *value >= range->least && *value <= range->most);
}

bool has_size(const Selection& selection, const Job& job) {
  const Totals held = job.run ? totals(job.run->placement) : Totals{};
  const auto limit = job.time_limit();
  return within(selection.node_count, held.nodes) && within(selection.cpu_count, held.cpus) &&
         within(selection.time_limit_minutes,
                limit ? std::optional{static_cast<std::uint64_t>(limit->count())} : std::nullopt);
}

bool in_partitions(const Words& wanted, const Job& job) {
  if (job.run) return allows(wanted, job.run->partition);
  const Words& asked = job.request().partitions;
  return std::any_of(asked.begin(), asked.end(),
                     [&](const std::string& name) { return allows(wanted, name); });
}

bool has_labels(const Selection& selection, const Job& job) {
  const JobRequest& request = job.request();
  const auto asked_for = [&](const std::string& feature) {
    return to_lower(request.resources.constraint).find(to_lower(feature)) != std::string::npos;
  };
  return allows(selection.names, request.name) && allows(selection.accounts, request.account) &&
         allows(selection.qos, request.qos) && allows(selection.wckeys, request.labels.wckey) &&
         allows(selection.reasons, blocking_reason(job)) && in_partitions(selection.partitions, job) &&
         std::all_of(selection.constraints.begin(), selection.constraints.end(), asked_for);
}

bool on_nodes(const Words& wanted, const Placement& placement) {
  return std::any_of(placement.begin(), placement.end(),
                     [&](const Share& share) { return allows(wanted, share.node); });
}

template <class Id>
bool lists(const std::vector<Id>& list, Id id) {
  return list.empty() || std::find(list.begin(), list.end(), id) != list.end();
}

}  // namespace

Result<Window> complete_window(Window given, bool with_ids, bool with_states, Instant now) {
  Window window = given;
  if (!given.since && !with_ids) window.since = with_states ? now : midnight_before(now);
  if (!given.until) window.until = with_states && given.since ? *given.since : now;
  if (window.since > window.until) {
    return fail(fmt::format("Start time ({}) requested is after end time ({}).",
                            format_instant(*window.since), format_instant(*window.until)));
  }
  // The present moment belongs to the window, and a window of one past moment is that whole second.
  if (*window.until == now) {
    *window.until += Millis{1};
  } else if (window.since == window.until) {
    *window.until += Seconds{1};
  }
  // A job that is asked for by id is listed even if the clock has been set back since it ran.
  if (with_ids && !with_states && !given.until) window.until.reset();
  return window;
}

IdList::IdList(const std::vector<JobOrStep>& ids) {
  for (const JobOrStep& id : ids) by_job_.emplace(id.job.job, id);
}

std::vector<JobSelector> IdList::selectors() const {
  std::vector<JobSelector> selectors;
  selectors.reserve(by_job_.size());
  for (const auto& [job, id] : by_job_) selectors.push_back(id.job);
  return selectors;
}

bool IdList::names(const Job& job, std::optional<StepId> step) const {
  const auto named_under = [&](JobId key) {
    const auto [first, last] = by_job_.equal_range(key);
    return std::any_of(first, last, [&](const auto& entry) {
      return (!entry.second.step || entry.second.step == step) && selects(entry.second.job, job);
    });
  };
  return empty() || named_under(job.id) || named_under(job.submission->id);
}

HistoryQuery Selection::query() const {
  HistoryQuery query{.filter = {.jobs = ids.selectors(), .users = users},
                     .since = window.since,
                     .until = window.until,
                     .with_steps = with_steps,
                     .every_attempt = true};
  for (const SlurmState state : states) {
    if (const auto ours = job_state(state)) query.filter.states.push_back(*ours);
    // To Slurm's accounting a suspended job is still running, and a running one may have been suspended.
    if (state == SlurmState::running) query.filter.states.push_back(JobState::suspended);
    if (state == SlurmState::suspended) query.filter.states.push_back(JobState::running);
  }
  return query;
}

bool Selection::passes(const Job& job) const {
  return in_window(*this, job) && lists(users, job.user()) && lists(groups, job.submission->owner.group) &&
         has_labels(*this, job) && has_size(*this, job) &&
         (nodes.empty() || (job.run && on_nodes(nodes, job.run->placement)));
}

bool Selection::shows_job(const Job& job) const { return !with_steps || ids.names(job, std::nullopt); }

bool Selection::shows_step(const Job& job, const Step& step) const {
  return with_steps && ids.names(job, step.id) && window.overlaps(step.start, step.end) &&
         on_nodes(nodes, step.placement);
}

std::string blocking_reason(const Job& job) {
  if (!job.run && job.hold != Hold::none) return reason_code(job);
  const bool blocked =
      !job.run && job.wait && job.wait->cause != Cause::resources && job.wait->cause != Cause::priority;
  if (!blocked) return "None";
  const std::string reason = reason_code(*job.wait);
  return reason.substr(0, reason.find(','));  // without the list of unavailable nodes
}

}  // namespace allot::cli::sacct
