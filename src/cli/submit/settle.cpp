// What can be decided only once every source of options has been read.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/os/fd.h"
#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "cli/common/failure_text.h"
#include "cli/submit/misreadings.h"
#include "cli/submit/reading.h"
#include "words/job_spelling.h"

namespace allot::cli::submit {
namespace {

using Settled = Result<void, Mistake>;
using Names = std::vector<std::string>;

// For what only Slurm's controller notices, in the words of its refusal.
tl::unexpected<Mistake> refused(const Options& options, Cause cause, std::string_view text,
                                const Error& why) {
  return mistake({fmt::format("{}: {}", failure_lead(options.program), slurm_message(cause)),
                  correct_unexpanded(text).value_or(correct_typography(text).value_or(why.message))});
}

Settled settle_array(Options& options) {
  const std::string& text = options.deferred.array;
  if (text.empty()) return {};
  auto array = parse_array_spec(text);
  if (!array) return refused(options, Cause::not_an_array, text, array.error());
  options.job.array = std::move(*array);
  return {};
}

Settled settle_dependency(Options& options) {
  const std::string& text = options.deferred.dependency;
  auto dependency = parse_dependency(text);
  if (!dependency) return refused(options, Cause::dependency, text, dependency.error());
  options.job.dependency = std::move(*dependency);
  return {};
}

// Host lists, on one line or many. '#' begins a comment, and "n1*3" names a node three times.
Result<Names> read_node_file(const std::string& path) {
  constexpr std::size_t kMostBytes = 16 << 20;
  auto text = read_file(path, kMostBytes);
  ALLOT_TRY(text);
  Names names;
  for (const std::string_view line : split(without_bom(*text), '\n')) {
    const auto [list, times_text] = cut(trim(cut(line, '#').first), '*');
    if (list.empty()) continue;
    const auto listed = expand_hostlist(list);
    ALLOT_TRY(listed);
    const auto times = times_text ? parse_u32(*times_text) : 1;
    if (!times) return fail(fmt::format("{}: \"{}\" is not a list of nodes", path, trim(line)));
    if (names.size() + listed->size() * *times > kMaxHostlistSize)
      return fail(path + " names too many nodes");
    for (const std::string& name : *listed) names.insert(names.end(), *times, name);
  }
  if (names.empty()) return fail(path + " names no node");
  return names;
}

// A list with a slash is a file's name.
Settled settle_nodes(const Options& options, const std::string& list, const std::string& file, Names& names) {
  if (list.empty() && file.empty()) return {};
  const bool is_file = !file.empty() || list.find('/') != std::string::npos;
  auto read = is_file ? read_node_file(file.empty() ? list : file) : expand_hostlist(list);
  if (!read && is_file) return mistake({"Invalid --nodefile node file", read.error().message}, 255);
  if (!read) return refused(options, Cause::unknown_node, list, read.error());
  names = std::move(*read);
  return {};
}

// As in Slurm, SLURM_HOSTFILE names a host for each task, unless an option names the nodes.
Settled settle_host_file(Options& options) {
  constexpr const char* kFailure = "Failure getting NodeNames from hostfile";
  ResourceRequest& resources = options.job.resources;
  const char* file = std::getenv("SLURM_HOSTFILE");
  if (file == nullptr || *file == '\0' || !resources.required_nodes.empty()) return {};
  auto hosts = read_node_file(file);
  if (!hosts)
    return mistake({kFailure, hosts.error().message, "the name is from the variable SLURM_HOSTFILE"});
  if (resources.tasks > hosts->size()) {
    return mistake({"Too few NodeNames in Slurm Hostfile", kFailure,
                    fmt::format("{} names {} hosts for {} tasks", file, hosts->size(), *resources.tasks)});
  }
  resources.tasks = resources.tasks.value_or(hosts->size());
  hosts->resize(*resources.tasks);
  resources.required_nodes = std::move(*hosts);
  if (options.program == Program::srun)
    options.distribution = {Distribution::Kind::arbitrary, 1, "arbitrary"};
  return {};
}

struct GpuOption {
  std::string_view name;
  Deferred::Gpus Deferred::* typed;
  GpuRequest::Per per;
};
// A job has one request for GPUs. Of several that are given together, the first here says the most.
constexpr auto kGpuOptions = std::to_array<GpuOption>({
    {"gpus-per-node", &Deferred::gpus_per_node, GpuRequest::Per::node},
    {"gres", &Deferred::gres, GpuRequest::Per::node},
    {"gpus", &Deferred::gpus, GpuRequest::Per::job},
    {"gpus-per-socket", &Deferred::gpus_per_socket, GpuRequest::Per::socket},
    {"gpus-per-task", &Deferred::gpus_per_task, GpuRequest::Per::task},
});

// As in Slurm, "--gpus=8 --gpus-per-node=4" means two nodes, and "--gpus=8 --gpus-per-task=2" four tasks.
void combine_gpus(Options& options, const GpuRequest& further, std::string_view name) {
  ResourceRequest& resources = options.job.resources;
  const GpuRequest& chosen = *resources.gpus;
  if (chosen.per == GpuRequest::Per::node && further.per == GpuRequest::Per::job && !resources.min_nodes) {
    resources.min_nodes = resources.max_nodes = std::max(further.count / chosen.count, 1U);
  } else if (chosen.per == GpuRequest::Per::job && further.per == GpuRequest::Per::task && !resources.tasks) {
    resources.tasks = std::max(chosen.count / further.count, 1U);
  } else if (further != chosen) {
    options.warnings.push_back({fmt::format("--{} has no effect beside another option for GPUs", name)});
  }
}

Settled settle_gpus(Options& options) {
  auto& chosen = options.job.resources.gpus;
  for (const GpuOption& option : kGpuOptions) {
    const auto& [text, origin] = options.deferred.*option.typed;
    if (text.empty()) continue;
    const auto gpus = option.name == "gres" ? parse_gres(text) : parse_gpus(text, option.per);
    if (!gpus) {
      return mistake(
          {std::string(slurm_message(Cause::gpus)), correct_unexpanded(text).value_or(gpus.error().message)});
    }
    if (gpus->count == 0 || (chosen && origin == Origin::environment)) continue;
    if (chosen && options.origins.gpus != Origin::environment) {
      combine_gpus(options, *gpus, option.name);
    } else {
      chosen = *gpus;
      options.origins.gpus = origin;
    }
  }
  return {};
}

// A hint gives way to the options that say the same more exactly.
void settle_hint(Options& options) {
  ResourceRequest& resources = options.job.resources;
  if (options.hint.empty() || resources.threads_per_core || resources.tasks_per_core) return;
  if (options.hint != "multithread") resources.threads_per_core = 1;
}

}  // namespace

Result<void, Mistake> settle(Options& options) {
  const Deferred& deferred = options.deferred;
  ResourceRequest& resources = options.job.resources;
  ALLOT_TRY(settle_array(options));
  ALLOT_TRY(settle_dependency(options));
  ALLOT_TRY(settle_nodes(options, deferred.node_list, deferred.node_file, resources.required_nodes));
  ALLOT_TRY(settle_nodes(options, deferred.excluded_nodes, "", resources.excluded_nodes));
  ALLOT_TRY(settle_host_file(options));
  ALLOT_TRY(settle_gpus(options));
  settle_hint(options);
  warn_of_combinations(options);
  return {};
}

}  // namespace allot::cli::submit
