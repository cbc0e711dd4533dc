// A job that srun or salloc asks for, waits for, and holds while it runs.
#pragma once

#include <optional>
#include <string>

#include "cli/common/process.h"
#include "cli/submit/reading.h"
#include "model/orders.h"
#include "wire/connection.h"

namespace allot::cli {

// An attended job is cancelled if this is destroyed, or the process dies, before release(); or if take_hold()
// does not come soon.
class Allocation {
 public:
  // Submits the job and waits for its start, saying what the command says in Slurm. A signal or --immediate
  // withdraws the job. With --test-only it prints the forecast, and the result is an Exit.
  [[nodiscard]] static Result<Allocation, submit::Exit> obtain(const submit::Options& options,
                                                               SignalQueue& signals);

  // Requires: obtain() has just given this. If it fails, it has said why and cancelled the job.
  [[nodiscard]] bool take_hold(const submit::Options& options);

  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] const std::string& cluster() const { return cluster_; }

  // Readable when there is something for take_revocation(). -1 once the job is no longer held.
  [[nodiscard]] int fd() const { return hold_ ? hold_->fd() : -1; }
  // Why the job was taken away, if it now has been. Never blocks.
  [[nodiscard]] std::optional<StopReason> take_revocation();

  // Ends the job with this status, and returns once listings show that, or at a signal.
  void release(ExitStatus exit, SignalQueue& signals);
  void cancel();

 private:
  Allocation(Job job, std::string cluster) : job_(std::move(job)), cluster_(std::move(cluster)) {}

  Job job_;
  std::string cluster_;
  std::optional<wire::Connection> hold_;
};

// Slurm's informational messages, which --quiet leaves out.
void inform(const submit::Options& options, std::string_view message);

}  // namespace allot::cli
