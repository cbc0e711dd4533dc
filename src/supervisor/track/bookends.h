// The site's prolog and epilog around one run on this node, and the removal of its private /tmp after them.
//
// They run only while the job has no process here. Meanwhile the supervisor is no subreaper, so that a daemon
// which one of them starts is not taken for the job's.
#pragma once

#include "host/supervision.h"

namespace allot::supervisor {

class Bookends {
 public:
  using Done = host::RunningChore::Done;

  Bookends(host::EventLoop& loop, const host::Assignment& assignment)
      : loop_(loop), assignment_(assignment), patience_timer_(loop) {}

  // For an agent to run if this supervisor vanishes, and so with no word of how the job ended.
  [[nodiscard]] std::optional<host::Chore> epilog() const;

  // Each calls back once, and at once if the site has no such command. Requires: not busy().
  void run_prolog(Done done);
  void run_epilog(ExitStatus exit, ExitStatus worst_step, Done done);
  // What it cannot remove is logged, and left to the agent.
  void remove_tmp(host::Callback done);
  // The job is over. Its prolog may be half way through something, so it gets the same time to end as the
  // job's processes would. If it is then killed, that is not its failure.
  void hurry_prolog();

  // While this holds, no child may be reaped.
  [[nodiscard]] bool busy() const { return running_.has_value(); }

 private:
  [[nodiscard]] host::Chore chore(const std::string& name, const SiteCommand& command) const;
  void run(const host::Chore& chore, Done done);
  void conclude(std::optional<std::string> failure);

  host::EventLoop& loop_;
  const host::Assignment& assignment_;
  std::optional<host::RunningChore> running_;
  Done done_;
  host::Timer patience_timer_;
};

}  // namespace allot::supervisor
