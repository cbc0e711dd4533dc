// Clears up after one supervisor that vanished: kills what it left, runs the epilog that it owed, and removes
// the job's private /tmp.
#pragma once

#include "host/spool.h"

namespace allot::agent {

class Sweeper {
 public:
  struct Hooks {
    // Called at most once, with a few of them named.
    std::function<void(std::string processes)> unkillable;
    // May destroy the sweeper. Gets the epilog's failure.
    host::RunningChore::Done swept;
  };

  // Begins on the loop's next turn.
  Sweeper(host::EventLoop& loop, host::RunFolder folder, host::Launched launched, Hooks hooks);

 private:
  void sweep();
  void run_epilog();
  void remove_tmp(std::optional<std::string> epilog_failure);

  host::EventLoop& loop_;
  host::RunFolder folder_;
  host::Launched launched_;
  Hooks hooks_;
  host::Clock::time_point began_ = host::Clock::now();
  host::Timer timer_;
  std::optional<host::RunningChore> epilog_;
  std::optional<host::RunningChore> removal_;
};

}  // namespace allot::agent
