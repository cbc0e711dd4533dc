// The nodes: what each is, what running jobs hold on it, and what is planned for it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/fit/layout.h"
#include "core/plan/timeline.h"
#include "model/job.h"
#include "model/site.h"

namespace allot::core {

// The plan takes a job with no time limit to last this long.
inline constexpr Minutes kPlanningHorizon = std::chrono::hours{24 * 365};

// How long the plan takes a run to hold its share. It began before anything that is planned.
[[nodiscard]] Window stay_of(const Job& job);

struct NodeRecord {
  NodeStatus status;
  std::optional<Instant> idle_since;  // kept only where power is saved
  Amounts held;
  std::vector<std::uint16_t> cpu_holders;  // how many jobs hold each CPU
  std::vector<bool> gpu_held;
  std::set<JobId> jobs;
  Timeline timeline;

  [[nodiscard]] bool is_awake() const { return status.power == Power::on; }
  // At once, or after it has been woken.
  [[nodiscard]] bool takes_work() const {
    return status.availability == Availability::up && !(is_awake() && status.silent_since) &&
           status.strays.empty() && status.errand != ErrandKind::fence;
  }
};

class NodePool {
 public:
  // Refers to the site, which must outlive it.
  explicit NodePool(const Site& site);

  [[nodiscard]] std::optional<NodeIndex> find(std::string_view name) const;
  [[nodiscard]] const Node& node(NodeIndex index) const { return site_->nodes[number(index)]; }
  [[nodiscard]] NodeRecord& operator[](NodeIndex index) { return records_[number(index)]; }
  [[nodiscard]] const NodeRecord& operator[](NodeIndex index) const { return records_[number(index)]; }
  [[nodiscard]] const std::vector<NodeRecord>& records() const { return records_; }

  // The nodes of the partition that suit the demand, whatever their state. None for an unknown partition.
  [[nodiscard]] std::vector<Candidate> candidates(std::string_view partition, const Demand& demand) const;
  [[nodiscard]] bool any_cpu_free() const;
  // Requires: the reservation is one of the site's.
  [[nodiscard]] bool is_in(const Reservation& reservation, NodeIndex index) const {
    return reserved_[static_cast<std::size_t>(&reservation - site_->reservations.data())][number(index)];
  }
  // What is free all through the window, if jobs end at their limits.
  [[nodiscard]] Amounts free_by_plan(const Candidate& candidate, Window window, const Demand& demand) const;
  // The same for a window that starts now, when a job that overruns still holds its share.
  [[nodiscard]] Amounts free_in_fact(const Candidate& candidate, Window window, const Demand& demand) const;

  // Picks particular CPUs and GPUs. Requires: the layout fits what is free_in_fact().
  [[nodiscard]] Placement pick(const Layout& layout, std::string_view gpu_model) const;

  // Count, or stop counting, what the job holds on its busy nodes. A suspended job holds no CPUs.
  void acquire(const Job& job) { account(job, true); }
  void release(const Job& job) { account(job, false); }
  // Adds what the job holds to the timelines alone, or takes it off them.
  void plan(const Job& job, Window window, bool holding);

 private:
  void account(const Job& job, bool holding);
  [[nodiscard]] std::vector<std::uint32_t> idle_gpus(NodeIndex index, std::string_view model) const;

  const Site* site_;
  std::vector<NodeRecord> records_;
  std::map<std::string_view, NodeIndex> by_name_;
  std::map<std::string_view, std::vector<NodeIndex>> by_partition_;
  std::vector<std::vector<bool>> reserved_;  // by reservation, and then by node
};

}  // namespace allot::core
