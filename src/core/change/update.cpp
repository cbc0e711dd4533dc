#include "core/change/update.h"

#include "base/text/hostlist.h"
#include "core/admit/well_formed.h"
#include "core/life/dependencies.h"
#include "core/life/waiting.h"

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
  assign(resources.constraint, update.constraint);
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

bool needs_administrator(const Job& job, const change::Update& update, std::optional<Minutes> new_limit) {
  return (job.run && is_longer(new_limit, job.time_limit())) || update.priority > job.priority ||
         (update.nice && *update.nice < std::min(job.request().nice, 0));
}

Applied readmit(const State& state, Job& job, Submission& submission, bool new_dependency) {
  if (new_dependency) {
    resolve(state, submission.request.dependency);
    const auto& conditions = submission.request.dependency.conditions;
    const auto on_itself = [&](const Condition& condition) { return condition.job == submission.id; };
    if (std::any_of(conditions.begin(), conditions.end(), on_itself)) return refuse(Cause::dependency);
    if (leads_back_to(state, submission.request.dependency, submission.id)) {
      return refuse(Cause::circular_dependency);
    }
    job.awaited = submission.request.dependency;
  }
  auto admitted = admit(state.site, state.nodes, job.user(), submission.request, state.now);
  if (!admitted) return tl::make_unexpected(admitted.error().rejections.front());
  submission.request = std::move(admitted->request);
  submission.asked = admitted->asked;
  job.priority = priority_of(submission);
  return {};
}

}  // namespace

Result<Job, Rejection> apply_update(const State& state, UserId caller, const Job& job,
                                    const change::Update& update) {
  if (is_over(job.state)) return refuse(Cause::already_finished);
  if (update.array_throttle && !job.array) return refuse(Cause::not_an_array);
  if (update.time_limit && !is_time_limit(update.time_limit->amount)) {
    return tl::make_unexpected(malformed("a time limit is out of range"));
  }
  const auto limit =
      update.time_limit ? changed_limit(job.time_limit(), *update.time_limit) : job.time_limit();
  if (needs_administrator(job, update, limit) && !state.site.is_administrator(caller)) {
    return refuse(Cause::access_denied);
  }

  Job next = job;
  Submission submission = *job.submission;
  JobRequest& request = submission.request;
  Assigner{}(request.name, update.name)(request.labels.comment, update.comment)(
      request.requeue, update.requeue)(request.labels.mail_user, update.mail_user)(request.labels.mail_types,
                                                                                   update.mail_types);
  if (update.time_limit) request.time_limit = limit;
  if (request.time_limit && request.time_min > request.time_limit) request.time_min = request.time_limit;
  if (update.array_throttle) next.array->throttle = *update.array_throttle;
  const auto for_waiting = assign_for_waiting(request, update);
  ALLOT_TRY(for_waiting);

  if (!job.run) {
    ALLOT_TRY(readmit(state, next, submission, update.dependency.has_value()));
  } else {
    if (*for_waiting) return refuse(Cause::not_pending);
    if (auto fault = fault_in(request)) return tl::make_unexpected(std::move(*fault));
    next.run->time_limit = limit;
  }
  submission.edited = true;
  next.submission = std::make_shared<const Submission>(std::move(submission));
  return next;
}

}  // namespace allot::core
