// A cluster's compute nodes and unfinished jobs at one moment, counted. Its size grows only with the number
// of partitions.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "model/job/job.h"
#include "model/site/cluster.h"

namespace allot {

// Each node is in one of these, and so is each unfinished job.
enum class NodeUse : std::uint8_t { idle, mixed, allocated, draining, drained, down, silent, off, booting };
enum class JobStage : std::uint8_t { pending, configuring, running, suspended, completing };
inline constexpr auto kNodeUseNames = std::to_array<std::string_view>(
    {"idle", "mixed", "allocated", "draining", "drained", "down", "silent", "off", "booting"});
inline constexpr auto kJobStageNames =
    std::to_array<std::string_view>({"pending", "configuring", "running", "suspended", "completing"});

struct NodeAmounts {
  std::uint64_t cpus = 0;
  std::uint64_t memory_mib = 0;
  std::uint64_t gpus = 0;

  static void fields(auto& s, auto& f) { f(1, s.cpus)(2, s.memory_mib)(3, s.gpus); }
};

struct NodeTally {
  std::vector<std::uint64_t> by_use;  // by NodeUse; see count_at()
  NodeAmounts total;
  NodeAmounts allocated;

  void add(const NodeStatus& status, const NodeAmounts& has, const NodeAmounts& held);
  static void fields(auto& s, auto& f) { f(1, s.by_use)(2, s.total)(3, s.allocated); }
};

struct PartitionTally {
  struct Waiting {
    std::string reason;
    std::uint64_t jobs = 0;

    static void fields(auto& s, auto& f) { f(1, s.reason)(2, s.jobs); }
  };

  std::string name;
  NodeTally nodes;
  std::vector<std::uint64_t> jobs;  // by JobStage, with each task of an array; see count_at()
  std::vector<Waiting> waiting;
  Seconds longest_wait{0};  // so far, of an eligible job

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.nodes)(3, s.jobs)(4, s.waiting)(5, s.longest_wait);
  }
};

struct ClusterTally {
  NodeTally nodes;                         // each once, though it may be in several partitions
  std::vector<PartitionTally> partitions;  // in order of name

  // Adds it if need be. The reference lasts until the next call.
  [[nodiscard]] PartitionTally& partition(std::string_view name);
  // A job that may run in several partitions waits in the first. `reason` is Slurm's code for why it waits,
  // and loses the names and numbers that may follow that.
  void add(const Job& job, std::string_view reason, Instant now);

  static void fields(auto& s, auto& f) { f(1, s.nodes)(2, s.partitions); }
};

// A list of counts ends at the last that is not 0.
[[nodiscard]] inline std::uint64_t count_at(const std::vector<std::uint64_t>& counts, std::size_t place) {
  return place < counts.size() ? counts[place] : 0;
}

}  // namespace allot
