// Knows which processes belong to which step of a run, and keeps them within their memory.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "host/io/event_loop.h"
#include "host/process/processes.h"
#include "supervisor/track/children.h"

namespace allot::supervisor {

class Tracker {
 public:
  virtual ~Tracker() = default;

  // Keeps the steps that begin from now on from opening these devices.
  [[nodiscard]] virtual Result<> fence_off(const std::set<dev_t>& /*devices*/) {
    return fail("the job has no cgroup");
  }

  // The same steps are in this mount namespace, whose descriptor must stay open. -1 is the host's.
  void use_mounts(int mounts) { mounts_ = mounts; }
  // Makes a cgroup within the run's limits, if it has one, for processes that are not our descendants. It may
  // exist already. clear() kills what is in it.
  [[nodiscard]] virtual Result<host::CgroupPlace> make_annex(const std::string& /*name*/) { return {}; }

  // Begins a step, and forks its first process. A limit of 0 is none beyond the run's.
  [[nodiscard]] Result<host::Birth> fork_step(StepId step, std::uint64_t limit_bytes);
  // Tells of a child that leads a process group of the step.
  void add_task(StepId step, pid_t pid);
  void end_step(StepId step);

  // The step's processes, with those that have ended and that we have yet to reap.
  [[nodiscard]] std::vector<pid_t> members(StepId step);
  // `spared` leads a process group of its own, and is left out.
  void signal(StepId step, int signal, pid_t spared = 0);
  // For a child that has ended. One that left no clue is put down to the oldest step, if there is any.
  [[nodiscard]] std::optional<StepId> release(pid_t pid);

  // Kills all that is left of the run. Call it, and reap, until it says that nothing is.
  [[nodiscard]] bool clear();

  // Since when the oldest SIGKILL has failed to end its step, or to clear the run.
  [[nodiscard]] std::optional<host::Clock::time_point> killing_since() const;
  // The processes that it was meant for.
  [[nodiscard]] std::vector<pid_t> survivors();

  [[nodiscard]] virtual host::MemoryReading memory(StepId step) = 0;
  // Acts on the latest memory() of each step, where the kernel does not.
  virtual void enforce_limits() {}
  [[nodiscard]] virtual std::uint64_t oom_kills(StepId step) const = 0;
  // The longest that memory() may go uncalled.
  [[nodiscard]] virtual Millis longest_pause() const = 0;
  // What each process of the step must have in its environment.
  [[nodiscard]] virtual std::vector<std::string> marks(StepId /*step*/) const { return {}; }
  // What was last seen of the processes is out of date.
  virtual void look_afresh() {}

 protected:
  [[nodiscard]] virtual Result<host::Birth> fork_into(StepId step, std::uint64_t limit_bytes) = 0;
  [[nodiscard]] virtual std::vector<pid_t> list(StepId step) = 0;
  [[nodiscard]] virtual std::vector<pid_t> list_enclosed() { return {}; }
  virtual void kill_enclosed(StepId /*step*/) {}
  virtual void remove_step(StepId step) = 0;
  [[nodiscard]] virtual bool remove_run() = 0;

  // From what members() last found, and then from the process groups of tasks.
  [[nodiscard]] std::optional<StepId> known_step(pid_t pid, pid_t group) const;
  [[nodiscard]] std::optional<StepId> oldest_step() const;
  [[nodiscard]] std::vector<host::Process> descendants() { return descendants_.scan(); }

 private:
  std::map<StepId, std::set<pid_t>> known_;
  std::map<pid_t, StepId> task_groups_;
  std::map<std::optional<StepId>, host::Clock::time_point> killed_at_;  // with no step, of the whole run
  host::Descendants descendants_;
  int mounts_ = -1;
};

// `cpus` are the kernel's numbers, and may be empty.
[[nodiscard]] Result<std::unique_ptr<Tracker>> track_by_cgroup(const host::CgroupPlace& place,
                                                               std::uint64_t limit_bytes,
                                                               const IndexSet& cpus);
[[nodiscard]] std::unique_ptr<Tracker> track_by_polling(std::string run_folder, std::uint64_t limit_bytes);

}  // namespace allot::supervisor
