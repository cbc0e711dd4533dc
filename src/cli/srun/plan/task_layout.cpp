#include "cli/srun/plan/task_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text/strings.h"

namespace allot::cli::srun {
namespace {

using submit::CpuBind;
using submit::Distribution;
using Positions = std::vector<std::uint32_t>;  // in the list of the step's CPUs on a node

// Goes round the nodes, and gives each up to `hand` tasks at a time.
void deal(TaskLayout& layout, std::uint32_t hand) {
  std::vector<NodeTasks*> open;
  for (NodeTasks& node : layout) open.push_back(&node);
  for (std::uint32_t rank = 0; !open.empty();) {
    for (NodeTasks* node : open) {
      for (std::uint32_t i = 0; i < hand && node->ranks.size() < node->share.tasks; ++i)
        node->ranks.push_back(rank++);
    }
    std::erase_if(open, [](const NodeTasks* node) { return node->ranks.size() == node->share.tasks; });
  }
}

void follow_hosts(TaskLayout& layout, const std::vector<std::string>& hosts, std::uint32_t tasks) {
  std::map<std::string_view, std::vector<std::uint32_t>> ranks;
  for (std::uint32_t rank = 0; rank < std::min<std::size_t>(tasks, hosts.size()); ++rank)
    ranks[hosts[rank]].push_back(rank);
  for (NodeTasks& node : layout) node.ranks = ranks[node.share.node];
}

// "0x3" is positions 0 and 1.
std::optional<Positions> parse_mask(std::string_view text) {
  if (starts_with_ignoring_case(text, "0x")) text.remove_prefix(2);
  Positions positions;
  std::uint32_t first = 0;
  const std::string digits = to_lower(text);
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, first += 4) {
    const std::size_t value = std::string_view("0123456789abcdef").find(*digit);
    if (value == std::string_view::npos) return std::nullopt;
    for (std::uint32_t bit = 0; bit < 4; ++bit) {
      if ((value >> bit & 1) != 0) positions.push_back(first + bit);
    }
  }
  return positions.empty() ? std::nullopt : std::optional(positions);
}

// "0,2*3": an entry may be repeated. Stops at `wanted` entries.
Result<std::vector<Positions>> parse_list(const CpuBind& binding, std::size_t wanted, std::size_t cpus) {
  std::vector<Positions> entries;
  for (const std::string_view item : split(binding.list, ',')) {
    const std::size_t star = item.find('*');
    const auto times = star == std::string_view::npos ? 1 : parse_u32(item.substr(star + 1));
    std::optional<Positions> entry;
    if (binding.kind == CpuBind::Kind::mask) {
      entry = parse_mask(item.substr(0, star));
    } else if (const auto position = parse_u32(item.substr(0, star))) {
      entry = Positions{*position};
    }
    if (!entry || !times) return fail(fmt::format("--cpu-bind: '{}' names no CPU", printable(item)));
    if (entry->back() >= cpus) {
      return fail(fmt::format("--cpu-bind: '{}' is outside the step's CPUs, which count from 0 to {}", item,
                              cpus - 1));
    }
    entries.insert(entries.end(), std::min<std::size_t>(*times, wanted - entries.size()), *entry);
  }
  if (entries.empty()) return fail("--cpu-bind: the list of CPUs is empty");
  return entries;
}

// How many consecutive CPUs make up what the tasks are bound to.
std::uint32_t unit_size(CpuBind::Kind kind, const Node& hardware) {
  if (kind == CpuBind::Kind::cores) return hardware.threads_per_core;
  const bool wide = kind == CpuBind::Kind::sockets || kind == CpuBind::Kind::ldoms;
  return wide ? hardware.threads_per_core * hardware.cores_per_socket : 1;
}

Positions slice(const std::vector<std::uint32_t>& cpus, std::size_t task, std::uint32_t width,
                std::uint32_t unit) {
  std::set<std::uint32_t> units;
  for (std::size_t i = 0; i < std::min<std::size_t>(width, cpus.size()); ++i) {
    units.insert(cpus[(task * width + i) % cpus.size()] / unit);
  }
  Positions positions;
  for (std::uint32_t i = 0; i < cpus.size(); ++i) {
    if (units.contains(cpus[i] / unit)) positions.push_back(i);
  }
  return positions;
}

}  // namespace

Result<TaskLayout> lay_out_tasks(const Placement& placement, const Distribution& distribution,
                                 const std::vector<std::string>& hosts) {
  TaskLayout layout;
  for (const Share& share : placement) layout.push_back({share});
  const std::uint32_t tasks = totals(placement).tasks;
  switch (distribution.kind) {
    case Distribution::Kind::arbitrary: follow_hosts(layout, hosts, tasks); break;
    case Distribution::Kind::cyclic: deal(layout, 1); break;
    case Distribution::Kind::plane: deal(layout, std::max(distribution.plane_size, 1U)); break;
    case Distribution::Kind::block:
    case Distribution::Kind::unspecified: deal(layout, tasks); break;
  }
  for (const NodeTasks& node : layout) {
    if (node.ranks.size() != node.share.tasks)
      return fail("the distribution does not match the step's tasks on " + node.share.node);
  }
  return layout;
}

std::uint32_t task_count(const TaskLayout& layout) {
  std::size_t tasks = 0;
  for (const NodeTasks& node : layout) tasks += node.ranks.size();
  return static_cast<std::uint32_t>(tasks);
}

Result<std::vector<IndexSet>> bind_tasks(const NodeTasks& node, const CpuBind& binding,
                                         std::uint32_t cpus_per_task, const Node& hardware) {
  const std::vector<std::uint32_t> cpus = node.share.cpus.values();
  const std::size_t tasks = node.ranks.size();
  const bool uses_all = tasks > 1 && tasks * cpus_per_task == cpus.size();
  std::vector<IndexSet> bound;
  if (cpus.empty() || binding.kind == CpuBind::Kind::none) return bound;
  if (binding.kind == CpuBind::Kind::unspecified && !uses_all) return bound;

  std::vector<Positions> entries;
  if (binding.kind == CpuBind::Kind::map || binding.kind == CpuBind::Kind::mask) {
    auto listed = parse_list(binding, tasks, cpus.size());
    ALLOT_TRY(listed);
    entries = std::move(*listed);
  } else {
    const std::uint32_t unit = unit_size(binding.kind, hardware);
    // Tasks get cores of their own if there are enough.
    const std::uint32_t core = hardware.threads_per_core;
    const std::uint32_t whole_cores = (cpus_per_task + core - 1) / core * core;
    const bool spread = binding.kind == CpuBind::Kind::cores && tasks * whole_cores <= cpus.size();
    for (std::size_t task = 0; task < tasks; ++task) {
      entries.push_back(slice(cpus, task, spread ? whole_cores : cpus_per_task, unit));
    }
  }
  for (std::size_t task = 0; task < tasks; ++task) {
    std::vector<std::uint32_t> own;
    for (const std::uint32_t position : entries[task % entries.size()]) own.push_back(cpus[position]);
    bound.push_back(IndexSet::of(std::move(own)));
  }
  return bound;
}

}  // namespace allot::cli::srun
