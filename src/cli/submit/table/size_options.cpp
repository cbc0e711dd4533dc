// The options that say how much a job needs, and of which nodes.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/submit/table/setters.h"
#include "words/job_spelling.h"

namespace allot::cli::submit {
namespace {

using Resources = ResourceRequest;
using Per = MemoryRequest::Per;

Applied set_nodes(const Setting& setting) {
  // Slurm takes "-N 0" for no count at all.
  const auto nodes = parse_node_count(setting.value == "0" ? "1" : setting.value);
  if (!nodes) return mistake({nodes.error().message, "--nodes takes a number, or a range such as 2-4"}, 255);
  setting.options.job.resources.min_nodes = nodes->min;
  setting.options.job.resources.max_nodes = nodes->max;
  return {};
}

template <Per Unit>
Applied set_memory(const Setting& setting) {
  const auto mib = parse_size_mib(setting.value);
  if (!mib) return invalid(setting, mib.error().message);
  auto& memory = setting.options.job.resources.memory;
  // A variable may be left over from elsewhere, so it replaces and is replaced without complaint.
  const bool typed =
      setting.origin != Origin::environment && setting.options.origins.memory != Origin::environment;
  if (memory && memory->per != Unit && typed) {
    return mistake({"--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.",
                    "give only one of them, counting both the script and the command line"},
                   1, Mistake::Form::fatal);
  }
  memory = MemoryRequest{Unit, *mib};
  setting.options.origins.memory = setting.origin;
  return {};
}

Applied set_tmp(const Setting& setting) {
  const auto mib = parse_size_mib(setting.value);
  if (!mib) return invalid(setting, mib.error().message);
  setting.options.job.resources.tmp_disk_mib = *mib;
  return {};
}

template <auto Member>
Applied set_time(const Setting& setting) {
  const auto limit = parse_time_limit(setting.value);
  if (!limit) return invalid(setting, limit.error().message);
  member_of(setting.options, Member) = *limit;
  return {};
}

template <auto Member>
Applied defer_gpus(const Setting& setting) {
  if (setting.value.empty()) return invalid(setting, "leave the option out to ask for no GPU");
  member_of(setting.options, Member) = {std::string(setting.value), setting.origin};
  return {};
}

// "SOCKETS[:CORES[:THREADS]]", each a number, a range or "*".
Applied set_node_shape(const Setting& setting) {
  Resources& resources = setting.options.job.resources;
  std::optional<std::string_view> rest = setting.value;
  for (auto* least :
       {&resources.sockets_per_node, &resources.cores_per_socket, &resources.threads_per_core}) {
    std::string_view part;
    if (rest) std::tie(part, rest) = cut(*rest, ':');
    *least = parse_count(cut(part, '-').first);
    if (*least == 0U || (!*least && !part.empty() && part != "*")) rest = "";
  }
  if (rest) return invalid(setting, "write SOCKETS[:CORES[:THREADS]], as in 2:8:1");
  return {};
}

Applied set_hint(const Setting& setting) {
  if (!one_of(setting, {"compute_bound", "memory_bound", "multithread", "nomultithread"})) {
    return mistake({fmt::format("unrecognized --hint argument \"{}\", see --hint=help", setting.value),
                    "choose from: compute_bound, memory_bound, multithread, nomultithread"},
                   1);
  }
  setting.options.hint = to_lower(setting.value);
  return {};
}

Applied set_exclusive(const Setting& setting) {
  const auto choice = one_of(setting, {"", "exclusive", "oversubscribe", "user", "mcs"});
  ALLOT_TRY(choice);
  setting.options.job.resources.exclusive = *choice <= 1;
  if (*choice >= 3)
    setting.options.warnings.push_back({fmt::format("--exclusive={} has no effect", setting.value)});
  return {};
}

Applied set_oversubscribe(const Setting& setting) {
  setting.options.job.resources.exclusive = false;
  setting.options.warnings.push_back({"--oversubscribe has no effect: jobs share nodes, but never CPUs"});
  return {};
}

// "NODES[:SOCKETS[:CORES]][,Pack]". Only the first level decides anything.
Applied set_distribution(const Setting& setting) {
  using Kind = Distribution::Kind;
  const auto wrong = [&] {
    return invalid(setting,
                   "write block, cyclic, arbitrary or plane=SIZE, perhaps followed by :block or :cyclic");
  };
  const std::string text = to_lower(setting.value);
  const auto [over_nodes, within_node] = cut(cut(text, ',').first, ':');
  const auto [word, size_text] = cut(over_nodes, '=');
  Distribution distribution{.text = std::string(setting.value)};
  if (word == "block" || word == "*") distribution.kind = Kind::block;
  if (word == "cyclic") distribution.kind = Kind::cyclic;
  if (word == "arbitrary" || word == "hostfile") distribution.kind = Kind::arbitrary;
  if (word == "plane") {
    const char* inherited = std::getenv("SLURM_DIST_PLANESIZE");
    const auto size = parse_u32(size_text.value_or(inherited != nullptr ? inherited : ""));
    if (size.value_or(0) == 0) return wrong();
    distribution = {Kind::plane, *size, "plane"};
  }
  if (distribution.kind == Kind::unspecified && word != "pack" && word != "nopack") return wrong();
  for (const auto level : split(within_node.value_or(""), ':')) {
    if (level != "*" && level != "block" && level != "cyclic" && level != "fcyclic") return wrong();
  }
  if ((within_node || text.ends_with("pack")) && setting.origin != Origin::environment) {
    setting.options.warnings.push_back(
        {"--distribution orders tasks over nodes; the rest of it has no effect"});
  }
  setting.options.distribution = std::move(distribution);
  return {};
}

// Slurm takes what is not a time for no time at all, and so that is no mistake here either.
Applied set_switch_wait(const Setting& setting) {
  std::optional<Seconds>& wait = setting.options.job.switch_wait;
  const std::string_view text = setting.value;
  const auto limit = parse_time_limit(text);
  if (!limit) {
    setting.options.warnings.push_back({"the wait for --switches has no effect: " + limit.error().message});
  } else if (!*limit) {
    wait = text.find_first_not_of("0:-") == text.npos ? Seconds{0} : std::chrono::days{365};
  } else {
    // A time limit is rounded up to minutes, and this is not.
    const bool has_seconds =
        std::count(text.begin(), text.end(), ':') > (text.find('-') == text.npos ? 0 : 1);
    const Seconds odd{has_seconds ? parse_u32(text.substr(text.rfind(':') + 1)).value_or(0) % 60 : 0};
    wait = **limit - (Minutes{1} - odd) % Minutes{1};
  }
  return {};
}

// "COUNT[@TIME]".
Applied set_switches(const Setting& setting) {
  const auto [most, wait] = cut(setting.value, '@');
  ALLOT_TRY(count<&Resources::switches>({setting.options, setting.name, most, setting.origin}));
  return wait ? set_switch_wait({setting.options, setting.name, *wait, setting.origin}) : Applied{};
}

template <auto Chosen, auto Replaced>
Applied choose_nodes(const Setting& setting) {
  member_of(setting.options, Replaced).clear();
  return store<Chosen>(setting);
}

constexpr Apply kTasksPerNode = tracked<&Origins::tasks_per_node, count<&Resources::tasks_per_node>>;

constexpr auto kOptions = std::to_array<OptionSpec>({
    {kAll, 't', "time", takes("TIME"), set_time<&JobRequest::time_limit>, "time limit: MINUTES or [D-]H:M:S"},
    {kAll, 0, "time-min", takes("TIME"), set_time<&JobRequest::time_min>, "a lower limit that would also do"},
    {kAll, 'N', "nodes", takes("N[-MAX]"), tracked<&Origins::nodes, set_nodes>, "number of nodes"},
    {kAll, 'n', "ntasks", takes("N"), tracked<&Origins::tasks, count<&Resources::tasks>>, "number of tasks"},
    {kAll, 0, "ntasks-per-node", takes("N"), kTasksPerNode, "tasks on each node"},
    {kAll, 0, "tasks-per-node", takes("N"), kTasksPerNode},
    {kAll, 0, "ntasks-per-socket", takes("N"), count<&Resources::tasks_per_socket>, "most tasks on a socket"},
    {kAll, 0, "ntasks-per-core", takes("N"), count<&Resources::tasks_per_core>, "most tasks on a core"},
    {kAll, 0, "ntasks-per-gpu", takes("N"), count<&Resources::tasks_per_gpu>, "tasks for each GPU"},
    {kAll, 0, "ntasks-per-tres", takes("N"), count<&Resources::tasks_per_gpu>},
    {kAll, 'c', "cpus-per-task", takes("N"),
     tracked<&Origins::cpus_per_task, count<&Resources::cpus_per_task>>, "CPUs for each task"},
    {kAll, 0, "cpus-per-gpu", takes("N"), count<&Resources::cpus_per_gpu>, "CPUs for each GPU"},
    {kAll, 0, "mincpus", takes("N"), count<&Resources::min_cpus_per_node>, "fewest CPUs on each node"},
    {kAll, 0, "mem", takes("SIZE"), set_memory<Per::node>, "memory on each node, as in 4G; 0 for all"},
    {kAll, 0, "mem-per-cpu", takes("SIZE"), set_memory<Per::cpu>, "memory for each CPU"},
    {kAll, 0, "mem-per-gpu", takes("SIZE"), set_memory<Per::gpu>, "memory for each GPU"},
    {kAll, 0, "gres", takes("gpu[:MODEL]:N", "gpu:"), defer_gpus<&Deferred::gres>, "GPUs on each node"},
    {kAll, 'G', "gpus", takes("[MODEL:]N"), defer_gpus<&Deferred::gpus>, "GPUs in all"},
    {kAll, 0, "gpus-per-node", takes("[MODEL:]N"), defer_gpus<&Deferred::gpus_per_node>, "GPUs on each node"},
    {kAll, 0, "gpus-per-socket", takes("[MODEL:]N"), defer_gpus<&Deferred::gpus_per_socket>,
     "GPUs for each socket"},
    {kAll, 0, "gpus-per-task", takes("[MODEL:]N"), defer_gpus<&Deferred::gpus_per_task>,
     "GPUs for each task"},
    {kAll, 0, "tmp", takes("SIZE"), set_tmp, "only nodes with this much temporary disk"},
    {kAll, 0, "exclusive", may_take("WHO"), tracked<&Origins::exclusive, set_exclusive>,
     "whole nodes; for a step, CPUs of its own"},
    {kAll, 's', "oversubscribe", flag(), set_oversubscribe, "undo --exclusive"},
    {kAll, 'O', "overcommit", flag(), set<&Resources::overcommit>, "let tasks share CPUs"},
    {kAll, 'm', "distribution", takes("HOW", "block cyclic arbitrary plane="), set_distribution,
     "order of tasks: block, cyclic, plane=N"},
    {kAll, 0, "hint", takes("HINT", "compute_bound memory_bound multithread nomultithread"), set_hint,
     "nomultithread uses one thread of each core"},
    {kAll, 0, "threads-per-core", takes("N"), count<&Resources::threads_per_core>,
     "threads to use of a core"},
    {kAll, 0, "cores-per-socket", takes("N"), count<&Resources::cores_per_socket>, "only nodes with as many"},
    {kAll, 0, "sockets-per-node", takes("N"), count<&Resources::sockets_per_node>, "only nodes with as many"},
    {kAll, 'B', "extra-node-info", takes("S:C:T"), set_node_shape, "sockets, cores and threads in one"},
    {kAll, 'C', "constraint", takes("FEATURES", Offer::features), store<&Resources::constraint>,
     "only nodes with these features: a&b, a|b, [a|b], a*2"},
    {kAll, 0, "prefer", takes("FEATURES", Offer::features), store<&Resources::prefer>,
     "such nodes, if they are free"},
    {kAll, 0, "switches", takes("N[@TIME]"), set_switches, "wait that long for nodes on at most N switches"},
    {kAll, 0, "max-switch-wait", takes("TIME"), set_switch_wait},  // for its variable
    {kAll, 'w', "nodelist", takes("NODES", Offer::nodes),
     choose_nodes<&Deferred::node_list, &Deferred::node_file>, "nodes that it must have"},
    {kAll, 'F', "nodefile", takes("FILE", Offer::files),
     choose_nodes<&Deferred::node_file, &Deferred::node_list>, "the same, from a file"},
    {kAll, 'x', "exclude", takes("NODES", Offer::nodes), store<&Deferred::excluded_nodes>,
     "nodes that it must not have"},
});

}  // namespace

std::span<const OptionSpec> size_options() { return kOptions; }

}  // namespace allot::cli::submit
