// What a job asks for, as the user wrote it, and what it is given.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/index_set.h"

namespace allot {

struct MemoryRequest {
  enum class Per : std::uint8_t { node, cpu, gpu };
  Per per = Per::node;
  std::uint64_t mib = 0;  // 0 asks for all of each node's memory

  friend auto operator<=>(const MemoryRequest&, const MemoryRequest&) = default;
  static void fields(auto& s, auto& f) { f(1, s.per)(2, s.mib); }
};

struct GpuRequest {
  enum class Per : std::uint8_t { node, job, task, socket };
  Per per = Per::node;
  std::uint32_t count = 0;
  std::string model;  // empty for any

  friend auto operator<=>(const GpuRequest&, const GpuRequest&) = default;
  static void fields(auto& s, auto& f) { f(1, s.per)(2, s.count)(3, s.model); }
};

// An absent member was not asked for. A present count is at least 1.
struct ResourceRequest {
  std::optional<std::uint32_t> min_nodes;
  std::optional<std::uint32_t> max_nodes;  // "-N 2" sets both
  std::optional<std::uint32_t> tasks;
  std::optional<std::uint32_t> tasks_per_node;
  std::optional<std::uint32_t> cpus_per_task;
  std::optional<std::uint32_t> min_cpus_per_node;
  std::optional<MemoryRequest> memory;  // admission fills in the partition's default
  std::optional<GpuRequest> gpus;
  std::optional<std::uint32_t> cpus_per_gpu;
  std::optional<std::uint32_t> tasks_per_gpu;
  std::optional<std::uint32_t> tasks_per_core;
  std::optional<std::uint32_t> tasks_per_socket;
  std::optional<std::uint32_t> sockets_per_node;
  std::optional<std::uint32_t> cores_per_socket;
  std::optional<std::uint32_t> threads_per_core;  // use at most this many; --hint=nomultithread is 1
  std::uint64_t tmp_disk_mib = 0;
  bool exclusive = false;
  bool overcommit = false;  // the tasks on a node share the CPUs of one task
  std::string constraint;
  std::vector<std::string> required_nodes;
  std::vector<std::string> excluded_nodes;
  std::string prefer;  // a further constraint, dropped if the job would have to wait for it
  std::optional<std::uint32_t> switches;  // it waits for nodes under at most this many leaf switches
  // Set by admission: the names of those that its folder and its files lie on. It needs nodes that have them.
  std::vector<std::string> file_systems;

  friend auto operator<=>(const ResourceRequest&, const ResourceRequest&) = default;
  static void fields(auto& s, auto& f) {
    f(1, s.min_nodes)(2, s.max_nodes)(3, s.tasks)(4, s.tasks_per_node)(5, s.cpus_per_task);
    f(6, s.min_cpus_per_node)(7, s.memory)(8, s.gpus)(9, s.cpus_per_gpu)(10, s.tasks_per_gpu);
    f(11, s.tasks_per_core)(12, s.tasks_per_socket)(13, s.sockets_per_node)(14, s.cores_per_socket);
    f(15, s.threads_per_core)(16, s.tmp_disk_mib)(17, s.exclusive)(18, s.overcommit)(19, s.constraint);
    f(20, s.required_nodes)(21, s.excluded_nodes)(22, s.prefer)(23, s.switches)(24, s.file_systems);
  }
};

// Sums over all of a job's nodes: Slurm's "TRES".
struct Totals {
  std::uint32_t nodes = 0;
  std::uint32_t tasks = 0;
  std::uint32_t cpus = 0;
  std::uint64_t memory_mib = 0;
  std::uint32_t gpus = 0;
  std::optional<std::uint64_t> billing;  // by the partition's weights; if absent, it is `cpus`

  static void fields(auto& s, auto& f) {
    f(1, s.nodes)(2, s.tasks)(3, s.cpus)(4, s.memory_mib)(5, s.gpus)(6, s.billing);
  }
};

// What a job or a step holds on one node. CPUs are numbered core by core: core * threads_per_core + thread.
struct Share {
  std::string node;
  std::uint32_t tasks = 0;
  IndexSet cpus;
  std::uint64_t memory_mib = 0;
  IndexSet gpus;

  static void fields(auto& s, auto& f) { f(1, s.node)(2, s.tasks)(3, s.cpus)(4, s.memory_mib)(5, s.gpus); }
};

// In the cluster's node order. The first node leads: it runs the batch script.
using Placement = std::vector<Share>;

[[nodiscard]] Totals totals(const Placement& placement);
[[nodiscard]] std::vector<std::string> node_names(const Placement& placement);
// On any one node.
[[nodiscard]] std::uint64_t most_memory_mib(const Placement& placement);
// Null if the placement has nothing on that node.
[[nodiscard]] const Share* share_on(const Placement& placement, std::string_view node);

}  // namespace allot
