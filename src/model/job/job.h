// A job as the controller keeps it and the commands show it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "model/job/rejection.h"
#include "model/job/request.h"
#include "model/job/usage.h"

namespace allot {

enum class JobState : std::uint8_t {
  pending,
  running,
  suspended,
  completed,
  failed,
  cancelled,
  timeout,
  out_of_memory,
  node_fail,
  deadline,
  requeued,  // an earlier run of a job that went back to the queue
  preempted,
};

[[nodiscard]] constexpr bool is_over(JobState state) {
  return state != JobState::pending && state != JobState::running && state != JobState::suspended;
}

// An admitted request. All tasks of an array share one, until some are changed by `scontrol update`.
struct Submission {
  JobId id{};  // the job's id, or the array's
  Identity owner;
  Instant time;
  JobRequest request;  // without `array`, which `array_span` and each Job describe
  Totals asked;        // the least that satisfies the request

  struct ArraySpan {
    std::uint32_t count = 0;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t step = 1;

    static void fields(auto& s, auto& f) { f(1, s.count)(2, s.first)(3, s.last)(4, s.step); }
  };
  std::optional<ArraySpan> array_span;
  bool edited = false;        // differs from what was submitted
  bool time_granted = false;  // an administrator set its time limit, which no limit on time then binds
  bool size_granted = false;  // the same for its size, and the limits for each job

  static void fields(auto& s, auto& f) {
    f(1, s.id)(2, s.owner)(3, s.time)(4, s.request)(5, s.asked)(6, s.array_span)(7, s.edited);
    f(8, s.time_granted)(9, s.size_granted);
  }
};

// The tasks of an array that one Job stands for. Only a job that has never started has several.
struct ArrayPart {
  IndexSet tasks;
  std::uint32_t throttle = 0;
  bool grouped = true;  // shown as "7_[3-9]" and not as "7_3"

  static void fields(auto& s, auto& f) { f(1, s.tasks)(2, s.throttle)(3, s.grouped); }
};

enum class Hold : std::uint8_t { none, user, admin };

// A run has been chosen to give way.
struct Preemption {
  Window grace;  // it is stopped at the end of this
  JobId by{};
  bool requeue = false;
  bool signalled = false;  // it was told, so an exit during grace is its answer and not the end of its work

  static void fields(auto& s, auto& f) { f(1, s.grace)(2, s.by)(3, s.requeue)(4, s.signalled); }
};

// One stay on the nodes.
struct Run {
  Instant start;
  std::string partition;
  Placement placement;
  std::optional<Minutes> time_limit;  // below the request's if backfill used its --time-min
  Millis suspended_for{0};            // not counting a suspension that still lasts
  std::optional<Instant> suspended_at;
  std::vector<std::string> busy_nodes;  // those that have not yet reported the end
  std::uint32_t steps_made = 0;
  Usage usage;                           // of all its steps; complete once the run has ended
  ExitStatus worst_step;                 // so far, leaving out the batch script
  std::optional<std::uint64_t> billing;  // if absent, it is its CPUs
  std::optional<Preemption> preemption;
  // Some of its nodes are being powered on, and should be up by then: squeue's CONFIGURING. No node has heard
  // of the run, and `start` moves to the moment when they do.
  std::optional<Instant> boots_until;
  // Busy nodes that are down for their silence. The run may be alive there, so it keeps what it holds.
  std::vector<std::string> lost_nodes;
  bool fencing = false;  // the site's fence command is being tried on them
  // How long the predictive policy plans it to run, for as long as that is believed. It is never stopped
  // then.
  std::optional<Seconds> expected;
  bool step_out_of_memory = false;   // some step was killed for the job's memory
  std::uint32_t mailed_percent = 0;  // the last share of its time limit that a mail has told of
  std::vector<std::string> modules;  // that it loaded, as its nodes report at its end

