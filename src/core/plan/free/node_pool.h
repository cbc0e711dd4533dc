// The nodes: what each is, what running jobs hold on it, and what is planned for it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/plan/free/cpu_map.h"
#include "core/plan/free/timeline.h"
#include "core/plan/suitable.h"
#include "core/policy/terms.h"
#include "model/job/job.h"
#include "model/site/site.h"

namespace allot::core {

// The plan takes a job with no time limit to last this long.
inline constexpr Minutes kPlanningHorizon = std::chrono::hours{24 * 365};

// When a run is expected to end, if the plan goes by that and not by its limit.
[[nodiscard]] std::optional<Instant> expected_end(const Job& job);
// How long the plan takes a run to hold its share. It began before anything that is planned.
[[nodiscard]] Window stay_of(const Job& job, Planned planned = Planned::as_expected);

struct NodeRecord {
  NodeStatus status;
  std::optional<Instant> idle_since;  // kept only where power is saved
  Amounts held;
  CpuMap cpus;
  std::vector<bool> gpu_held;
  std::set<JobId> jobs;
  Timeline timeline;
  // Kept only if the policy predicts. It has the running jobs until their limits, and the bookings that no
  // prediction may put at risk. While there is any of those, a job must fit here too.
  Timeline at_worst;
  std::uint32_t guarantees = 0;
  KindIndex kind{};

  [[nodiscard]] const Timeline& plan(Planned planned) const {
    return planned == Planned::at_worst ? at_worst : timeline;
  }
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

  [[nodiscard]] const Site& site() const { return *site_; }
  [[nodiscard]] std::optional<NodeIndex> find(std::string_view name) const;
  [[nodiscard]] const Node& node(NodeIndex index) const { return site_->nodes[number(index)]; }
  [[nodiscard]] NodeRecord& operator[](NodeIndex index) { return records_[number(index)]; }
  [[nodiscard]] const NodeRecord& operator[](NodeIndex index) const { return records_[number(index)]; }
  [[nodiscard]] const std::vector<NodeRecord>& records() const { return records_; }

  [[nodiscard]] std::size_t kinds() const { return kinds_; }

  // Call this after each change to a node's status. Says whether that bears on where jobs can run.
  bool note_status(NodeIndex index);

  // These two require that the partition is one of the site's.
  [[nodiscard]] const std::vector<NodeIndex>& nodes_of(const Partition& partition) const {
    return by_partition_[static_cast<std::size_t>(&partition - site_->partitions.data())];
  }
  [[nodiscard]] std::shared_ptr<const Suitable> suitable(const Partition& partition,
                                                         const Reservation* reservation,
                                                         const Demand& demand) const {
    return suitable_.find(*this, partition, reservation, demand);
  }
  // Of the nodes that take work.
  [[nodiscard]] const Vacancies& vacancies() const { return vacancies_; }
  [[nodiscard]] bool any_cpu_free() const { return vacancies_.cpus() > 0; }

  // The core has no clock, so it measures its work by how often it has looked at a node.
  void count_looks(std::size_t more) const { looks_ += more; }
  [[nodiscard]] std::uint64_t looks() const { return looks_; }

  // Requires: the reservation is one of the site's.
  [[nodiscard]] bool is_in(const Reservation& reservation, NodeIndex index) const {
    return reserved_[static_cast<std::size_t>(&reservation - site_->reservations.data())][number(index)];
  }
  // What is free all through the window, if jobs end at their limits.
  [[nodiscard]] Amounts free_by_plan(const Candidate& candidate, Window window, const Demand& demand,
                                     Planned planned) const;
  // The same for a window that starts now, when a job that overruns still holds its share.
  [[nodiscard]] Amounts free_in_fact(const Candidate& candidate, Window window, const Demand& demand,
                                     Planned planned) const;

  // Picks particular CPUs and GPUs. Requires: the layout fits what is free_in_fact().
  [[nodiscard]] Placement pick(const Layout& layout, std::string_view gpu_model) const;

  [[nodiscard]] Layout held_by(const Job& job) const;
  // Count, or stop counting, what the job holds on its busy nodes. A suspended job holds no CPUs.
  void acquire(const Job& job) { account(job, true); }
  void release(const Job& job) { account(job, false); }
  // Adds what the job holds to the timelines alone, or takes it off them.
  void plan(const Job& job, Window window, bool holding);

 private:
  enum class Use : std::uint8_t { none, when_woken, at_once };

  void sort_into_kinds();
  void account(const Job& job, bool holding);
  void note_vacancy(NodeIndex index);
  [[nodiscard]] std::vector<std::uint32_t> idle_gpus(NodeIndex index, std::string_view model) const;

  const Site* site_;
  std::vector<NodeRecord> records_;
  std::map<std::string_view, NodeIndex> by_name_;
  std::vector<std::vector<NodeIndex>> by_partition_;
  std::vector<std::vector<bool>> reserved_;  // by reservation, and then by node
  std::size_t kinds_ = 0;
  std::vector<Use> uses_;
  Vacancies vacancies_;
  mutable SuitableSets suitable_;
  mutable std::uint64_t looks_ = 0;
};

}  // namespace allot::core
