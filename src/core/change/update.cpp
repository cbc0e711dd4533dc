#include "core/change/update.h"

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "core/admit/well_formed.h"
#include "core/life/before/dependencies.h"
#include "core/life/before/waiting.h"
#include "model/hosts/job_paths.h"

namespace allot::core {
namespace {

using Applied = Result<void, Rejection>;

tl::unexpected<Rejection> refuse(Cause cause) { return tl::make_unexpected(Rejection{cause}); }

// Copies the members that an update has, and remembers whether there were any.
struct Assigner {
  bool assigned = false;

  template <class Target, class Value>
  Assigner& operator()(Target& target, const std::optional<Value>& value) {
    if (value) target = Value{*value};
    assigned = assigned || value.has_value();
    return *this;
  }
};

Applied assign_hosts(std::vector<std::string>& target, const std::optional<std::string>& hostlist) {
  if (!hostlist) return {};
  auto names = expand_hostlist(*hostlist);
  if (!names) return tl::make_unexpected(malformed(names.error().message));
  target = std::move(*names);
  return {};
}

// Shares `cpus` among the job's tasks if they want more than that, or else among its nodes.
void assign_cpus(ResourceRequest& resources, std::uint32_t cpus) {
  const std::uint64_t nodes = std::max(1U, resources.min_nodes.value_or(1));
  const std::uint64_t tasks = std::max<std::uint64_t>(
      1, resources.tasks ? *resources.tasks : nodes * resources.tasks_per_node.value_or(1));
  if (tasks * resources.cpus_per_task.value_or(1) > cpus) {
    resources.cpus_per_task = static_cast<std::uint32_t>(std::max<std::uint64_t>(1, cpus / tasks));
  }
  resources.min_cpus_per_node.reset();
  if (tasks * resources.cpus_per_task.value_or(1) < cpus) {
    resources.min_cpus_per_node = static_cast<std::uint32_t>((cpus + nodes - 1) / nodes);
  }
}

// Applies what only a waiting job can change, and says whether the update had any of it.
Result<bool, Rejection> assign_for_waiting(JobRequest& request, const change::Update& update) {
  ResourceRequest& resources = request.resources;
  Assigner assign;
  assign(request.time_min, update.time_min)(request.begin, update.begin)(request.deadline, update.deadline);
  assign(request.dependency, update.dependency)(request.nice, update.nice)(request.priority, update.priority);
  assign(request.account, update.account)(request.qos, update.qos)(request.labels.wckey, update.wckey);
  assign(request.work_dir, update.work_dir)(request.files.output, update.output);
  assign(request.files.error, update.error)(resources.min_nodes, update.min_nodes);
  assign(resources.max_nodes, update.max_nodes)(resources.tasks, update.tasks);
  assign(resources.tasks_per_node, update.tasks_per_node)(resources.cpus_per_task, update.cpus_per_task);
  assign(resources.min_cpus_per_node, update.min_cpus_per_node)(resources.memory, update.memory);
  assign(resources.constraint, update.constraint)(resources.prefer, update.prefer);
  assign(request.reservation, update.reservation)(request.licences, update.licences);
  assign(resources.gpus, update.gpus);
  const bool moves = !update.partitions.empty() && update.partitions != request.partitions;
  if (moves) request.partitions = update.partitions;
  if (update.min_nodes && resources.max_nodes < update.min_nodes) resources.max_nodes = update.min_nodes;
  // More nodes need a task each, or they would not be given.
  if (update.min_nodes && !update.tasks && resources.tasks && resources.tasks < update.min_nodes) {
    resources.tasks = update.min_nodes;
  }
  if (update.cpus) assign_cpus(resources, *update.cpus);
  ALLOT_TRY(assign_hosts(resources.required_nodes, update.required_nodes));
  ALLOT_TRY(assign_hosts(resources.excluded_nodes, update.excluded_nodes));
  return assign.assigned || update.cpus || moves || update.required_nodes || update.excluded_nodes;
}

std::optional<Minutes> changed_limit(std::optional<Minutes> limit, const change::TimeLimit& change) {
  using How = change::TimeLimit::How;
  if (change.how == How::set || !change.amount) return change.amount;
  if (!limit) return std::nullopt;
  return change.how == How::add ? *limit + *change.amount : std::max(Minutes{1}, *limit - *change.amount);
}

bool is_longer(std::optional<Minutes> limit, std::optional<Minutes> than) {
  return than && (!limit || *limit > *than);
}

bool needs_administrator(const State& state, const Job& job, const change::Update& update,
                         std::optional<Minutes> new_limit) {
  return (job.run && is_longer(new_limit, job.time_limit())) ||
         update.priority > state.planner.priority(job, state.now) ||
         (update.nice && *update.nice < std::min(job.request().nice, 0));
}

// A grant is for the job as the administrator saw it.
void withdraw_grants(Submission& next, const JobRequest& before) {
  const JobRequest& after = next.request;
  const bool moved =
      after.partitions != before.partitions || after.qos != before.qos || after.account != before.account;
  if (moved || grows(before, after)) next.time_granted = next.size_granted = false;
}

// A fixed priority would shield the job from a fall in its owner's fair share.
void turn_priority_into_nice(const State& state, const Job& job, JobRequest& request) {
  if (!state.site().priority || job.request().priority || !request.priority) return;
  const std::int64_t lower_by =
      state.planner.priority(job, state.now) - *std::exchange(request.priority, std::nullopt);
  request.nice = static_cast<std::int32_t>(std::min<std::int64_t>(request.nice + lower_by, INT32_MAX));
}

// Says whether it took a grant.
Result<bool, Rejection> admit_again(const State& state, const Job& job, Submission& submission,
                                    bool by_administrator) {
  const JobRequest& before = job.request();
  auto admitted = admit(state, submission, state.now, Readmission{job, false});
  // With no grant, a job that has no limit gets its partition's default.
  const bool lifts_limit = before.time_limit && !submission.request.time_limit && admitted &&
                           admitted->submission.request.time_limit;
  const bool granting = by_administrator && (!admitted || lifts_limit);
  if (granting) {
    submission.time_granted = submission.time_granted || submission.request.time_limit != before.time_limit;
    submission.size_granted = submission.size_granted || is_resized(before, submission.request);
    admitted = admit(state, submission, state.now, Readmission{job, true});
  }
  if (!admitted) return tl::make_unexpected(admitted.error().rejections.front());
  submission = std::move(admitted->submission);
  return granting;
}

PolicyChange grant_of(const Job& before, const Job& after) {
  std::vector<std::string> details;
  const auto note = [&](bool changed, const std::string& text) {
    if (changed) details.push_back(text);
  };
  const JobRequest& was = before.request();
  const JobRequest& is = after.request();
  const Totals& size = after.submission->asked;
  note(after.time_limit() != before.time_limit(),
       "TimeLimit=" + (after.time_limit() ? format_duration(*after.time_limit()) : "UNLIMITED"));
  note(is.resources != was.resources, "NumNodes=" + std::to_string(size.nodes) +
                                          " NumCPUs=" + std::to_string(size.cpus) +
                                          " Memory=" + std::to_string(size.memory_mib) + 'M');
  note(is.qos != was.qos, "QOS=" + is.qos);
  note(is.account != was.account, "Account=" + is.account);
  note(is.nice != was.nice, "Nice=" + std::to_string(is.nice));
  note(is.priority != was.priority, "Priority=" + std::to_string(is.priority.value_or(0)));
  return {.action = "Raise Job Limit",
          .objects = std::to_string(number(after.id)),
          .details = join(details, " ")};
}

Applied replace_dependency(const State& state, Job& job, Submission& submission) {
  resolve(state, submission.request.dependency);
  const auto& conditions = submission.request.dependency.conditions;
  const auto on_itself = [&](const Condition& condition) { return condition.job == submission.id; };
  if (std::any_of(conditions.begin(), conditions.end(), on_itself)) return refuse(Cause::dependency);
  if (leads_back_to(state, submission.request.dependency, submission.id))
    return refuse(Cause::circular_dependency);
  job.awaited = submission.request.dependency;
  return {};
}

void assign_for_any(JobRequest& request, const change::Update& update, std::optional<Minutes> limit) {
  Assigner assign;
  assign(request.name, update.name)(request.labels.comment, update.comment)(request.requeue, update.requeue);
  assign(request.labels.mail_user, update.mail_user)(request.labels.mail_types, update.mail_types);
  if (update.time_limit) request.time_limit = limit;
  if (request.time_limit && request.time_min > request.time_limit) request.time_min = request.time_limit;
}

}  // namespace

Result<Updated, Rejection> apply_update(const State& state, UserId caller, const Job& job,
                                        const change::Update& update) {
  if (is_over(job.state)) return refuse(Cause::already_finished);
  if (update.array_throttle && !job.array) return refuse(Cause::not_an_array);
  if (update.time_limit && !is_time_limit(update.time_limit->amount)) {
    return tl::make_unexpected(malformed("a time limit is out of range"));
  }
  const auto limit =
      update.time_limit ? changed_limit(job.time_limit(), *update.time_limit) : job.time_limit();
  const bool administrator = state.site().is_administrator(caller);
  bool granted = needs_administrator(state, job, update, limit);
  if (granted && !administrator) return refuse(Cause::access_denied);

  Job next = job;
  Submission submission = *job.submission;
  assign_for_any(submission.request, update, limit);
  if (update.array_throttle) next.array->throttle = *update.array_throttle;
  const auto for_waiting = assign_for_waiting(submission.request, update);
  ALLOT_TRY(for_waiting);
  forget_stale_links(submission.request, job.request());
  if (!administrator) withdraw_grants(submission, job.request());
  if (!administrator) turn_priority_into_nice(state, job, submission.request);

  if (job.run) {
    if (*for_waiting) return refuse(Cause::not_pending);
    if (auto fault = fault_in(submission.request)) return tl::make_unexpected(std::move(*fault));
    next.run->time_limit = limit;
    submission.time_granted = submission.time_granted || granted;  // in case it is requeued
  } else {
    if (update.dependency) ALLOT_TRY(replace_dependency(state, next, submission));
    const auto took_grant = admit_again(state, job, submission, administrator);
    ALLOT_TRY(took_grant);
    granted = granted || *took_grant;
  }
  submission.edited = true;
  next.submission = std::make_shared<const Submission>(std::move(submission));
  if (!job.run) next.priority = state.planner.priority(next, state.now);
  auto grant = granted ? std::optional{grant_of(job, next)} : std::nullopt;
  return Updated{std::move(next), std::move(grant)};
}

}  // namespace allot::core