  static void fields(auto& s, auto& f) {
    f(1, s.start)(2, s.partition)(3, s.placement)(4, s.time_limit)(5, s.suspended_for);
    f(6, s.suspended_at)(7, s.busy_nodes)(8, s.steps_made)(9, s.usage)(10, s.worst_step);
    f(11, s.billing)(12, s.preemption)(13, s.boots_until)(14, s.lost_nodes)(15, s.fencing);
    f(16, s.expected)(17, s.step_out_of_memory)(18, s.mailed_percent)(19, s.modules);
  }
};

struct Outcome {
  Instant time;
  ExitStatus exit;                   // of the script, or of the command that held the allocation
  ExitStatus derived;                // the worst of its steps
  std::optional<UserId> stopped_by;  // who cancelled or requeued it
  std::string failure;               // why it could not be launched, or how its node failed
  std::optional<Hold> requeue;       // it returns to the queue, so held, once its nodes are clear

  static void fields(auto& s, auto& f) {
    f(1, s.time)(2, s.exit)(3, s.derived)(4, s.stopped_by)(5, s.failure)(6, s.requeue);
  }
};

// One row of squeue: a job, an array task, or several tasks of an array that wait together.
struct Job {
  JobId
      id{};  // as in Slurm, a task gets an id of its own when it leaves the group; the last keeps the array's
  std::uint32_t attempt = 0;
  std::shared_ptr<const Submission> submission;
  std::optional<ArrayPart> array;
  JobState state = JobState::pending;
  Hold hold = Hold::none;
  std::uint32_t priority = 0;        // whether held or not; Slurm's commands show 0 for a held job
  Dependency awaited;                // the conditions that are not met yet
  std::optional<Instant> eligible;   // since or from when only resources hold it back
  std::optional<Rejection> wait;     // while pending: why
  std::optional<Run> run;            // from its start
  std::optional<Outcome> outcome;    // once is_over(state)
  std::uint32_t failed_prologs = 0;  // attempts that drained a node so, since it was last released

  [[nodiscard]] const JobRequest& request() const { return submission->request; }
  [[nodiscard]] UserId user() const { return submission->owner.user; }
  [[nodiscard]] RunId run_id() const { return {id, attempt}; }
  [[nodiscard]] bool configuring() const { return run && run->boots_until; }
  // Its end is decided, and its processes are not all gone yet: squeue's COMPLETING.
  [[nodiscard]] bool completing() const { return is_over(state) && run && !run->busy_nodes.empty(); }
  // Nothing more will happen to this run.
  [[nodiscard]] bool settled() const { return is_over(state) && !completing(); }
  // Running time so far, or in all, without suspensions.
  [[nodiscard]] Seconds elapsed(Instant now) const;
  [[nodiscard]] std::optional<Minutes> time_limit() const;
  // When a run that is not suspended reaches its limit.
  [[nodiscard]] std::optional<Instant> due() const;

  static void fields(auto& s, auto& f) {
    f(1, s.id)(2, s.attempt)(3, s.submission)(4, s.array)(5, s.state)(6, s.hold)(7, s.priority);
    f(8, s.awaited)(9, s.eligible)(10, s.wait)(11, s.run)(12, s.outcome)(13, s.failed_prologs);
  }
};

// A job's record is never changed in place, so the core, the store and the readers can share it.
using JobPtr = std::shared_ptr<const Job>;

[[nodiscard]] inline std::uint64_t task_count(const Job& job) {
  return job.array ? job.array->tasks.size() : 1;
}

// Whether the selector names this job, or at least one of its tasks.
[[nodiscard]] bool selects(const JobSelector& selector, const Job& job);

// A job gets more CPUs than it asked for, since its partition limits the memory for each.
struct CpusRaised {
  std::uint32_t asked = 0;
  std::uint32_t given = 0;
  std::uint64_t max_memory_per_cpu_mib = 0;
  std::string partition;

  static void fields(auto& s, auto& f) {
    f(1, s.asked)(2, s.given)(3, s.max_memory_per_cpu_mib)(4, s.partition);
  }
};

// When a waiting job is likely to start.
struct Forecast {
  Instant start;
  std::string partition;  // these three are known only if the plan has room booked for it
  std::vector<std::string> nodes;
  std::uint32_t cpus = 0;
  std::optional<Window> range;  // in which four of five such jobs start

  static void fields(auto& s, auto& f) { f(1, s.start)(2, s.partition)(3, s.nodes)(4, s.cpus)(5, s.range); }
};

}  // namespace allot
