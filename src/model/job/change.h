// What users and administrators can do to existing jobs and nodes.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/job/job.h"
#include "model/site/cluster.h"

namespace allot {

// An empty list lets everything through.
struct JobFilter {
  std::vector<JobSelector> jobs;
  std::vector<UserId> users;
  std::vector<std::string> names;
  std::vector<std::string> partitions;
  std::vector<std::string> accounts;
  std::vector<std::string> qos;
  std::vector<std::string> nodes;
  std::vector<JobState> states;
  std::vector<std::string> reservations;

  static void fields(auto& s, auto& f) {
    f(1, s.jobs)(2, s.users)(3, s.names)(4, s.partitions)(5, s.accounts)(6, s.qos)(7, s.nodes)(8, s.states);
    f(9, s.reservations);
  }
};

// Checks all but `filter.jobs`, which callers look up by id.
[[nodiscard]] bool passes(const JobFilter& filter, const Job& job);

// Which of a run's processes get a signal.
enum class SignalScope : std::uint8_t {
  steps,        // the tasks of srun's steps
  batch_shell,  // scancel --batch: the script's shell alone
  everything,   // scancel --full: the steps, the shell and its children
  one_step,
};

namespace change {

struct Cancel {
  bool at_once = false;  // SIGKILL, with no SIGTERM first

  static void fields(auto& s, auto& f) { f(1, s.at_once); }
};

// SIGKILL to one step cancels that step.
struct Signal {
  int signal = 0;
  SignalScope scope = SignalScope::steps;
  StepId step{};

  static void fields(auto& s, auto& f) { f(1, s.signal)(2, s.scope)(3, s.step); }
};

struct PutOnHold {
  bool owner_may_release = false;  // "uhold"; an owner's own hold always is such

  static void fields(auto& s, auto& f) { f(1, s.owner_may_release); }
};

struct Release {};

struct Requeue {
  bool hold = false;

  static void fields(auto& s, auto& f) { f(1, s.hold); }
};

struct Suspend {};
struct Resume {};

struct TimeLimit {
  enum class How : std::uint8_t { set, add, subtract };
  How how = How::set;
  std::optional<Minutes> amount;  // absent for unlimited

  static void fields(auto& s, auto& f) { f(1, s.how)(2, s.amount); }
};

// Each present member replaces the job's. Only the first five and the mail ones apply to a job that has
// started.
struct Update {
  std::optional<std::string> name;
  std::optional<std::string> comment;
  std::optional<TimeLimit> time_limit;
  std::optional<bool> requeue;
  std::optional<std::uint32_t> array_throttle;
  std::optional<Minutes> time_min;
  std::optional<Instant> begin;
  std::optional<Instant> deadline;
  std::optional<Dependency> dependency;
  std::optional<std::int32_t> nice;
  std::optional<std::uint32_t> priority;
  std::vector<std::string> partitions;
  std::optional<std::string> account;
  std::optional<std::string> qos;
  std::optional<std::string> wckey;
  std::optional<std::string> work_dir;
  std::optional<std::string> output;
  std::optional<std::string> error;
  std::optional<std::string> mail_user;
  std::optional<std::string> mail_types;
  std::optional<std::uint32_t> min_nodes;
  std::optional<std::uint32_t> max_nodes;
  std::optional<std::uint32_t> tasks;
  std::optional<std::uint32_t> tasks_per_node;
  std::optional<std::uint32_t> cpus_per_task;
  std::optional<std::uint32_t> min_cpus_per_node;
  std::optional<MemoryRequest> memory;
  std::optional<std::string> constraint;
  std::optional<std::string> required_nodes;  // host lists, so that an empty one can clear the job's
  std::optional<std::string> excluded_nodes;
  std::optional<std::uint32_t> cpus;  // in all; met by changing the CPUs of each task or node
  std::optional<std::string> reservation;
  std::optional<std::string> licences;
  std::optional<std::string> prefer;
  std::optional<GpuRequest> gpus;  // a count of 0 is none

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.comment)(3, s.time_limit)(4, s.requeue)(5, s.array_throttle)(6, s.time_min);
    f(7, s.begin)(8, s.deadline)(9, s.dependency)(10, s.nice)(11, s.priority)(12, s.partitions);
    f(13, s.account)(14, s.qos)(15, s.wckey)(16, s.work_dir)(17, s.output)(18, s.error)(19, s.mail_user);
    f(20, s.mail_types)(21, s.min_nodes)(22, s.max_nodes)(23, s.tasks)(24, s.tasks_per_node);
    f(25, s.cpus_per_task)(26, s.min_cpus_per_node)(27, s.memory)(28, s.constraint);
    f(29, s.required_nodes)(30, s.excluded_nodes)(31, s.cpus)(32, s.reservation)(33, s.licences);
    f(34, s.prefer)(35, s.gpus);
  }
};

}  // namespace change

using JobChange = std::variant<change::Cancel, change::Signal, change::PutOnHold, change::Release,
                               change::Requeue, change::Suspend, change::Resume, change::Update>;

// What became of a change to the jobs of one selector.
struct ChangeResult {
  JobSelector target;
  std::optional<Rejection> rejection;  // absent if it was made

  static void fields(auto& s, auto& f) { f(1, s.target)(2, s.rejection); }
};

enum class NodeAction : std::uint8_t {
  undrain,
  reboot,       // once it is idle
  reboot_asap,  // the same, and it takes no new jobs until then
  cancel_reboot,
  power_down,  // these two likewise
  power_down_asap,
  power_down_force,  // its jobs are ended first
  power_up,
  pardon,  // the guard of these login nodes forgets what `user` has done, and lifts their block
};

// Setting a node down ends its jobs, and requeues those that allow it. If the node is silent, that is also
// the administrator's word that their processes are gone.
struct NodeChange {
  std::vector<std::string> nodes;
  std::optional<Availability> availability;  // with a reboot: the one that is to follow it
  std::optional<std::string> reason;
  std::optional<NodeAction> action;
  std::optional<UserId> user;

  static void fields(auto& s, auto& f) {
    f(1, s.nodes)(2, s.availability)(3, s.reason)(4, s.action)(5, s.user);
  }
};

}  // namespace allot
