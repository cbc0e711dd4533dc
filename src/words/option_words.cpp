#include "words/option_words.h"

#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"

namespace allot {
namespace {

std::string spell_nodes(const ResourceRequest& resources) {
  if (!resources.min_nodes) return "";
  const std::uint32_t max = resources.max_nodes.value_or(*resources.min_nodes);
  return fmt::format("--nodes={}{}", *resources.min_nodes,
                     max > *resources.min_nodes ? fmt::format("-{}", max) : "");
}

}  // namespace

std::string as_option(const MemoryRequest& memory) {
  using Per = MemoryRequest::Per;
  const auto* unit = memory.per == Per::cpu ? "-per-cpu" : (memory.per == Per::gpu ? "-per-gpu" : "");
  return fmt::format("--mem{}={}", unit, format_size_exact(memory.mib));
}

std::string as_option(const GpuRequest& gpus) {
  const std::string amount = (gpus.model.empty() ? "" : gpus.model + ":") + std::to_string(gpus.count);
  switch (gpus.per) {
    case GpuRequest::Per::job: return "--gpus=" + amount;
    case GpuRequest::Per::task: return "--gpus-per-task=" + amount;
    case GpuRequest::Per::socket: return "--gpus-per-socket=" + amount;
    case GpuRequest::Per::node: break;
  }
  return "--gres=gpu:" + amount;
}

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
      r.memory ? as_option(*r.memory) : "",
      r.gpus ? as_option(*r.gpus) : "",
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

}  // namespace allot
