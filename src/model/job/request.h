// A job as it is submitted: the request, which every user may see, and the payload, which is private.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/time.h"
#include "model/job/resources.h"

namespace allot {

// Short enough to add to any instant.
inline constexpr Minutes kLongestDuration = std::chrono::hours{24 * 365 * 1000};

[[nodiscard]] inline bool is_time_limit(std::optional<Minutes> limit) {
  return !limit || (*limit > Minutes{0} && *limit <= kLongestDuration);
}

[[nodiscard]] inline bool is_instant(std::optional<Instant> time) {
  return !time || (*time >= Instant{} && *time < Instant{kLongestDuration * 10});
}

// Who a process is, as the kernel reports it.
struct Identity {
  UserId user{};
  GroupId group{};
  std::vector<GroupId> supplementary_groups;

  static void fields(auto& s, auto& f) { f(1, s.user)(2, s.group)(3, s.supplementary_groups); }
};

// "123", "123_7" or "123_[1-5]". An array's own id, with no tasks, means all of them.
struct JobSelector {
  JobId job{};
  std::optional<IndexSet> tasks;

  static void fields(auto& s, auto& f) { f(1, s.job)(2, s.tasks); }
};

struct Condition {
  enum class Kind : std::uint8_t { after, after_any, after_ok, after_not_ok, after_corresponding, singleton };
  Kind kind = Kind::after_any;
  JobId job{};                        // unused for `singleton`
  std::optional<std::uint32_t> task;  // "123_7"
  Minutes delay{0};                   // "after:123+10"
  bool failed = false;                // set by the core: it can no longer be met
  bool whole_array = false;           // set by the core: `job` is an array, and no task is named

  static void fields(auto& s, auto& f) {
    f(1, s.kind)(2, s.job)(3, s.task)(4, s.delay)(5, s.failed)(6, s.whole_array);
  }
};

struct Dependency {
  std::vector<Condition> conditions;
  bool any_suffices = false;  // joined by '?' and not by ','

  static void fields(auto& s, auto& f) { f(1, s.conditions)(2, s.any_suffices); }
};

struct ArrayRequest {
  IndexSet tasks;
  std::uint32_t throttle = 0;  // the most that may run at once; 0 for no limit

  static void fields(auto& s, auto& f) { f(1, s.tasks)(2, s.throttle); }
};

// --signal: sent this long before the time limit, and when the grace time of a preemption begins.
struct Warning {
  int signal = 0;
  Seconds lead{60};
  bool batch_shell_only = false;  // "B:"; otherwise the steps' tasks get it

  static void fields(auto& s, auto& f) { f(1, s.signal)(2, s.lead)(3, s.batch_shell_only); }
};

// File name patterns ("%j"), relative to the working folder. Empty means Slurm's default.
struct JobFiles {
  std::string input;
  std::string output;
  std::string error;
  bool append = false;

  static void fields(auto& s, auto& f) { f(1, s.input)(2, s.output)(3, s.error)(4, s.append); }
};

enum class JobKind : std::uint8_t {
  batch,     // sbatch: ends with its script
  attended,  // srun, salloc: ends when the command that asked for it lets go
  detached,  // salloc --no-shell: ends by scancel or at its time limit
};

// Tells runs of the same work apart from others, and says nothing of what that is.
struct Fingerprint {
  std::uint64_t exact = 0;  // of a script's commands, without its comments and directives
  std::uint64_t loose = 0;  // the same without their numbers

  static void fields(auto& s, auto& f) { f(1, s.exact)(2, s.loose); }
};

// Kept and shown as given, with no bearing on scheduling.
struct JobLabels {
  std::string comment;
  std::string wckey;
  std::string mail_user;
  std::string mail_types;   // "BEGIN,END"
  std::string command;      // the script's path and arguments; empty for --wrap and stdin
  std::string submit_line;  // may hold a wrapped script or variables, so only its owner is shown it
  std::string submit_host;
  std::uint32_t submit_session = 0;
  std::string submit_node;  // set by the controller: the cluster's name for that host, if it has several
  std::optional<Fingerprint> script;  // only its owner is shown it

