#include "cli/srun/launch.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/os/starting.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/attach.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/srun/hooks.h"
#include "cli/srun/plan/mpi_plan.h"

namespace allot::cli::srun {
namespace {

namespace session = wire::session;
using submit::CpuBind;
using submit::Mistake;

tl::unexpected<Mistake> mistake(const Error& error) { return submit::mistake({error.message}); }

// What every node's tasks are made from.
struct Blueprint {
  const Work& work;
  const StepFacts& facts;
  std::vector<TaskStreams> streams;
  jobenv::Environment variables;  // the step's own
  Command hook_prefix;
  std::vector<Command> commands;  // by rank, for --multi-prog
  std::vector<Node> hardware;     // only if --cpu-bind needs it
  bool append = false;
  MpiPlan mpi;
};

Command joined(Command first, const Command& second, std::size_t skipped = 0) {
  first.insert(first.end(), second.begin() + static_cast<std::ptrdiff_t>(skipped), second.end());
  return first;
}

Result<std::vector<Node>> hardware_for(const submit::Options& options) {
  const CpuBind::Kind kind = options.step.cpu_bind.kind;
  if (kind == CpuBind::Kind::unspecified || kind == CpuBind::Kind::none) return std::vector<Node>{};
  auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) return fail(slurm_message(cluster.error()));
  if (!cluster->daemon.binds_cpus && !options.quiet) {
    print_warning("--cpu-bind has no effect, since this cluster's hardware is claimed and not real");
  }
  return std::move(cluster->site.nodes);
}

Result<Blueprint, Mistake> draw_up(const Work& work, const StepFacts& facts, MpiSupport site_mpi) {
  const submit::Options& options = work.options;
  auto prefix = task_hook_prefix(options.step);
  if (!prefix) return mistake(prefix.error());
  auto hardware = hardware_for(options);
  if (!hardware) return mistake(hardware.error());
  auto commands =
      work.multi_prog ? work.multi_prog->commands(task_count(facts.layout)) : std::vector<Command>{};
  ALLOT_TRY(commands);
  return Blueprint{
      .work = work,
      .facts = facts,
      .streams = plan_streams(options, facts, work.work_dir),
      .variables = step_variables(options, facts, work.context.umask, ::getpriority(PRIO_PROCESS, 0)),
      .hook_prefix = std::move(*prefix),
      .commands = std::move(*commands),
      .hardware = std::move(*hardware),
      .append = options.open_mode_given ? options.job.files.append : facts.job.request().files.append,
      .mpi = plan_mpi(options.step, site_mpi, facts, static_cast<std::uint32_t>(fresh_token()))};
}

Result<std::vector<session::Task>> tasks_on(const Blueprint& plan, const NodeTasks& node) {
  const submit::Options& options = plan.work.options;
  const auto hardware = std::find_if(plan.hardware.begin(), plan.hardware.end(),
                                     [&](const Node& each) { return each.name == node.share.node; });
  const auto cpus = bind_tasks(node, options.step.cpu_bind, options.job.resources.cpus_per_task.value_or(1),
                               hardware != plan.hardware.end() ? *hardware : Node{});
  ALLOT_TRY(cpus);
  std::vector<session::Task> tasks;
  for (const std::uint32_t rank : node.ranks) {
    const TaskStreams& streams = plan.streams[rank];
    session::Task task{
        .rank = rank,
        .environment = joined(task_variables(rank, tasks.size()), mpi_task_variables(plan.mpi, rank)),
        .input = streams.input.route,
        .output = streams.output.route,
        .error = streams.error.route,
        .cpus = cpus->empty() ? IndexSet{} : (*cpus)[tasks.size()]};
    if (!plan.commands.empty())
      task.command = joined(joined(plan.hook_prefix, plan.commands[rank]), options.command, 1);
    if (options.step.cpu_bind.verbose) {
      print_note(fmt::format("cpu-bind: {}, task {}: CPUs {}", node.share.node, rank,
                             (task.cpus.empty() ? node.share.cpus : task.cpus).to_string()));
    }
    tasks.push_back(std::move(task));
  }
  return tasks;
}

session::StartTasks start_message(const Blueprint& plan, std::size_t node_index,
                                  std::vector<session::Task> tasks) {
  const submit::Options& options = plan.work.options;
  session::StartTasks start{.step = plan.facts.step.id,
                            .command = joined(plan.hook_prefix, options.command),
                            .tasks = std::move(tasks),
                            .context = plan.work.context,
                            .work_dir = plan.work.work_dir,
                            .append = plan.append,
                            .unbuffered = options.step.unbuffered,
                            .mpi = plan.mpi.support};
  jobenv::Environment& environment = start.context.environment;
  environment = jobenv::overlay(std::move(environment),
                                joined(plan.variables, mpi_step_variables(plan.mpi, plan.facts)));
  environment =
      jobenv::overlay(std::move(environment), node_variables(plan.facts.layout[node_index], node_index));
  if (options.step.pty && start.tasks.front().rank == 0)
    start.terminal = terminal_size().value_or(session::Resize{});
  return start;
}

// A step starts on all its nodes or on none.
Result<std::vector<NodeLink>> connect_to_nodes(const StepFacts& facts, SignalQueue& signals) {
  using Links = Result<std::vector<NodeLink>>;
  Pending<Links> connecting{[run = facts.step.run, layout = facts.layout]() -> Links {
    std::vector<std::string> nodes;
    nodes.reserve(layout.size());
    for (const NodeTasks& node : layout) nodes.push_back(node.share.node);
    auto connections = attach_all(run, nodes);
    if (!connections) return fail("Task launch failed on node " + connections.error().message);
    std::vector<NodeLink> links;
    links.reserve(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i)
      links.push_back({nodes[i], layout[i].ranks, std::move((*connections)[i])});
    return links;
  }};
  auto links = connecting.await(signals);
  if (!links) return fail(fmt::format("Cancelled pending job step with signal {}", links.error().signal));
  return std::move(*links);
}

Result<std::vector<NodeLink>> start_tasks(const Blueprint& plan, SignalQueue& signals) {
  const StepFacts& facts = plan.facts;
  std::vector<std::vector<session::Task>> tasks;
  for (const NodeTasks& node : facts.layout) {
    auto on_node = tasks_on(plan, node);
    ALLOT_TRY(on_node);
    tasks.push_back(std::move(*on_node));
  }
  auto links = connect_to_nodes(facts, signals);
  ALLOT_TRY(links);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    NodeLink& link = (*links)[i];
    link.takes_input = std::any_of(tasks[i].begin(), tasks[i].end(), [](const session::Task& task) {
      return task.input.kind == session::Route::Kind::relay;
    });
    if (plan.work.options.verbosity > 0) {
      print_note(fmt::format("launching StepId={}.{} on host {}, {}", number(facts.job.id),
                             number(facts.step.id), link.node, tasks_phrase(link.ranks)));
    }
    link.send(start_message(plan, i, std::move(tasks[i])));
  }
  return links;
}

