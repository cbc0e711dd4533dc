#include "cli/common/refusal_text.h"

#include <fmt/core.h>

#include "base/overloaded.h"
#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/console.h"

namespace allot::cli {
namespace {

constexpr std::string_view kNoSuchConfiguration = "Requested node configuration is not available";

// The line that Slurm's controller sends ahead of its refusal of a job, if any.
std::string slurm_preamble(const Rejection& rejection, const ResourceRequest& asked) {
  const bool has_shape = asked.sockets_per_node || asked.cores_per_socket || asked.threads_per_core;
  switch (rejection.cause) {
    case Cause::unknown_partition: return "invalid partition specified: " + printable(rejection.subject);
    case Cause::cpus_per_task:
    case Cause::tasks_per_node:
    case Cause::cpus_per_node: return "CPU count per node can not be satisfied";
    case Cause::memory_per_node:
    case Cause::memory_per_cpu: return "Memory specification can not be satisfied";
    case Cause::tmp_disk: return "Temporary disk specification can not be satisfied";
    case Cause::node_layout:
      return has_shape ? "Socket, core and/or thread specification can not be satisfied" : "";
    default: return "";
  }
}

// Where a step's refusal differs from a job's.
std::string_view step_message(Cause cause) {
  switch (cause) {
    case Cause::cpus_per_task:
    case Cause::cpus_per_node:
    case Cause::tasks_per_node: return slurm_message(Cause::task_count);
    case Cause::memory_per_node:
    case Cause::memory_per_cpu:
    case Cause::memory_per_gpu: return "Memory required by task is not available";
    case Cause::unknown_node: return kNoSuchConfiguration;
    default: return slurm_message(cause);
  }
}

std::string time_text(std::uint64_t minutes) { return format_duration(Minutes{minutes}); }

// `place` ends the sentence: " in partition main".
std::string explain_size(const Rejection& rejection, std::string_view place) {
  const auto sentence = [&](auto text, std::string_view what) {
    return fmt::format("asked for {} {}, and the most{} is {}", text(rejection.asked), what, place,
                       text(rejection.allowed));
  };
  const auto count = [](std::uint64_t value) { return value; };
  switch (rejection.cause) {
    case Cause::time_limit: return sentence(time_text, "of time");
    case Cause::node_count: return sentence(count, "nodes");
    case Cause::task_count: return sentence(count, "tasks");
    case Cause::cpus_per_task: return sentence(count, "CPUs per task");
    case Cause::cpus_per_node: return sentence(count, "CPUs per node");
    case Cause::tasks_per_node: return sentence(count, "tasks per node");
    case Cause::memory_per_node: return sentence(format_size_exact, "of memory per node");
    case Cause::memory_per_cpu: return sentence(format_size_exact, "of memory per CPU");
    case Cause::memory_per_gpu: return sentence(format_size_exact, "of memory per GPU");
    case Cause::tmp_disk: return sentence(format_size_exact, "of temporary disk");
    case Cause::node_layout:
      return fmt::format(
          "no node{} that is not excluded has the sockets, cores and threads asked for; "
          "`sinfo -No '%N %z'` shows them",
          place);
    default: return "";
  }
}

std::string explain_gpus(const Rejection& rejection) {
  return fmt::format(
      "asked for {} GPU{}{}, and {}", rejection.asked, rejection.asked == 1 ? "" : "s",
      rejection.subject.empty() ? "" : " of model " + printable(rejection.subject),
      rejection.allowed == 0 ? "there is none" : fmt::format("the most is {}", rejection.allowed));
}

std::string explain_within(const Rejection& rejection, std::string_view default_place) {
  std::string subject = printable(rejection.subject);
  const auto no_such = [&](std::string_view what) {
    return fmt::format("there is no {} \"{}\"", what, subject);
  };
  switch (rejection.cause) {
    case Cause::unknown_partition: return no_such("partition");
    case Cause::unknown_node: return no_such("node") + std::string(default_place);
    case Cause::unknown_feature: return no_such("node with the feature");
    case Cause::unknown_reservation: return no_such("reservation");
    case Cause::unknown_licence: return no_such("license");
    case Cause::nodes_unavailable: return subject.empty() ? "" : "drained or down: " + subject;
    case Cause::gpus: return explain_gpus(rejection);
    case Cause::deadline:
      return "the job cannot end by its deadline; give a shorter --time or a later --deadline";
    case Cause::over_limit:
      return fmt::format("{}: {} is over the limit of {}", subject, rejection.asked, rejection.allowed);
    case Cause::malformed:
    case Cause::unavailable: return subject;
    default: return explain_size(rejection, subject.empty() ? default_place : " in partition " + subject);
  }
}

std::string spell(const MemoryRequest& memory) {
  using Per = MemoryRequest::Per;
  const auto* unit = memory.per == Per::cpu ? "-per-cpu" : (memory.per == Per::gpu ? "-per-gpu" : "");
  return fmt::format("--mem{}={}", unit, format_size_exact(memory.mib));
}

std::string spell(const GpuRequest& gpus) {
  const std::string amount = (gpus.model.empty() ? "" : gpus.model + ":") + std::to_string(gpus.count);
  switch (gpus.per) {
    case GpuRequest::Per::job: return "--gpus=" + amount;
    case GpuRequest::Per::task: return "--gpus-per-task=" + amount;
    case GpuRequest::Per::socket: return "--gpus-per-socket=" + amount;
    case GpuRequest::Per::node: break;
  }
  return "--gres=gpu:" + amount;
}

std::string spell_nodes(const ResourceRequest& resources) {
  if (!resources.min_nodes) return "";
  const std::uint32_t max = resources.max_nodes.value_or(*resources.min_nodes);
  return fmt::format("--nodes={}{}", *resources.min_nodes,
                     max > *resources.min_nodes ? fmt::format("-{}", max) : "");
}

// What can make a request too large, as options. Each has a fixed place, which is empty if it is not asked
// for.
std::vector<std::string> size_options(const JobRequest& request) {
  const auto text = [](std::string_view option, const std::string& value) {
    return value.empty() ? "" : fmt::format("--{}={}", option, value);
  };
  const auto count = [&](std::string_view option, std::optional<std::uint32_t> value) {
    return text(option, value ? std::to_string(*value) : "");
  };
  const auto time = [&](std::string_view option, std::optional<Minutes> value) {
    return text(option, value ? format_duration(*value) : "");
  };
  const ResourceRequest& r = request.resources;
  return {
      text("partition", join(request.partitions, ",")),
      spell_nodes(r),
      count("ntasks", r.tasks),
      count("ntasks-per-node", r.tasks_per_node),
      count("cpus-per-task", r.cpus_per_task),
      count("mincpus", r.min_cpus_per_node),
      r.memory ? spell(*r.memory) : "",
      r.gpus ? spell(*r.gpus) : "",
      count("cpus-per-gpu", r.cpus_per_gpu),
      count("ntasks-per-gpu", r.tasks_per_gpu),
      count("ntasks-per-core", r.tasks_per_core),
      count("ntasks-per-socket", r.tasks_per_socket),
      count("sockets-per-node", r.sockets_per_node),
      count("cores-per-socket", r.cores_per_socket),
      count("threads-per-core", r.threads_per_core),
      text("tmp", r.tmp_disk_mib > 0 ? format_size_exact(r.tmp_disk_mib) : ""),
      text("constraint", r.constraint),
      text("nodelist", compress_hostlist(r.required_nodes)),
      text("exclude", compress_hostlist(r.excluded_nodes)),
      text("reservation", request.reservation),
      text("licenses", request.licences),
      time("time", request.time_limit),
      time("time-min", request.time_min),
  };
}

// Options that were not given are left out, since the controller fills in defaults, unless the refusal is
// about a default.
std::string nearest_text(const JobRequest& asked, const JobRequest& nearest) {
  const auto before = size_options(asked);
  const auto after = size_options(nearest);
  std::vector<std::string> changed;
  std::vector<std::string> dropped;
  std::vector<std::string> added;
  for (std::size_t at = 0; at < before.size(); ++at) {
    if (before[at] == after[at]) continue;
    if (after[at].empty()) {
      dropped.push_back(before[at]);
    } else {
      (before[at].empty() ? added : changed).push_back(after[at]);
    }
  }
  if (changed.empty() && dropped.empty()) changed = added;
  std::vector<std::string> parts;
  if (!changed.empty()) parts.push_back(join(changed, " "));
  if (!dropped.empty()) parts.push_back("without " + join(dropped, " "));
  return printable(join(parts, ", "));
}

}  // namespace

std::string_view slurm_message(Cause cause) {
  switch (cause) {
    case Cause::resources:
    case Cause::priority:
    case Cause::step_must_wait: return "Requested nodes are busy";
    case Cause::dependency:
    case Cause::dependency_failed: return "Job dependency problem";
    case Cause::begin_time:
    case Cause::array_throttle: return "Immediate execution impossible, resources not available";
    case Cause::held_by_user:
    case Cause::held_by_admin: return "Job is in held state, pending scheduler release";
    case Cause::nodes_unavailable: return "Required node not available (down, drained or reserved)";
    case Cause::unknown_partition: return "Invalid partition name specified";
    case Cause::unknown_node: return "Invalid node name specified";
    case Cause::unknown_feature: return "Invalid feature specification";
    case Cause::unknown_reservation: return "Requested reservation is invalid";
    case Cause::unknown_licence: return "Invalid license specification";
    case Cause::time_limit:
    case Cause::deadline: return "Requested time limit is invalid (missing or exceeds some limit)";
    case Cause::node_count: return "Node count specification invalid";
    case Cause::task_count: return "More processors requested than permitted";
    case Cause::cpus_per_task:
    case Cause::cpus_per_node:
    case Cause::tasks_per_node:
    case Cause::memory_per_node:
    case Cause::memory_per_cpu:
    case Cause::memory_per_gpu:
    case Cause::tmp_disk:
    case Cause::node_layout: return kNoSuchConfiguration;
    case Cause::gpus: return "Invalid generic resource (gres) specification";
    case Cause::circular_dependency: return "Circular job dependency";
    case Cause::over_limit: return "Pathname of a file, directory or other parameter too long";
    case Cause::malformed: return "Invalid argument";
    case Cause::unknown_job:
    case Cause::unknown_step: return "Invalid job id specified";
    case Cause::access_denied: return "Access/permission denied";
    case Cause::already_finished: return "Job/step already completing or completed";
    case Cause::not_pending: return "Job is no longer pending execution";
    case Cause::not_running: return "Job is pending execution";
    case Cause::not_suspended: return "Job is not suspended";
    case Cause::job_suspended: return "Job is current suspended, requested operation disabled";
    case Cause::not_requeueable: return "Requested operation is presently disabled";
    case Cause::not_an_array: return "Invalid job array specification";
    case Cause::reason_required: return "You must specify a reason when DOWNING or DRAINING a node";
    case Cause::unavailable: return "Resource temporarily unavailable";
    default: break;
  }
  return "Unspecified error";
}

std::string slurm_message(const CallFailure& failure) {
  const auto of_refusal = [](const Refusal& refusal) {
    const Rejection& first = refusal.rejections.front();
    std::string message(slurm_message(first.cause));
    const bool vague = first.cause == Cause::malformed || first.cause == Cause::unavailable ||
                       first.cause == Cause::over_limit;
    if (const std::string details = explain(first); vague && !details.empty()) message += ": " + details;
    return message;
  };
  return std::visit(Overloaded{[](const Error& error) { return error.message; }, of_refusal}, failure);
}

std::string explain(const Rejection& rejection) { return explain_within(rejection, ""); }

std::vector<std::string> refusal_lines(std::string_view lead, const Refusal& refusal,
                                       const JobRequest* asked) {
  std::vector<std::string> lines;
  const auto add = [&](std::string line) {
    if (!line.empty()) lines.push_back(std::move(line));
  };
  const Rejection& first = refusal.rejections.front();
  const bool for_step = asked == nullptr;
  if (!for_step) add(slurm_preamble(first, asked->resources));
  if (first.cause != Cause::gpus) {
    add(fmt::format("{}: {}", lead, for_step ? step_message(first.cause) : slurm_message(first.cause)));
  } else if (first.allowed > 0) {
    add(fmt::format("{}: {}", lead, kNoSuchConfiguration));
  } else {
    add(std::string(slurm_message(first.cause)));  // Slurm's command sees this by itself, and has no lead
  }
  for (Rejection rejection : refusal.rejections) {
    // A step is measured against its job, whatever the partition.
    if (for_step && !explain_size(rejection, "").empty()) rejection.subject.clear();
    add(explain_within(rejection, for_step ? " in this job" : ""));
  }
  if (!refusal.choices.empty()) add("choose from: " + printable(join(refusal.choices, ", ")));
  if (!for_step && refusal.nearest) {
    const std::string options = nearest_text(*asked, *refusal.nearest);
    if (!options.empty()) add("nearest request that fits: " + options);
  }
  return lines;
}

void print_failure(std::string_view lead, const CallFailure& failure, const JobRequest* asked) {
  if (const auto* refusal = std::get_if<Refusal>(&failure)) {
    for (const std::string& line : refusal_lines(lead, *refusal, asked)) print_error(line);
  } else {
    print_error(fmt::format("{}: {}", lead, slurm_message(failure)));
  }
}

}  // namespace allot::cli
