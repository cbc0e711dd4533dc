#include "supervisor/track/tracker.h"

#include <sched.h>
#include <unistd.h>

#include <csignal>

namespace allot::supervisor {
namespace {

// A process may start a new group between our looking and our stopping it.
constexpr int kStopRounds = 8;

// A signal to a whole group also reaches a child that is being forked at that moment. The supervisor has a
// session of its own, so every group but its own holds only the job's processes.
pid_t target_for(pid_t pid) {
  const pid_t group = ::getpgid(pid);
  return group > 1 && group != ::getpgrp() ? -group : pid;
}

}  // namespace

Result<host::Birth> Tracker::fork_step(StepId step, std::uint64_t limit_bytes) {
  auto birth = fork_into(step, limit_bytes);
  if (birth && birth->child > 0) add_task(step, birth->child);
  // setns() refuses to share the working folder, as with the thread that a sanitizer starts after a fork.
  if (birth && birth->child == 0 && mounts_ >= 0 &&
      (::unshare(CLONE_FS) != 0 || ::setns(mounts_, CLONE_NEWNS) != 0))
    birth->inside = fail_errno("its private /tmp");
  return birth;
}

void Tracker::add_task(StepId step, pid_t pid) {
  known_[step].insert(pid);
  task_groups_[pid] = step;
  look_afresh();
}

void Tracker::end_step(StepId step) {
  known_.erase(step);
  killed_at_.erase(step);
  std::erase_if(task_groups_, [&](const auto& group) { return group.second == step; });
  remove_step(step);
}

std::vector<pid_t> Tracker::members(StepId step) {
  const auto known = known_.find(step);
  if (known == known_.end() || !has_children()) return {};
  const auto listed = list(step);
  std::set<pid_t> now{listed.begin(), listed.end()};
  for (const pid_t pid : known->second) {
    if (!now.contains(pid) && is_child(pid)) now.insert(pid);
  }
  known->second = std::move(now);
  return {known->second.begin(), known->second.end()};
}

void Tracker::signal(StepId step, int signal, pid_t spared) {
  std::set<pid_t> done;
  for (int round = 0; round < (signal == SIGSTOP ? kStopRounds : 1); ++round) {
    std::vector<pid_t> targets;
    look_afresh();
    for (const pid_t pid : members(step)) {
      if (pid == spared) continue;
      if (const pid_t target = target_for(pid); done.insert(target).second) targets.push_back(target);
    }
    if (targets.empty()) return;
    if (signal == SIGKILL) killed_at_.emplace(step, host::Clock::now());
    for (const pid_t target : targets) ::kill(target, signal);
  }
  if (signal == SIGKILL && spared == 0) kill_enclosed(step);
}

std::optional<StepId> Tracker::release(pid_t pid) {
  const auto step = known_step(pid, ::getpgid(pid));
  if (step) known_[*step].erase(pid);
  look_afresh();
  return step ? step : oldest_step();
}

bool Tracker::clear() {
  const bool has_any = has_children();
  if (!has_any && remove_run()) return true;
  killed_at_.emplace(std::nullopt, host::Clock::now());
  if (!has_any) return false;
  for (const host::Process& process : descendants()) ::kill(target_for(process.pid), SIGKILL);
  return false;
}

std::optional<host::Clock::time_point> Tracker::killing_since() const {
  std::optional<host::Clock::time_point> since;
  for (const auto& [step, time] : killed_at_) since = std::min(since.value_or(time), time);
  return since;
}

std::vector<pid_t> Tracker::survivors() {
  const auto since = killing_since();
  for (const auto& [step, time] : killed_at_) {
    if (step && time == since) return members(*step);
  }
  std::vector<pid_t> pids;
  for (const host::Process& process : descendants()) pids.push_back(process.pid);
  return pids.empty() ? list_enclosed() : pids;
}

std::optional<StepId> Tracker::known_step(pid_t pid, pid_t group) const {
  for (const auto& [step, pids] : known_) {
    if (pids.contains(pid)) return step;
  }
  const auto task = task_groups_.find(group);
  return task == task_groups_.end() ? std::nullopt : std::optional{task->second};
}

std::optional<StepId> Tracker::oldest_step() const {
  if (known_.contains(StepId::batch)) return StepId::batch;
  return known_.empty() ? std::nullopt : std::optional{known_.begin()->first};
}

}  // namespace allot::supervisor
