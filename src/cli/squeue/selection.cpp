#include "cli/squeue/selection.h"

#include <algorithm>
#include <functional>
#include <map>

#include "base/text/strings.h"

namespace allot::cli::squeue {
namespace {

template <class T, class Value, class Same = std::equal_to<>>
bool allows(const Wanted<T>& wanted, const Value& value, Same same = {}) {
  return !wanted ||
         std::any_of(wanted->begin(), wanted->end(), [&](const T& one) { return same(one, value); });
}

bool is_among_licences(std::string_view name, std::string_view licences) {
  const auto list = split(licences, ',');
  return std::any_of(list.begin(), list.end(), [&](std::string_view licence) {
    return licence.substr(0, licence.find_first_of(":*")) == name;
  });
}

bool is_finished(SlurmState state) {
  const auto ours = job_state(state);
  return ours && is_over(*ours);
}

// The part of the selection that the cluster can apply, so that it sends less.
wire::call::QueryQueue query_for(const Selection& selection) {
  wire::call::QueryQueue query{.with_steps = selection.steps || selection.steps_of_jobs};
  if (selection.ids) query.filter.jobs = selectors_of(*selection.ids);
  if (selection.users) query.filter.users = *selection.users;
  if (selection.partitions) query.filter.partitions = *selection.partitions;
  if (selection.nodes) query.filter.nodes = *selection.nodes;
  if (selection.reservations) query.filter.reservations = *selection.reservations;
  const auto& states = selection.states;
  query.unsettled_only = states && std::none_of(states->begin(), states->end(), is_finished);
  if (allows(states, SlurmState::completing) || allows(states, SlurmState::configuring)) return query;
  for (const SlurmState state : *states) {
    if (const auto ours = job_state(state)) query.filter.states.push_back(*ours);
  }
  return query;
}

// The rest. To the cluster, an empty list means everything.
bool is_selected(const Selection& selection, const Job& job) {
  const auto is_empty = [](const auto& wanted) { return wanted && wanted->empty(); };
  const JobRequest& request = job.request();
  return !is_empty(selection.ids) && !is_empty(selection.users) && !is_empty(selection.partitions) &&
         !is_empty(selection.nodes) && allows(selection.states, queue_state(job)) &&
         allows(selection.names, request.name, equals_ignoring_case) &&
         allows(selection.accounts, request.account, equals_ignoring_case) &&
         allows(selection.qos, request.qos, equals_ignoring_case) &&
         allows(selection.reservations, request.reservation) &&
         allows(selection.licences, request.licences, is_among_licences);
}

void append_values(std::vector<std::uint32_t>& all, const IndexSet& tasks) {
  const auto values = tasks.values();
  all.insert(all.end(), values.begin(), values.end());
}

bool is_group(const Job& job) { return job.array && job.array->grouped; }

void narrow_to_named_tasks(Job& job, const std::vector<JobOrStep>& ids) {
  std::vector<std::uint32_t> named;
  for (const JobOrStep& id : ids) {
    if (!selects(id.job, job)) continue;
    if (!id.job.tasks) return;
    append_values(named, job.array->tasks.intersection(*id.job.tasks));
  }
  if (named.empty()) return;
  IndexSet tasks = IndexSet::of(std::move(named));
  const bool several = tasks.size() > 1;
  job.array = ArrayPart{.tasks = std::move(tasks), .grouped = several};
}

// The rows that are being folded into one.
struct Fold {
  Job* group = nullptr;
  std::vector<std::uint32_t> joining;
  std::vector<std::string> reasons;
};

}  // namespace

Answer<Snapshot> take_snapshot(const Selection& selection, const std::function<void(Snapshot&)>& on_part) {
  Snapshot snapshot;
  bool any_job_known = false;
  ALLOT_TRY(read_queue(query_for(selection), [&](wire::QueueRows& part) {
    if (snapshot.now == Instant{}) snapshot = {part.cluster, wall_clock()};
    any_job_known = part.any_job_known;
    std::erase_if(part.rows, [&](const wire::QueueRow& row) { return !is_selected(selection, row.job); });
    for (wire::QueueRow& row : part.rows) {
      if (selection.ids && is_group(row.job)) narrow_to_named_tasks(row.job, *selection.ids);
    }
    if (snapshot.rows.empty()) {
      snapshot.rows = std::move(part.rows);
    } else {
      std::move(part.rows.begin(), part.rows.end(), std::back_inserter(snapshot.rows));
    }
    if (on_part) on_part(snapshot);
  }));
  if (selection.ids && selection.ids->size() == 1 && !selection.steps && !any_job_known) {
    return tl::make_unexpected(CallFailure{Refusal{{Rejection{Cause::unknown_job}}}});
  }
  return snapshot;
}

void fold_waiting_tasks(Snapshot& snapshot) {
  std::map<JobId, Fold> folds;  // by the array's id
  for (wire::QueueRow& row : snapshot.rows) {
    Job& job = row.job;
    if (is_waiting_task(job) && is_group(job))
      folds.try_emplace(job.submission->id, Fold{&job, {}, {reason_code(job)}});
  }
  std::vector<bool> joined(snapshot.rows.size());
  for (std::size_t i = 0; i < joined.size(); ++i) {
    const Job& job = snapshot.rows[i].job;
    const auto found = is_waiting_task(job) ? folds.find(job.submission->id) : folds.end();
    if (found == folds.end()) continue;
    Fold& fold = found->second;
    if (fold.group == &job || fold.group->request().partitions != job.request().partitions) continue;
    joined[i] = true;
    append_values(fold.joining, job.array->tasks);
    std::string reason = reason_code(job);
    if (std::count(fold.reasons.begin(), fold.reasons.end(), reason) == 0)
      fold.reasons.push_back(std::move(reason));
  }
  for (auto& [array, fold] : folds) {
    if (fold.joining.empty()) continue;
    append_values(fold.joining, fold.group->array->tasks);
    fold.group->array = ArrayPart{IndexSet::of(std::move(fold.joining))};
    snapshot.folded_reasons[fold.group->id] = join(fold.reasons, ",");
  }
  const wire::QueueRow* first = snapshot.rows.data();
  std::erase_if(snapshot.rows,
                [&](const wire::QueueRow& row) { return joined[static_cast<std::size_t>(&row - first)]; });
}

std::vector<JobLine> job_lines(const Snapshot& snapshot, const LineStyle& style) {
  std::vector<JobLine> lines;
  lines.reserve(snapshot.rows.size());
  const auto add = [&](const wire::QueueRow& row, const std::string* partition) {
    if (!style.each_task || !is_group(row.job)) {
      lines.push_back({&snapshot, &row, partition, std::nullopt, style.convert_units});
      return;
    }
    for (const std::uint32_t task : row.job.array->tasks.values()) {
      lines.push_back({&snapshot, &row, partition, task, style.convert_units});
    }
  };
  for (const wire::QueueRow& row : snapshot.rows) {
    if (style.each_partition && row.job.state == JobState::pending) {
      for (const std::string& partition : row.job.request().partitions) add(row, &partition);
    } else {
      add(row, nullptr);
    }
  }
  return lines;
}

std::vector<StepLine> step_lines(const Snapshot& snapshot, const Selection& selection) {
  std::vector<StepLine> lines;
  for (const wire::QueueRow& row : snapshot.rows) {
    for (const Step& step : row.steps) {
      if (!selection.ids || selects_step(*selection.ids, row.job, step.id))
        lines.push_back({&snapshot, &row.job, &step});
    }
  }
  return lines;
}

}  // namespace allot::cli::squeue
