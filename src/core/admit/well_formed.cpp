#include "core/admit/well_formed.h"

#include <algorithm>

#include "model/hosts/job_paths.h"
#include "model/limits.h"

namespace allot::core {
namespace {

using Fault = std::optional<Rejection>;

constexpr int kHighestSignal = 64;
constexpr std::size_t kMostResourceLimits = 32;

Fault first_of(std::initializer_list<Fault> faults) {
  const auto* found =
      std::find_if(faults.begin(), faults.end(), [](const Fault& each) { return each.has_value(); });
  return found == faults.end() ? std::nullopt : *found;
}

Fault unless(bool holds, const char* what) { return holds ? Fault{} : malformed(what); }

// Such text ends up in a C string: a path or a variable.
Fault text_fault(std::string_view what, const std::string& text, std::size_t limit) {
  if (text.find('\0') != std::string::npos)
    return malformed("a NUL character among the " + std::string(what));
  return over_limit(what, text.size(), limit);
}

Fault zero_among(std::initializer_list<std::optional<std::uint32_t>> counts) {
  return unless(std::find(counts.begin(), counts.end(), 0U) == counts.end(),
                "a count of nodes, tasks or CPUs is 0");
}

Fault resource_fault(const ResourceRequest& r) {
  const auto named = r.required_nodes.size();
  const bool has_gpus = r.gpus || r.tasks_per_gpu;
  return first_of({
      zero_among({r.min_nodes, r.max_nodes, r.tasks, r.tasks_per_node, r.cpus_per_task, r.min_cpus_per_node,
                  r.cpus_per_gpu, r.tasks_per_gpu, r.tasks_per_core, r.tasks_per_socket, r.sockets_per_node,
                  r.cores_per_socket, r.threads_per_core}),
      unless(r.switches != 0U, "--switches is 0"),
      unless(!r.max_nodes || r.min_nodes.value_or(1) <= *r.max_nodes, "the range of --nodes runs backwards"),
      unless(named <= r.max_nodes.value_or(named) && named <= r.tasks.value_or(named),
             "--nodelist names more nodes than --nodes or --ntasks allow"),
      unless(has_gpus || !r.memory || r.memory->per != MemoryRequest::Per::gpu,
             "--mem-per-gpu needs a request for GPUs"),
      text_fault("constraint bytes", r.constraint, limits::kNameBytes),
      text_fault("preference bytes", r.prefer, limits::kNameBytes),
      text_fault("GPU model bytes", r.gpus ? r.gpus->model : "", limits::kNameBytes),
  });
}

Fault text_faults(const JobRequest& r) {
  using limits::kCommandLineBytes, limits::kNameBytes, limits::kPathBytes;
  return first_of({
      text_fault("job name bytes", r.name, kNameBytes),
      text_fault("account name bytes", r.account, kNameBytes),
      text_fault("QOS name bytes", r.qos, kNameBytes),
      text_fault("reservation name bytes", r.reservation, kNameBytes),
      text_fault("licence list bytes", r.licences, kNameBytes),
      text_fault("comment bytes", r.labels.comment, kNameBytes),
      text_fault("wckey bytes", r.labels.wckey, kNameBytes),
      text_fault("mail address bytes", r.labels.mail_user, kNameBytes),
      text_fault("mail type bytes", r.labels.mail_types, kNameBytes),
      text_fault("host name bytes", r.labels.submit_host, kNameBytes),
      text_fault("host name bytes", r.labels.submit_node, kNameBytes),
      text_fault("command bytes", r.labels.command, kCommandLineBytes),
      text_fault("command line bytes", r.labels.submit_line, kCommandLineBytes),
      text_fault("working folder bytes", r.work_dir, kPathBytes),
      text_fault("input path bytes", r.files.input, kPathBytes),
      text_fault("output path bytes", r.files.output, kPathBytes),
      text_fault("error path bytes", r.files.error, kPathBytes),
  });
}

Fault link_fault(const std::vector<std::string>& targets) {
  for (const std::string& target : targets) {
    if (auto fault = text_fault("link target bytes", target, limits::kPathBytes)) return fault;
  }
  return over_limit("link targets", targets.size(), kLinkTargetsPerJob);
}

Fault array_fault(const JobRequest& request) {
  if (!request.array) return std::nullopt;
  if (request.kind != JobKind::batch) return malformed("only a batch job can be an array");
  if (request.array->tasks.empty()) return malformed("the array has no tasks");
  if (auto fault = fault_in(request.array->tasks)) return fault;
  return over_limit("array index", request.array->tasks.back(), limits::kArrayIndex);
}

bool is_condition(const Condition& condition) {
  return condition.kind <= Condition::Kind::singleton && condition.task.value_or(0) <= limits::kArrayIndex &&
         condition.delay >= Minutes{0} && condition.delay <= kLongestDuration;
}

bool is_warning(const std::optional<Warning>& warning) {
  return !warning ||
         (is_signal(warning->signal) && warning->lead >= Seconds{0} && warning->lead <= kLongestDuration);
}

std::uint64_t bytes_in(const std::vector<std::string>& strings) {
  std::uint64_t bytes = 0;
  for (const std::string& each : strings) bytes += each.size() + 1;
  return bytes;
}

}  // namespace

Rejection malformed(std::string what) { return {.cause = Cause::malformed, .subject = std::move(what)}; }

Fault over_limit(std::string_view what, std::uint64_t amount, std::uint64_t limit) {
  if (amount <= limit) return std::nullopt;
  return Rejection{Cause::over_limit, Outlook::never, amount, limit, std::string(what)};
}

bool is_signal(int signal) { return signal >= 1 && signal <= kHighestSignal; }

Fault fault_in(const JobRequest& request) {
  const auto& conditions = request.dependency.conditions;
  return first_of({
      unless(request.kind <= JobKind::detached, "the kind of job is unknown"),
      resource_fault(request.resources),
      text_faults(request),
      link_fault(request.link_targets),
      array_fault(request),
      unless(request.work_dir.starts_with('/'), "the working folder is not an absolute path"),
      unless(is_time_limit(request.time_limit) && is_time_limit(request.time_min),
             "a time limit is out of range"),
      unless(!request.time_min || !request.time_limit || *request.time_min <= *request.time_limit,
             "--time-min is longer than --time"),
      unless(is_instant(request.begin) && is_instant(request.deadline), "a date is out of range"),
      unless(!request.switch_wait ||
                 (*request.switch_wait >= Seconds{0} && *request.switch_wait <= kLongestDuration),
             "the wait for --switches is out of range"),
      unless(is_warning(request.warning), "--signal is out of range"),
      over_limit("dependencies", conditions.size(), limits::kDependencies),
      unless(std::all_of(conditions.begin(), conditions.end(), is_condition), "a dependency is out of range"),
  });
}

Fault fault_in(const Payload& payload) {
  std::size_t longest_remark = 0;
  for (const Remark& each : payload.remarks) longest_remark = std::max(longest_remark, each.text.size());
  return first_of({
      over_limit("script bytes", payload.script.size(), limits::kScriptBytes),
      over_limit("environment bytes", bytes_in(payload.context.environment) + bytes_in(payload.arguments),
                 limits::kEnvironmentBytes),
      over_limit("resource limits", payload.context.limits.size(), kMostResourceLimits),
      over_limit("warnings", payload.remarks.size(), limits::kRemarks),
      over_limit("warning bytes", longest_remark, limits::kNameBytes),
  });
}

Fault fault_in(const IndexSet& tasks) {
  return over_limit("separate ranges of array tasks", tasks.runs().size(), limits::kArrayRanges);
}

Fault fault_in(const StepRequest& r) {
  return first_of({
      zero_among({r.min_nodes, r.max_nodes, r.tasks, r.tasks_per_node, r.cpus_per_task}),
      unless(!r.max_nodes || r.min_nodes.value_or(1) <= *r.max_nodes, "the range of --nodes runs backwards"),
      unless(is_time_limit(r.time_limit), "a time limit is out of range"),
      text_fault("step name bytes", r.name, limits::kNameBytes),
      text_fault("GPU model bytes", r.gpus ? r.gpus->model : "", limits::kNameBytes),
      unless(r.tasks_on_required.empty() || r.tasks_on_required.size() == r.required_nodes.size(),
             "the task counts do not match the list of nodes"),
      unless(std::all_of(r.tasks_on_required.begin(), r.tasks_on_required.end(),
                         [](std::uint32_t tasks) { return tasks > 0 && tasks <= limits::kTasksPerNode; }),
             "a node's task count is out of range"),
  });
}

}  // namespace allot::core