OutputStyle style_of(const Blueprint& plan) {
  const submit::StepOptions& step = plan.work.options.step;
  // A prompt has no newline, and a lone task has nobody to mix its lines with.
  const bool conversation = plan.streams.size() == 1 && ::isatty(STDOUT_FILENO) != 0;
  return {.label = step.label && !step.pty,
          .unbuffered = step.unbuffered || step.pty || conversation,
          .append = plan.append,
          .raw_terminal = step.pty && ::isatty(STDERR_FILENO) != 0};
}

struct OwnEnds {
  InputSource input;
  OutputRelay output;
};

Result<OwnEnds> open_own_ends(const std::vector<TaskStreams>& streams, OutputStyle style) {
  auto input = InputSource::open(streams);
  ALLOT_TRY(input);
  auto output = OutputRelay::open(streams, style, STDOUT_FILENO, STDERR_FILENO);
  ALLOT_TRY(output);
  return OwnEnds{std::move(*input), std::move(*output)};
}

// Opening a FIFO waits for its other end, and Ctrl-C or the job's SIGTERM must end that wait.
Result<OwnEnds> open_unless_interrupted(const Blueprint& plan, SignalQueue& signals) {
  const auto names_a_file = [](const TaskStreams& task) {
    return !task.input.local_file.empty() || !task.output.local_file.empty() ||
           !task.error.local_file.empty();
  };
  if (std::ranges::none_of(plan.streams, names_a_file)) return open_own_ends(plan.streams, style_of(plan));
  Pending<Result<OwnEnds>> opening{
      [streams = plan.streams, style = style_of(plan)] { return open_own_ends(streams, style); }};
  auto ends = opening.await(signals);
  if (!ends)
    return fail(fmt::format("got signal {} while waiting to open the step's files", ends.error().signal));
  return std::move(*ends);
}

Result<StepOutcome> carry_out(const Blueprint& plan, SignalQueue& signals) {
  const submit::Options& options = plan.work.options;
  allow_many_descriptors();  // with -l, also a file for each task. The tasks' own limit has been noted by now
  auto ends = open_unless_interrupted(plan, signals);
  ALLOT_TRY(ends);
  if (const auto prolog = run_step_hook(options.step.prolog, options.command, plan.variables); !prolog) {
    return fail(fmt::format("srun prolog failed {}. Aborting step.", prolog.error().message));
  }
  auto links = start_tasks(plan, signals);
  ALLOT_TRY(links);
  const StepOutcome outcome =
      RunningStep{options, plan.facts,    std::move(*links), std::move(ends->input), std::move(ends->output),
                  signals, plan.mpi.world}
          .follow();
  if (const auto epilog = run_step_hook(options.step.epilog, options.command, plan.variables); !epilog) {
    print_error("srun epilog failed " + epilog.error().message);
  }
  return outcome;
}

}  // namespace

Result<StepOutcome, Mistake> run_step(const Work& work, wire::StepCreated created, SignalQueue& signals) {
  auto layout = lay_out_tasks(created.step.placement, work.options.distribution,
                              work.options.job.resources.required_nodes);
  if (!layout) return mistake(layout.error());
  const UserId owner = created.job.user();
  const StepFacts facts{
      std::move(created.job), std::move(created.step), std::move(created.cluster),       user_name(owner),
      std::move(*layout),     work.outside_job,        std::move(created.caller_address)};
  const auto plan = draw_up(work, facts, created.mpi);
  ALLOT_TRY(plan);
  const auto outcome = carry_out(*plan, signals);
  if (!outcome) return mistake(outcome.error());
  return *outcome;
}

}  // namespace allot::cli::srun
