#include "cli/srun/plan/step_request.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text/repeats.h"
#include "model/limits.h"

namespace allot::cli::srun {
namespace {

using submit::Mistake;
using submit::mistake;
using submit::Options;
using submit::Origin;

std::string step_name(const Options& options) {
  if (options.origins.name == Origin::command_line && !options.job.name.empty()) return options.job.name;
  const std::string& program = options.command.front();
  return program.substr(program.rfind('/') + 1, limits::kNameBytes);
}

// The job's shares that -x and -r leave, those that -w names first.
std::vector<const Share*> usable_shares(const StepRequest& request, const Placement& placement) {
  const std::set<std::string> excluded(request.excluded_nodes.begin(), request.excluded_nodes.end());
  const std::set<std::string> required(request.required_nodes.begin(), request.required_nodes.end());
  std::vector<const Share*> shares;
  for (std::size_t i = request.relative.value_or(0); i < placement.size(); ++i) {
    if (!excluded.contains(placement[i].node)) shares.push_back(&placement[i]);
  }
  std::stable_partition(shares.begin(), shares.end(),
                        [&](const Share* share) { return required.contains(share->node); });
  return shares;
}

// -c without a task count runs as many tasks as the CPUs allow.
std::uint32_t tasks_that_fit(const std::vector<const Share*>& shares, std::uint32_t cpus_per_task) {
  std::uint64_t tasks = 0;
  for (const Share* share : shares) tasks += std::max<std::uint64_t>(share->cpus.size() / cpus_per_task, 1);
  return static_cast<std::uint32_t>(tasks);
}

// What srun has only inherited describes the whole job, and sets nothing aside.
std::optional<GpuRequest> typed_gpus(const Options& options) {
  const ResourceRequest& asked = options.job.resources;
  if (asked.gpus && options.origins.gpus == Origin::command_line) {
    if (asked.gpus->per != GpuRequest::Per::socket) return asked.gpus;
    const std::uint64_t count = std::uint64_t{asked.gpus->count} * asked.sockets_per_node.value_or(1);
    return GpuRequest{GpuRequest::Per::node,
                      static_cast<std::uint32_t>(std::min<std::uint64_t>(count, UINT32_MAX)),
                      asked.gpus->model};
  }
  const submit::Deferred& typed = options.deferred;
  const bool asks_for_none =
      std::ranges::any_of(std::array{&typed.gres, &typed.gpus, &typed.gpus_per_node, &typed.gpus_per_socket,
                                     &typed.gpus_per_task},
                          [](const auto* option) { return option->origin == Origin::command_line; });
  return asks_for_none ? std::optional{GpuRequest{}} : std::nullopt;
}

StepRequest as_typed(const Options& options) {
  const ResourceRequest& asked = options.job.resources;
  const submit::StepOptions& step = options.step;
  StepRequest request{.name = step_name(options),
                      .min_nodes = asked.min_nodes,
                      .max_nodes = asked.max_nodes,
                      .tasks = asked.tasks,
                      .tasks_per_node = asked.tasks_per_node,
                      .cpus_per_task = asked.cpus_per_task,
                      .required_nodes = asked.required_nodes,
                      .excluded_nodes = asked.excluded_nodes,
                      .relative = step.relative,
                      .time_limit = options.job.time_limit,
                      .exact = asked.cpus_per_task || ((step.exact || asked.exclusive) && !step.whole),
                      .overlap = step.overlap || step.interactive || step.external_launcher,
                      .overcommit = asked.overcommit || step.external_launcher,
                      .gpus = typed_gpus(options)};
  drop_repeats(request.required_nodes);
  if (options.origins.memory == Origin::command_line) request.memory = asked.memory;
  if (step.interactive) request.min_nodes = request.max_nodes = request.tasks = 1;
  return request;
}

// An arbitrary distribution has task i on the i-th host of -w.
void count_tasks_on_hosts(const Options& options, StepRequest& request) {
  const std::vector<std::string>& hosts = options.job.resources.required_nodes;
  if (options.distribution.kind != submit::Distribution::Kind::arbitrary || hosts.size() < request.tasks)
    return;
  std::map<std::string, std::uint32_t> counts;
  for (std::uint32_t rank = 0; rank < request.tasks.value_or(0); ++rank) ++counts[hosts[rank]];
  request.required_nodes.clear();
  for (const auto& [host, tasks] : counts) {
    request.required_nodes.push_back(host);
    request.tasks_on_required.push_back(tasks);
  }
  request.min_nodes = request.max_nodes = counts.size();
}

void limit_nodes_to_tasks(ShapedStep& step) {
  StepRequest& request = step.request;
  if (!request.tasks) return;
  if (request.min_nodes > request.tasks) {
    step.warnings.push_back(fmt::format("can't run {0} processes on {1} nodes, setting nnodes to {0}",
                                        *request.tasks, *request.min_nodes));
  }
  request.min_nodes = std::min(request.min_nodes, request.tasks);
  if (request.max_nodes) request.max_nodes = std::min(request.max_nodes, request.tasks);
}

// As in Slurm, a task count outranks --ntasks-per-node, even if only the first was inherited.
void drop_unreachable_tasks_per_node(ShapedStep& step, std::size_t nodes) {
  StepRequest& request = step.request;
  if (!request.tasks || !request.tasks_per_node || *request.tasks <= *request.tasks_per_node * nodes) return;
  step.warnings.push_back(fmt::format(
      "can't honor --ntasks-per-node set to {} which doesn't match the requested tasks {} with the "
      "number of requested nodes {}. Ignoring --ntasks-per-node.",
      *request.tasks_per_node, *request.tasks, nodes));
  request.tasks_per_node.reset();
}

Result<void, Mistake> check_nodes(const Options& options, const StepRequest& request, std::size_t usable,
                                  std::size_t allocated) {
  const std::uint32_t wanted = request.min_nodes.value_or(1);
  if (wanted <= usable) return {};
  const bool inherited = options.origins.nodes == Origin::environment;
  std::vector<std::string> lines;
  if (request.relative) {
    lines = {fmt::format("--relative and {} option incompatible with count of allocated nodes ({}+{}>{})",
                         inherited ? "SLURM_JOB_NUM_NODES" : "--nodes", *request.relative, wanted,
                         allocated)};
  } else if (usable == 0) {
    lines = {"Hostlist is empty!  Can't run job."};
  } else {
    lines = {fmt::format("Only allocated {} nodes asked for {}", usable, wanted)};
    if (usable < allocated) lines.emplace_back("Are required nodes explicitly excluded?");
  }
  if (inherited && usable > 0) lines.push_back(fmt::format("the node count is the job's; add -N {}", usable));
  return mistake(std::move(lines));
}

}  // namespace

Result<ShapedStep, Mistake> step_within(const Options& options, const Job& job) {
  const Placement& placement = job.run->placement;
  const auto& gpus = options.job.resources.gpus;
  if (gpus && gpus->count > 0 && totals(placement).gpus == 0) {
    return mistake(
        {"Invalid generic resource (gres) specification", fmt::format("job {} has no GPUs", number(job.id))});
  }
  ShapedStep step{as_typed(options)};
  StepRequest& request = step.request;
  count_tasks_on_hosts(options, request);
  limit_nodes_to_tasks(step);
  // As in Slurm, a -w that names more nodes than the step may have is a list to take the first ones from.
  const auto most_nodes = request.max_nodes ? request.max_nodes : request.tasks;
  if (most_nodes && request.required_nodes.size() > *most_nodes) request.required_nodes.resize(*most_nodes);

  auto shares = usable_shares(request, placement);
  ALLOT_TRY(check_nodes(options, request, shares.size(), placement.size()));
  if (!request.min_nodes) {
    const std::size_t named = request.required_nodes.size();
    const auto all = static_cast<std::uint32_t>(named > 0 && !request.tasks ? named : shares.size());
    request.max_nodes = std::min(all, request.tasks.value_or(all));
    request.min_nodes = named > 0 ? 1 : request.max_nodes;
  }
  shares.resize(std::min<std::size_t>(shares.size(), request.max_nodes.value_or(shares.size())));
  if (!request.tasks && !request.tasks_per_node && request.cpus_per_task) {
    request.tasks = tasks_that_fit(shares, *request.cpus_per_task);
  }
  drop_unreachable_tasks_per_node(step, shares.size());
  return step;
}

StepRequest step_filling(const Options& options, const Job& job) {
  const ResourceRequest& asked = job.request().resources;
  const Totals all = totals(job.run->placement);
  StepRequest request{.name = step_name(options),
                      .min_nodes = all.nodes,
                      .max_nodes = all.nodes,
                      .tasks = all.tasks,
                      .cpus_per_task = asked.cpus_per_task,
                      .overlap = options.step.overlap,
                      .overcommit = asked.overcommit};
  if (asked.exclusive && asked.cpus_per_task && !asked.tasks && !asked.tasks_per_node) {
    request.tasks = tasks_that_fit(usable_shares(request, job.run->placement), *asked.cpus_per_task);
  }
  count_tasks_on_hosts(options, request);
  return request;
}

void forget_inherited(Options& options) {
  ResourceRequest& asked = options.job.resources;
  submit::Origins& origins = options.origins;
  const auto forget = [](Origin& origin, auto&... values) {
    if (origin != Origin::environment) return;
    origin = Origin::unset;
    (values.reset(), ...);
  };
  forget(origins.nodes, asked.min_nodes, asked.max_nodes);
  forget(origins.tasks, asked.tasks);
  forget(origins.tasks_per_node, asked.tasks_per_node);
  forget(origins.gpus, asked.gpus);
}

}  // namespace allot::cli::srun
