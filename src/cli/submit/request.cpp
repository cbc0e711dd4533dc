#include "cli/submit/request.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <set>

#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/submit/corrections.h"
#include "cli/submit/links.h"
#include "model/limits.h"

namespace allot::cli::submit {
namespace {

using Checked = Result<void, Mistake>;

void warn(const Options& options, std::string_view message) {
  if (!options.quiet) print_warning(printable(message));
}

JobKind kind_of(const Options& options) {
  if (options.program == Program::sbatch) return JobKind::batch;
  return options.allocation.no_shell ? JobKind::detached : JobKind::attended;
}

std::string default_name(const Options& options) {
  if (options.batch.wrap) return "wrap";
  if (options.allocation.no_shell) return "no-shell";
  if (options.program == Program::salloc) return "interactive";
  if (options.command.empty()) return "sbatch";
  const std::string& path = options.command.front();
  return path.substr(path.rfind('/') + 1);
}

Checked check_folder(const Options& options, const std::string& folder) {
  struct stat status{};
  const bool found = ::stat(folder.c_str(), &status) == 0;
  if (found && !S_ISDIR(status.st_mode)) errno = ENOTDIR;
  if (found && S_ISDIR(status.st_mode) && ::access(folder.c_str(), X_OK) == 0) return {};
  const Error error = fail_errno("cannot work in " + folder).value();
  // An earlier job of a pipeline may make the folder. If none does, this one fails when it starts.
  if (error.system_code == ENOENT && !options.job.dependency.conditions.empty()) {
    warn(options, fmt::format("the working folder {} does not exist yet", folder));
    return {};
  }
  return mistake(
      {error.message, correct_unexpanded(options.job.work_dir).value_or("create it, or change --chdir")});
}

// As in Slurm, "-N2 --cores-per-socket=4" with no task count means a task for each core.
void imply_tasks(const Options& options, ResourceRequest& resources) {
  if (!resources.min_nodes || resources.tasks || resources.tasks_per_node || !options.hint.empty()) return;
  std::uint64_t tasks = *resources.min_nodes;
  for (const auto factor :
       {resources.sockets_per_node, resources.cores_per_socket, resources.threads_per_core}) {
    if (!factor) continue;
    tasks = std::min<std::uint64_t>(tasks * *factor, INT_MAX);
    resources.tasks = static_cast<std::uint32_t>(tasks);
  }
}

// Slurm's rules for counts that disagree.
Checked reconcile_counts(const Options& options, ResourceRequest& resources) {
  std::vector<std::string>& named = resources.required_nodes;
  drop_repeats(named);
  if (resources.max_nodes && named.size() > *resources.max_nodes) {
    return mistake({fmt::format("invalid number of nodes (-N {}-{})", named.size(), *resources.max_nodes),
                    fmt::format("--nodelist names {} nodes, and the job gets all of them", named.size())});
  }
  if (options.distribution.kind == Distribution::Kind::arbitrary && named.empty()) {
    return mistake(
        {"With Arbitrary distribution you need to specify a nodelist or hostfile with the -w option"});
  }
  if (!resources.tasks) return {};
  const std::uint32_t tasks = *resources.tasks;
  if (const auto nodes = std::max<std::size_t>(resources.min_nodes.value_or(1), named.size());
      nodes > tasks) {
    warn(options, fmt::format("can't run {0} processes on {1} nodes, setting nnodes to {0}", tasks, nodes));
    resources.min_nodes = resources.max_nodes = tasks;
    if (named.size() > tasks) named.resize(tasks);
  }
  if (resources.max_nodes) resources.max_nodes = std::min(*resources.max_nodes, tasks);
  return {};
}

// The cluster would refuse these too, but could only blame its own size.
Checked check_contradictions(const Options& options, const ResourceRequest& resources) {
  const auto refused = [&](Cause cause, std::string why) {
    return mistake(
        {fmt::format("{}: {}", failure_lead(options.program), slurm_message(cause)), std::move(why)});
  };
  const std::set<std::string> excluded(resources.excluded_nodes.begin(), resources.excluded_nodes.end());
  for (const std::string& name : resources.required_nodes) {
    if (excluded.contains(name))
      return refused(Cause::unknown_node, name + " is in both --nodelist and --exclude");
  }
  if (!resources.tasks || !resources.tasks_per_node || !resources.max_nodes) return {};
  const std::uint64_t room = std::uint64_t{*resources.tasks_per_node} * *resources.max_nodes;
  if (*resources.tasks <= room) return {};
  return refused(
      Cause::node_layout,
      fmt::format("--nodes={} and --ntasks-per-node={} make {} tasks, and --ntasks is {}; leave one out",
                  *resources.max_nodes, *resources.tasks_per_node, room, *resources.tasks));
}

Checked check_gpus(const ResourceRequest& resources) {
  const bool memory_per_gpu = resources.memory && resources.memory->per == MemoryRequest::Per::gpu;
  if (resources.gpus || resources.tasks_per_gpu || (!memory_per_gpu && !resources.cpus_per_gpu)) return {};
  return mistake({std::string(slurm_message(Cause::gpus)),
                  fmt::format("--{}-per-gpu needs a request for GPUs, such as --gpus=1",
                              memory_per_gpu ? "mem" : "cpus")});
}

Checked check_times(const Options& options) {
  const JobRequest& job = options.job;
  if (!job.time_min || !job.time_limit || *job.time_min <= *job.time_limit) return {};
  return mistake({fmt::format("{}: Invalid time-min specification (exceeds job's time or other limits)",
                              failure_lead(options.program)),
                  "--time-min can be at most --time, which is " + format_duration(*job.time_limit)});
}

// Only a terminal is warned, so nobody else pays for the question.
void check_switches(const Options& options) {
  if (!options.job.resources.switches || ::isatty(STDERR_FILENO) == 0) return;
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (cluster && cluster->site.switches.empty())
    warn(options, "--switches has no effect: this cluster declares no switches");
}

void add_labels(const Options& options, JobLabels& labels) {
  if (options.program == Program::sbatch) labels.command = join(options.command, " ");
  if (options.program == Program::srun && !options.command.empty()) labels.command = options.command.front();
  for (std::string* text : {&labels.command, &labels.submit_line}) {
    text->resize(std::min(text->size(), limits::kCommandLineBytes));
  }
  labels.submit_host = this_host();
  labels.submit_session = static_cast<std::uint32_t>(::getsid(0));
}

}  // namespace

std::string this_host() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

Result<std::string, Mistake> current_folder() {
  std::array<char, PATH_MAX> path{};
  if (::getcwd(path.data(), path.size()) != nullptr) return path.data();
  return mistake({fail_errno("cannot find the current folder").value().message, "change to one that exists"});
}

Result<std::string, Mistake> working_folder(const Options& options) {
  const std::string& given = options.job.work_dir;
  if (given.starts_with('/')) return given;
  auto current = current_folder();
  if (!current || given.empty()) return current;
  return *current + (current->ends_with('/') ? "" : "/") + given;
}

Result<JobRequest, Mistake> make_job_request(const Options& options) {
  JobRequest request = options.job;
  request.kind = kind_of(options);
  request.requeue_left_to_site = options.origins.requeue == Origin::unset;
  if (request.name.empty()) request.name = default_name(options);
  auto folder = working_folder(options);
  ALLOT_TRY(folder);
  if (!options.job.work_dir.empty()) ALLOT_TRY(check_folder(options, *folder));
  request.work_dir = std::move(*folder);
  note_link_targets(options, request);
  imply_tasks(options, request.resources);
  ALLOT_TRY(reconcile_counts(options, request.resources));
  ALLOT_TRY(check_contradictions(options, request.resources));
  ALLOT_TRY(check_gpus(request.resources));
  ALLOT_TRY(check_times(options));
  check_switches(options);
  add_labels(options, request.labels);
  return request;
}

Result<void, Mistake> check_cluster(const Options& options) {
  const auto names = [&](std::string_view cluster) {
    return std::ranges::any_of(options.clusters,
                               [&](const auto& name) { return equals_ignoring_case(name, cluster); });
  };
  if (options.clusters.empty() || names("all")) return {};
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster)
    return mistake({fmt::format("{}: {}", failure_lead(options.program), slurm_message(cluster.error()))});
  if (names(cluster->site.name)) return {};
  return mistake({fmt::format("No cluster '{}' known by database.", options.clusters.front()),
                  fmt::format("this cluster is {0}; write --clusters={0}, or leave the option out",
                              cluster->site.name)});
}

}  // namespace allot::cli::submit
