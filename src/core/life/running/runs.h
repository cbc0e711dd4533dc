// A job from its start until its last process has gone, and the orders that go with each change.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// Starts the job, or the first task of the group. If some of the nodes are asleep, it is left configuring.
void start_run(State& state, const JobPtr& job, const Opening& opening);

// These two require a job that is configuring. Its nodes are all up now; or it is to wait for others, and
// since nothing of it has run, that is not a new attempt.
void finish_configuring(State& state, const Job& job);
void unplace(State& state, const Job& job);

struct Stop {
  JobState state = JobState::cancelled;
  std::optional<UserId> actor;
  std::optional<Hold> requeue;
  std::string failure;
  bool at_once = false;
};

// Decides the run's end, and tells its nodes. Its resources come back as they report.
// Requires: it is running or suspended.
void stop_run(State& state, const Job& job, const Stop& stop);

// Tells the job's nodes its time limit, and whether it is suspended or stopped, and sets its alarm.
void send_control(State& state, const Job& job, bool kill_at_once = false);
void send_to_nodes(State& state, const Job& job, const change::Signal& signal);

// Begins the victim's grace time, or stops it if it has none. Requires: it is running.
void preempt(State& state, const Victim& victim, JobId by);

// Stops the job if it has reached its limit, or the end of its grace. Its supervisors do the same, also while
// the controller is away. A job that has only outlived its prediction goes on.
void enforce_time_limit(State& state, const Job& job);

// Returns a settled job to the queue as its next attempt.
void requeue_settled(State& state, const Job& job, Hold hold, std::optional<UserId> actor);

// Tells a node all that it should know of the run, and with `launch` the run itself.
void repeat_orders(State& state, const Job& job, const std::string& node, bool launch);

// These two require that the run is busy on the node. Its processes there have gone, as the node reports; or
// with the node itself, and then the job is requeued if it allows that.
void run_ended(State& state, NodeIndex index, report::RunEnded report);
void write_off(State& state, const Job& job, NodeIndex node, const std::string& failure);

// Ends the jobs on a node that has failed, and requeues those that allow it.
void evict(State& state, NodeIndex node, const std::string& failure);

// How the planner starts and preempts jobs. Refers to the state.
[[nodiscard]] Hooks hooks_of(State& state);

}  // namespace allot::core
