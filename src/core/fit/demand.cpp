#include "core/fit/demand.h"

#include <limits>

#include "core/fit/bisect.h"
#include "model/limits.h"

namespace allot::core {
namespace {

constexpr std::uint32_t kAnyNumber = std::numeric_limits<std::uint32_t>::max();

// Products of what users ask for stop growing here, far above any node, and so cannot overflow.
std::uint64_t times(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t kCeiling = std::uint64_t{1} << 48;
  return b != 0 && a > kCeiling / b ? kCeiling : a * b;
}

std::uint32_t narrowed(std::uint64_t count) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, kAnyNumber));
}

// Admission refuses what does not parse. An older allot may have stored it, and then no node passes.
Constraint constraint_of(std::string_view text) {
  return parse_constraint(text).value_or(Constraint{.each_node = {.feature = std::string(text)}});
}

}  // namespace

std::int64_t gpus_of_model(const Node& node, std::string_view model) {
  return std::count_if(node.gpus.begin(), node.gpus.end(),
                       [&](const std::string& each) { return model.empty() || each == model; });
}

std::uint32_t usable_threads(const ResourceRequest& request, const Node& node) {
  std::uint64_t threads = std::min(node.threads_per_core, request.threads_per_core.value_or(kAnyNumber));
  if (request.tasks_per_core) {
    threads = std::min(threads, times(*request.tasks_per_core, request.cpus_per_task.value_or(1)));
  }
  return narrowed(threads);
}

Demand::Demand(const ResourceRequest& request, const Bounds& bounds, Breadth breadth)
    : request_(request), bounds_(bounds), constraint_(constraint_of(request.constraint)), breadth_(breadth) {
  count_tasks_and_gpus();
  count_nodes();
}

Demand Demand::on_fewest_nodes() const {
  Demand narrow = *this;
  narrow.breadth_ = Breadth::fewest_nodes;
  return narrow;
}

Demand Demand::preferring() const {
  Demand choosy = *this;
  choosy.constraint_ = both(constraint_, constraint_of(request_.prefer));
  choosy.count_nodes();
  return choosy;
}

void Demand::count_tasks_and_gpus() {
  const auto& gpus = request_.gpus;
  total_.tasks = request_.tasks.value_or(0);
  if (!request_.tasks) least_.tasks = request_.tasks_per_node.value_or(1);
  if (gpus && gpus->per == GpuRequest::Per::job) total_.gpus = gpus->count;

  if (const auto each = request_.tasks_per_gpu; each && !gpus) {
    total_.gpus = narrowed(divide_up(std::max(total_.tasks, 1U), *each));
  } else if (each && !request_.tasks && gpus->per == GpuRequest::Per::job) {
    total_.tasks = narrowed(times(gpus->count, *each));
  } else if (each && !request_.tasks && gpus->per == GpuRequest::Per::node) {
    least_.tasks = std::max(1U, narrowed(times(gpus->count, *each)));
  }
  least_.gpus = total_.gpus > 0 ? 1 : 0;
}

void Demand::count_nodes() {
  min_nodes_ = request_.min_nodes.value_or(1);
  max_nodes_ = request_.max_nodes.value_or(kAnyNumber);
  // Every node has at least one task, and at least one of the job's GPUs.
  if (total_.tasks > 0) max_nodes_ = std::min(max_nodes_, total_.tasks);
  if (total_.gpus > 0) max_nodes_ = std::min(max_nodes_, total_.gpus);
  min_nodes_ = std::max({std::min(min_nodes_, max_nodes_), narrowed(request_.required_nodes.size()),
                         narrowed(constraint_.counted_nodes()), bounds_.min_nodes});
  max_nodes_ = std::min(max_nodes_, bounds_.max_nodes.value_or(kAnyNumber));
}

