#include <fmt/core.h>

#include <algorithm>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/refusal/parts.h"

namespace allot::cli::refusal {
namespace {

bool is_a_mistake(const Rejection& rejection) {
  switch (rejection.cause) {
    case Cause::unknown_partition:
    case Cause::unknown_node:
    case Cause::unknown_feature:
    case Cause::unknown_reservation:
    case Cause::unknown_licence:
    case Cause::unknown_account:
    case Cause::unknown_qos:
    case Cause::unknown_job:
    case Cause::dependency:
    case Cause::circular_dependency:
    case Cause::bad_constraint:
    case Cause::bad_licences:
    case Cause::over_limit:
    case Cause::malformed:
    case Cause::access_denied: return true;
    default: return false;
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
      text("prefer", r.prefer),
      text("nodelist", compress_hostlist(r.required_nodes)),
      text("exclude", compress_hostlist(r.excluded_nodes)),
      text("reservation", request.reservation),
      text("licenses", request.licences),
      time("time", request.time_limit),
      time("time-min", request.time_min),
  };
}

}  // namespace

std::string outlook_text(const Refusal& refusal) {
  const auto& all = refusal.rejections;
  if (std::ranges::all_of(all, is_a_mistake)) return "";
  if (std::ranges::count(all, Outlook::never, &Rejection::outlook) > 0) return "waiting will not help";
  return all.front().cause == Cause::policy_limit
             ? "waiting helps: submit it again when some of those jobs have ended"
             : "waiting may help: submit it again later";
}

std::string narrowing_text(const Refusal& refusal, const JobRequest& asked) {
  const Cause cause = refusal.rejections.back().cause;
  if (cause < Cause::node_count || cause > Cause::tmp_disk) return "";
  std::vector<std::string> options;
  if (!asked.resources.constraint.empty()) options.emplace_back("--constraint");
  if (!asked.resources.required_nodes.empty()) options.emplace_back("--nodelist");
  if (!asked.resources.excluded_nodes.empty()) options.emplace_back("--exclude");
  if (!asked.reservation.empty()) options.emplace_back("--reservation");
  return options.empty() ? "" : "that is with the job's " + join(options, " and ");
}

std::string alternatives_text(const std::vector<Alternative>& alternatives) {
  std::vector<std::string> ways;
  for (const Alternative& each : alternatives) {
    std::vector<std::string> options;
    if (!each.partition.empty()) options.push_back("--partition=" + each.partition);
    if (!each.qos.empty()) options.push_back("--qos=" + each.qos);
    if (!each.account.empty()) options.push_back("--account=" + each.account);
    if (!options.empty()) ways.push_back(join(options, " "));
  }
  return printable(join(ways, ", or "));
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

}  // namespace allot::cli::refusal