  static void fields(auto& s, auto& f) {
    f(1, s.comment)(2, s.wckey)(3, s.mail_user)(4, s.mail_types)(5, s.command)(6, s.submit_line);
    f(7, s.submit_host)(8, s.submit_session)(9, s.submit_node)(10, s.script);
  }
};

struct JobRequest {
  JobKind kind = JobKind::batch;
  std::string name;
  // Admission fills in the defaults of these three.
  std::vector<std::string> partitions;
  std::string account;
  std::string qos;
  std::string reservation;
  std::string licences;
  ResourceRequest resources;
  std::optional<Minutes> time_limit;
  std::optional<Minutes> time_min;  // backfill may lower the limit to this
  std::optional<Instant> begin;
  std::optional<Instant> deadline;
  Dependency dependency;
  bool cancel_on_failed_dependency = false;
  std::optional<ArrayRequest> array;
  bool hold = false;
  std::int32_t nice = 0;
  std::optional<std::uint32_t> priority;  // administrators only
  bool requeue = true;
  std::optional<Warning> warning;
  std::string work_dir;  // absolute
  JobFiles files;
  JobLabels labels;
  bool requeue_left_to_site = false;   // neither --requeue nor --no-requeue was given
  std::optional<Seconds> switch_wait;  // how long it waits for resources.switches, once eligible
  // After an out-of-memory kill it is run again with twice the memory, up to this much on a node.
  std::optional<std::uint64_t> retry_memory_mib;
  // Where links on the submitter's host lead from its folder and from its files' folders, if elsewhere.
  std::vector<std::string> link_targets;

  static void fields(auto& s, auto& f) {
    f(1, s.kind)(2, s.name)(3, s.partitions)(4, s.account)(5, s.qos)(6, s.reservation)(7, s.licences);
    f(8, s.resources)(9, s.time_limit)(10, s.time_min)(11, s.begin)(12, s.deadline)(13, s.dependency);
    f(14, s.cancel_on_failed_dependency)(15, s.array)(16, s.hold)(17, s.nice)(18, s.priority);
    f(19, s.requeue)(20, s.warning)(21, s.work_dir)(22, s.files)(23, s.labels)(24, s.requeue_left_to_site);
    f(25, s.switch_wait)(26, s.retry_memory_mib)(27, s.link_targets);
  }
};

// A soft limit of the submitter. A job gets it, or the node's hard limit if that is lower.
struct ResourceLimit {
  int resource = 0;  // RLIMIT_*
  std::uint64_t soft = 0;

  static void fields(auto& s, auto& f) { f(1, s.resource)(2, s.soft); }
};

// What a job's or a step's processes inherit from the command that asked for them.
struct ProcessContext {
  std::vector<std::string> environment;  // "NAME=value"
  std::uint32_t umask = 022;
  std::vector<ResourceLimit> limits;
  // --get-user-env, --export=NONE: `environment` is laid over the user's login environment on the node.
  bool on_login_environment = false;

  static void fields(auto& s, auto& f) {
    f(1, s.environment)(2, s.umask)(3, s.limits)(4, s.on_login_environment);
  }
};

// Something in a script or its options that may not do what was meant, with what to write instead.
struct Remark {
  std::string text;
  std::uint32_t line = 0;  // of the script; 0 if it is about no line

  [[nodiscard]] std::string located() const {
    return line == 0 ? text : "line " + std::to_string(line) + ": " + text;
  }
  friend bool operator==(const Remark&, const Remark&) = default;
  static void fields(auto& s, auto& f) { f(1, s.text)(2, s.line); }
};

// Empty unless the job is a batch job.
struct Payload {
  std::string script;
  std::vector<std::string> arguments;
  ProcessContext context;
  std::vector<Remark> remarks;  // sbatch's, for `allot doctor`

  static void fields(auto& s, auto& f) { f(1, s.script)(2, s.arguments)(3, s.context)(4, s.remarks); }
};

}  // namespace allot