bool Demand::suits(const Node& node) const {
  const auto& excluded = request_.excluded_nodes;
  return node.sockets >= request_.sockets_per_node.value_or(1) &&
         node.cores_per_socket >= request_.cores_per_socket.value_or(1) &&
         node.threads_per_core >= request_.threads_per_core.value_or(1) &&
         node.tmp_disk_mib >= request_.tmp_disk_mib &&
         std::find(excluded.begin(), excluded.end(), node.name) == excluded.end() &&
         constraint_.each_node.passes(node.features);
}

std::uint64_t Demand::gpus_for(Load load) const {
  if (!request_.gpus) return load.gpus;
  const std::uint64_t count = request_.gpus->count;
  switch (request_.gpus->per) {
    case GpuRequest::Per::node: return count;
    case GpuRequest::Per::task: return times(count, load.tasks);
    case GpuRequest::Per::socket: return times(count, request_.sockets_per_node.value_or(1));
    case GpuRequest::Per::job: break;
  }
  return load.gpus;
}

std::uint64_t Demand::memory_for(const Node& node, std::uint64_t cpus, std::uint64_t gpus) const {
  if (!request_.memory) return 0;
  const auto [per, mib] = *request_.memory;
  const std::uint64_t all =
      std::min({node.memory_mib, bounds_.max_memory_per_node_mib.value_or(node.memory_mib),
                times(bounds_.max_memory_per_cpu_mib.value_or(node.memory_mib), node.cpus())});
  if (mib == 0) return all;
  if (per == MemoryRequest::Per::node) return times(mib, 1);
  if (per == MemoryRequest::Per::gpu) return times(mib, gpus);
  const std::uint64_t for_tasks = times(mib, cpus);
  if (!exclusive()) return for_tasks;
  // It gets every CPU, and memory for each as far as that goes.
  return std::max(for_tasks, std::min(times(mib, node.cpus()), all));
}

Amounts Demand::need(const Node& node, Load load) const {
  const std::uint64_t gpus = gpus_for(load);
  const std::uint64_t wanted =
      std::max({times(request_.overcommit ? 1 : load.tasks, request_.cpus_per_task.value_or(1)),
                times(gpus, request_.cpus_per_gpu.value_or(0)),
                std::uint64_t{request_.min_cpus_per_node.value_or(1)}});
  const std::uint32_t threads = usable_threads(request_, node);
  std::uint64_t cores = divide_up(wanted, threads);
  std::uint64_t memory_mib = memory_for(node, times(cores, threads), gpus);
  if (const auto each = bounds_.max_memory_per_cpu_mib) {
    cores = std::max(cores, divide_up(divide_up(memory_mib, *each), node.threads_per_core));
  }
  if (exclusive()) cores = std::max<std::uint64_t>(cores, node.cores());
  // What the partition forbids is as good as more than the node has.
  if (memory_mib > bounds_.max_memory_per_node_mib.value_or(memory_mib)) memory_mib += node.memory_mib;
  return {.cpus = static_cast<std::int64_t>(times(cores, node.threads_per_core)),
          .memory_mib = static_cast<std::int64_t>(memory_mib),
          .gpus = static_cast<std::int64_t>(gpus)};
}

std::optional<Load> Demand::most(const Node& node, const Amounts& free) const {
  const std::uint64_t task_ceiling = std::min<std::uint64_t>(
      {std::max(total_.tasks, least_.tasks), request_.tasks_per_node.value_or(kAnyNumber),
       times(request_.tasks_per_socket.value_or(kAnyNumber), node.sockets), limits::kTasksPerNode});
  if (task_ceiling < least_.tasks || !free.covers(need(node, least_))) return std::nullopt;
  // Each amount depends on the tasks or on the GPUs, or is the larger of the two, so they can be sought
  // apart.
  const auto tasks = largest_fitting(least_.tasks, task_ceiling, [&](std::uint64_t count) {
    return free.covers(need(node, {narrowed(count), least_.gpus}));
  });
  const auto gpus = largest_fitting(1, total_.gpus, [&](std::uint64_t count) {
    return free.covers(need(node, {least_.tasks, narrowed(count)}));
  });
  return Load{narrowed(tasks), narrowed(gpus)};
}

}  // namespace allot::core
