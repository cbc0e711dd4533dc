// A run's private /tmp and /dev/shm on this node. Each function does nothing for a run that has none.
#pragma once

#include "host/tmp/mounts.h"
#include "supervisor/launch/plan.h"

namespace allot::supervisor {

class RunTmp {
 public:
  explicit RunTmp(const host::Assignment& assignment) : assignment_(assignment) {}

  // Makes the folder and the namespace. /dev/shm is no larger than `memory_bytes`, unless that is 0.
  [[nodiscard]] Result<> begin(const host::RunFolder& folder, std::uint64_t memory_bytes);
  // Sees to TMPDIR. Refuses a batch script whose output would vanish with the job.
  [[nodiscard]] Result<> begin_step(Plan& plan) const;
  // Once no process is left. This frees what is in /dev/shm; Bookends removes the folder.
  void finish();

  // The namespace, or -1.
  [[nodiscard]] int mounts() const { return mounts_ ? mounts_->descriptor() : -1; }
  // For a process that comes with no environment of the job's.
  [[nodiscard]] std::vector<std::string> variables() const;

 private:
  [[nodiscard]] std::string sign() const;

  const host::Assignment& assignment_;
  Fd folder_;
  std::optional<host::PrivateMounts> mounts_;
};

}  // namespace allot::supervisor
