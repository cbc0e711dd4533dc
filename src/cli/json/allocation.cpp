#include "cli/json/allocation.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/text/hostlist.h"
#include "cli/json/values.h"

namespace allot::cli::json {
namespace {

// By the steps on one node. As in Slurm, the batch script uses nothing.
struct Use {
  std::vector<std::uint32_t> cpus;  // may repeat
  std::uint64_t own_memory_mib = 0;
  bool shares_memory = false;  // a step has none of its own, and so may use all the job's
};

std::unordered_map<std::string_view, Use> use_by_node(const std::vector<Step>& steps) {
  std::unordered_map<std::string_view, Use> by_node;
  for (const Step& step : steps) {
    if (step.id == StepId::batch) continue;
    for (const Share& share : step.placement) {
      Use& use = by_node[share.node];
      const auto cpus = share.cpus.values();
      use.cpus.insert(use.cpus.end(), cpus.begin(), cpus.end());
      use.own_memory_mib += share.memory_mib;
      use.shares_memory |= share.memory_mib == 0;
    }
  }
  return by_node;
}

bool touches_core(const IndexSet& cpus, const Node& node, std::uint32_t core) {
  for (std::uint32_t thread = 0; thread < node.threads_per_core; ++thread) {
    if (cpus.contains(core * node.threads_per_core + thread)) return true;
  }
  return false;
}

void write_socket(Writer& out, const Node& node, std::uint32_t socket, const IndexSet& held,
                  const IndexSet& used) {
  out.integer("index", socket);
  out.open_list("cores");
  for (std::uint32_t index = 0; index < node.cores_per_socket; ++index) {
    const std::uint32_t core = socket * node.cores_per_socket + index;
    std::vector<std::string> status{touches_core(held, node, core) ? "ALLOCATED" : "UNALLOCATED"};
    if (touches_core(used, node, core)) status.emplace_back("IN_USE");
    out.object({}, [&] {
      out.integer("index", index);
      out.texts("status", status);
    });
  }
  out.close();
}

// `view` is null for a node that has left the site since.
void write_share(Writer& out, const Share& share, const Use& use, const NodeView* view) {
  const IndexSet used = IndexSet::of(use.cpus);
  out.text("name", share.node);
  out.integer("cpus/count", share.cpus.size());
  out.integer("cpus/used", used.size());
  out.integer("memory/used",
              use.shares_memory ? share.memory_mib : std::min(use.own_memory_mib, share.memory_mib));
  out.integer("memory/allocated", share.memory_mib);
  out.list("sockets", [&] {
    for (std::uint32_t socket = 0; view != nullptr && socket < view->node->sockets; ++socket)
      out.object({}, [&] { write_socket(out, *view->node, socket, share.cpus, used); });
  });
}

// Open MPI's launcher reads as the text arrives, and needs "count" before "allocation".
void write_resources(Writer& out, const wire::QueueRow& row, const NodeIndex& nodes) {
  const Placement& placement = row.job.run->placement;
  const ResourceRequest& asked = row.job.request().resources;
  auto uses = use_by_node(row.steps);
  out.texts("select_type", {"CR_CORE_MEMORY"});  // jobs get whole cores, and memory is set aside
  out.integer("nodes/count", placement.size());
  out.texts("nodes/select_type", {"ONE_ROW"});  // no two jobs share a core
  out.text("nodes/list", compress_hostlist(node_names(placement)));
  out.flag("nodes/whole", asked.exclusive);
  out.list("nodes/allocation", [&] {
    for (std::size_t index = 0; index < placement.size(); ++index) {
      const Share& share = placement[index];
      out.object({}, [&] {
        out.integer("index", index);
        write_share(out, share, uses[share.node], nodes.find(share.node));
      });
    }
  });
  out.integer("cpus", totals(placement).cpus);
  amount(out, "threads_per_core", asked.threads_per_core);
}

// "gpu:a100:2(IDX:0-1)", with the model if the GPUs that it holds are all of one.
std::string gpus_held(const Share& share, const NodeView* view) {
  if (share.gpus.empty()) return "";
  std::string model;
  if (view != nullptr && share.gpus.back() < view->node->gpus.size()) {
    const std::vector<std::string>& models = view->node->gpus;
    const std::string& first = models[share.gpus.front()];
    const auto held = share.gpus.values();
    const auto is_alike = [&](std::uint32_t gpu) { return models[gpu] == first; };
    if (!first.empty() && std::all_of(held.begin(), held.end(), is_alike)) model = first + ':';
  }
  return fmt::format("gpu:{}{}(IDX:{})", model, share.gpus.size(), share.gpus.to_string());
}

}  // namespace

void write_allocation(Writer& out, const wire::QueueRow& row, const NodeIndex& nodes) {
  const auto& run = row.job.run;
  if (run) {
    out.object("job_resources", [&] { write_resources(out, row, nodes); });
  } else {
    out.null("job_resources");
  }
  out.list("gres_detail", [&] {
    if (!run || totals(run->placement).gpus == 0) return;
    for (const Share& share : run->placement) out.text({}, gpus_held(share, nodes.find(share.node)));
  });
}

}  // namespace allot::cli::json
