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
  Ask& in(std::string partition);
  Ask& qos(std::string name);
  Ask& account(std::string name);
  Ask& constraint(std::string text);
  Ask& gpus(std::uint32_t count, std::string model = "");
  Ask& licences(std::string text);
  Ask& reservation(std::string name);
  Ask& array(std::uint32_t first, std::uint32_t last, std::uint32_t throttle = 0);
  Ask& after(Condition::Kind kind, JobId other, std::optional<std::uint32_t> task = std::nullopt);
  Ask& with(const std::function<void(JobRequest&)>& edit);
};
[[nodiscard]] inline Ask job() { return {}; }

// What is so on a node's own side of its link.
struct Machine {
  bool powered = true;
  bool linked = true;
  std::uint32_t boots = 1;
  std::optional<Node> hardware;
  std::set<RunId> runs;
};

class TestCluster {
 public:
  explicit TestCluster(Site site, Instant start = kDawn);

  [[nodiscard]] core::Core& core() { return *core_; }
  [[nodiscard]] Instant now() const { return now_; }

  JobId submit(const Ask& ask, UserId owner = kAlice);
  [[nodiscard]] Refusal refused(const Ask& ask, UserId owner = kAlice);
  // The cause of the refusal, if there is one.
  std::optional<Cause> change(const JobSelector& target, const JobChange& change, UserId caller = kAlice);
  void set_node(const std::string& name, Availability availability);
  // What the directory says from now on.
  void introduce(UserId user, std::string name, std::vector<std::string> groups = {});
  // These give the cause of the refusal, if there is one.
  std::optional<Cause> amend(std::vector<Amendment> amendments, UserId caller = UserId::root);
  std::optional<Cause> reconfigure(Site site, UserId caller = UserId::root);
  [[nodiscard]] Result<Step, Rejection> start_step(JobId id, const StepRequest& request);

  // The nodes report that a step or a run has ended.
  void finish(const Step& step, ExitStatus exit = {});
  void finish(JobId id, ExitStatus exit = {}, Ending ending = Ending::exited);
  void hear(Report report);
  void pass(Millis time);
  // A new core from the saved records alone, as after a crash.
  void restart(Millis away = Millis{0});

  std::optional<Cause> change(const NodeChange& change, UserId caller = UserId::root);
  // Orders for a node that is cut off are lost. If the loss of the link is not `noticed`, no report says so.
  void cut_off(const std::string& node, bool noticed = true);
  void reconnect(const std::string& node);
  // Its runs go with its power. It comes on with a new boot id, and says Hello.
  void cut_power(const std::string& node);
  void boot(const std::string& node);
  [[nodiscard]] Machine& machine(const std::string& node) { return machines_[node]; }
  // Those under way, oldest first.
  [[nodiscard]] const std::vector<core::Errand>& errands() const { return errands_; }
  // Ends them all. A fence or a power-off that succeeds cuts the power; a node that is powered on needs
  // boot().
  void end_errands(bool succeeded = true);
  [[nodiscard]] const NodeStatus& status(const std::string& node) const { return statuses_.at(node); }

  // The latest saved record.
  [[nodiscard]] const Job& record(JobId id) const { return *saved_.at(id); }
  [[nodiscard]] JobState state(JobId id) const { return record(id).state; }
  [[nodiscard]] Cause reason(JobId id) const { return wait(id).cause; }
  [[nodiscard]] Rejection wait(JobId id) const;
  [[nodiscard]] std::uint32_t priority(JobId id) const;
  [[nodiscard]] std::vector<std::string> nodes_of(JobId id) const {
    return node_names(record(id).run->placement);
  }
  // What is booked for it, and what squeue would say.
  [[nodiscard]] std::optional<Forecast> forecast(JobId id) const;
  [[nodiscard]] std::optional<Forecast> likely(JobId id);
  // The id of the record that holds that task.
  [[nodiscard]] JobId task(JobId array, std::uint32_t index) const;
  [[nodiscard]] std::vector<JobId> in_state(JobState wanted) const;

  [[nodiscard]] const std::map<JobId, JobPtr>& saved() const { return saved_; }
  [[nodiscard]] const std::map<RunId, JobPtr>& attempts() const { return attempts_; }
  [[nodiscard]] const Step& saved(const Step& step) const { return steps_.at({step.run, step.id}); }
  [[nodiscard]] const std::vector<Order>& orders() const { return orders_; }

  [[nodiscard]] const std::vector<PolicyChange>& policy_changes() const { return policy_changes_; }
  [[nodiscard]] const std::vector<Letter>& letters() const { return letters_; }
  // As the controller would give it, from the saved records and the last effects.
  [[nodiscard]] Snapshot snapshot() const;
  // The row of sshare for that user, or with none for the account.
  [[nodiscard]] ShareRow share(const std::string& account, const std::string& user = "") const;

  // Whether nodes end a run as soon as they are told to stop it.
  bool prompt_nodes = true;
  // A further check of the saved records.
  std::function<void()> after_each_turn = [] {};

 private:
  void say_hello(const std::string& node);
  void settle();
  void save(core::Effects effects);
  void obey(const Order& order);
  // Checks what the core derives, and what it has handed out, against the saved records.
  void audit() const;

  SiteSource source_;
  std::vector<Node> retired_;
  std::map<UserId, Person> people_;
  core::Consumptions consumptions_;
  std::vector<PolicyChange> policy_changes_;
  Instant now_;
  std::unique_ptr<core::Core> core_;
  std::map<JobId, JobPtr> saved_;
  std::map<RunId, JobPtr> attempts_;
  std::map<StepKey, Step> steps_;
  std::map<std::string, NodeStatus> statuses_;
  core::Plan plan_;
  ForecastRecord forecasts_;
  Experience experience_;
  std::vector<Letter> letters_;
  std::vector<Order> orders_;
  std::set<std::pair<std::string, RunId>> launched_;
  std::map<std::string, Machine> machines_;
  std::vector<core::Errand> errands_;
  std::vector<Report> due_reports_;
};

}  // namespace allot::test
