// A resource request with its gaps filled: how many nodes and tasks, and what those take on a given node.
#pragma once

#include <optional>

#include "core/fit/amounts.h"
#include "core/fit/constraint.h"
#include "model/job/resources.h"

namespace allot::core {

// What a job has on one node, before particular CPUs are chosen.
struct Load {
  std::uint32_t tasks = 0;
  std::uint32_t gpus = 0;  // its part of the GPUs that were asked for the job as a whole
};

// What a partition imposes on its jobs' shapes.
struct Bounds {
  std::uint32_t min_nodes = 0;
  std::optional<std::uint32_t> max_nodes;
  std::optional<std::uint64_t> max_memory_per_cpu_mib;  // met by giving more CPUs
  std::optional<std::uint64_t> max_memory_per_node_mib;
  bool exclusive = false;
};

// Refers to the request, which must outlive it.
class Demand {
 public:
  // What to make of a range such as "-N 2-4".
  enum class Breadth : std::uint8_t { most_nodes, fewest_nodes };

  Demand(const ResourceRequest& request, const Bounds& bounds, Breadth breadth = Breadth::most_nodes);

  [[nodiscard]] Demand on_fewest_nodes() const;
  // With --prefer as a further constraint.
  [[nodiscard]] Demand preferring() const;

  [[nodiscard]] const ResourceRequest& request() const { return request_; }
  [[nodiscard]] const Constraint& constraint() const { return constraint_; }
  [[nodiscard]] bool exclusive() const { return request_.exclusive || bounds_.exclusive; }
  [[nodiscard]] std::uint32_t min_nodes() const { return min_nodes_; }
  [[nodiscard]] std::uint32_t max_nodes() const { return max_nodes_; }
  [[nodiscard]] bool wants_most_nodes() const {
    return request_.max_nodes && breadth_ == Breadth::most_nodes;
  }
  // What the nodes must hold between them, beyond least() on each. Zero if nothing was said.
  [[nodiscard]] Load total() const { return total_; }
  [[nodiscard]] Load least() const { return least_; }

  // Empty if any will do.
  [[nodiscard]] std::string_view gpu_model() const {
    return request_.gpus ? std::string_view{request_.gpus->model} : std::string_view{};
  }

  // Whether the node is of the right kind, whatever is free on it.
  [[nodiscard]] bool suits(const Node& node) const;
  [[nodiscard]] Amounts need(const Node& node, Load load) const;
  // The most that fits in `free`, or nothing if not even least() does.
  [[nodiscard]] std::optional<Load> most(const Node& node, const Amounts& free) const;

 private:
  void count_tasks_and_gpus();
  void count_nodes();
  [[nodiscard]] std::uint64_t gpus_for(Load load) const;
  [[nodiscard]] std::uint64_t memory_for(const Node& node, std::uint64_t cpus, std::uint64_t gpus) const;

  const ResourceRequest& request_;
  Bounds bounds_;
  Constraint constraint_;
  Breadth breadth_;
  Load total_;
  Load least_{.tasks = 1};
  std::uint32_t min_nodes_ = 1;
  std::uint32_t max_nodes_ = 1;
};

[[nodiscard]] std::int64_t gpus_of_model(const Node& node, std::string_view model);

// How many threads of each core the job's tasks may use.
[[nodiscard]] std::uint32_t usable_threads(const ResourceRequest& request, const Node& node);

}  // namespace allot::core
