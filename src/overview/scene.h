// A cluster at one moment, from either engine, and the views of it.
#pragma once

#include <span>

#include "model/snapshot.h"
#include "overview/floor.h"
#include "overview/lines.h"
#include "overview/queue.h"
#include "wire/calls.h"

namespace allot::overview {

inline constexpr std::size_t kJobsInQueueView = 50;
inline constexpr std::size_t kJobsInNodeView = 100;
inline constexpr std::size_t kRowsInPlan = 64;
inline constexpr Seconds kLongestPlan = std::chrono::days{31};

// It only refers to its parts.
struct Scene {
  Instant now;
  const Floor& floor;
  std::span<const wire::NodeState> nodes;  // by place
  const Queue& queue;
  const Informant& informant;
};

// A waiting job's room in the plan.
struct Booking {
  const Job* job = nullptr;
  const Room* room = nullptr;
};

[[nodiscard]] Amounts total_of(const Node& node);
[[nodiscard]] Amounts allocated_of(const wire::NodeState& node);
// By place.
[[nodiscard]] std::vector<NodeLook> looks_of(const Scene& scene);
[[nodiscard]] NodeCell cell_of(const Scene& scene, std::uint32_t place, NodeLook look);

// `reasons` has the waiting tasks by reason code. `next` are the jobs that are expected to start first.
[[nodiscard]] ClusterView cluster_view(const Scene& scene,
                                       const std::map<std::string, std::uint64_t>& reasons,
                                       std::vector<JobPtr> next);

// With the jobs that run there, and without what is measured there.
[[nodiscard]] NodeView node_view(const Scene& scene, std::uint32_t place);
// Adds those that have ended there, as far as there is room.
void add_ended_jobs(NodeView& view, const std::vector<Job>& ended, const Informant& informant);

// plan.cpp. Nothing if there is no such partition.
[[nodiscard]] std::optional<PlanView> plan_view(const Scene& scene, std::span<const Booking> bookings,
                                                const AskPlan& asked);

}  // namespace allot::overview
