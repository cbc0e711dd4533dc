// The core on a virtual clock, with nodes that do as they are told, so that a test reads as a scenario.
#pragma once

#include <gtest/gtest.h>

#include "core/core.h"

namespace allot::test {

inline constexpr UserId kAlice{1000};
inline constexpr UserId kBob{1001};
inline constexpr Instant kDawn{std::chrono::hours{24 * 365 * 56}};

// `count` nodes n1, n2 and so on in partition "main", with 1000 MiB for each CPU.
[[nodiscard]] Site nodes(std::uint32_t count, std::uint32_t cpus);

// Builds a request: job().cpus(4).minutes(10).
struct Ask {
  JobRequest request{.name = "job", .work_dir = "/"};

  Ask& cpus(std::uint32_t count);
  Ask& tasks(std::uint32_t count);
  Ask& nodes(std::uint32_t count);
  Ask& memory(std::uint64_t mib);
  Ask& minutes(int count);
  Ask& array(std::uint32_t first, std::uint32_t last, std::uint32_t throttle = 0);
  Ask& after(Condition::Kind kind, JobId other, std::optional<std::uint32_t> task = std::nullopt);
  Ask& with(const std::function<void(JobRequest&)>& edit);
};
[[nodiscard]] inline Ask job() { return {}; }

class TestCluster {
 public:
  explicit TestCluster(Site site);

  [[nodiscard]] core::Core& core() { return *core_; }
  [[nodiscard]] Instant now() const { return now_; }

  JobId submit(const Ask& ask, UserId owner = kAlice);
  [[nodiscard]] Refusal refused(const Ask& ask, UserId owner = kAlice);
  // The cause of the refusal, if there is one.
  std::optional<Cause> change(const JobSelector& target, const JobChange& change, UserId caller = kAlice);
  void set_node(const std::string& name, Availability availability);
  [[nodiscard]] Result<Step, Rejection> start_step(JobId id, const StepRequest& request);

  // The nodes report that a step or a run has ended.
  void finish(const Step& step, ExitStatus exit = {});
  void finish(JobId id, ExitStatus exit = {}, Ending ending = Ending::exited);
  void hear(Report report);
  void pass(Millis time);
  // A new core from the saved records alone, as after a crash.
  void restart();

  // The latest saved record.
  [[nodiscard]] const Job& record(JobId id) const { return *saved_.at(id); }
  [[nodiscard]] JobState state(JobId id) const { return record(id).state; }
  [[nodiscard]] Cause reason(JobId id) const;
  [[nodiscard]] std::optional<Forecast> forecast(JobId id) const;
  // The id of the record that holds that task.
  [[nodiscard]] JobId task(JobId array, std::uint32_t index) const;
  [[nodiscard]] std::vector<JobId> in_state(JobState wanted) const;

  [[nodiscard]] const std::map<JobId, JobPtr>& saved() const { return saved_; }
  [[nodiscard]] const Step& saved(const Step& step) const { return steps_.at({step.run, step.id}); }
  [[nodiscard]] const std::vector<Order>& orders() const { return orders_; }

  // Whether nodes end a run as soon as they are told to stop it.
  bool prompt_nodes = true;

 private:
  void say_hello();
  void settle();
  void save(core::Effects effects);
  // Checks what the core derives, and what it has handed out, against the saved records.
  void audit() const;

  Site site_;
  Instant now_ = kDawn;
  std::unique_ptr<core::Core> core_;
  std::map<JobId, JobPtr> saved_;
  std::map<StepKey, Step> steps_;
  std::map<std::string, NodeStatus> statuses_;
  core::Plan plan_;
  std::vector<Order> orders_;
  std::set<std::pair<std::string, RunId>> launched_;
  std::set<std::pair<std::string, RunId>> on_nodes_;
  std::vector<Report> due_reports_;
};

}  // namespace allot::test
