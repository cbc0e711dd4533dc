// How Slurm's listings spell a job's state, reason, id and resources.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/job/job.h"

namespace allot {

// Slurm's job states, in the order of its own list. Users may name any of them in a filter, though no job of
// allot's is ever in some.
enum class SlurmState : std::uint8_t {
  pending,
  running,
  suspended,
  completed,
  cancelled,
  failed,
  timeout,
  node_fail,
  preempted,
  boot_fail,
  deadline,
  out_of_memory,
  completing,
  configuring,
  resizing,
  resv_del_hold,
  requeued,
  requeue_fed,
  requeue_hold,
  revoked,
  signaling,
  special_exit,
  stage_out,
  stopped,
};

[[nodiscard]] SlurmState slurm_state(JobState state);
// As squeue and scontrol show it: COMPLETING until the job's processes are gone.
[[nodiscard]] SlurmState queue_state(const Job& job);
// Absent for COMPLETING, and for the states that allot does not have.
[[nodiscard]] std::optional<JobState> job_state(SlurmState state);

[[nodiscard]] std::string_view long_name(SlurmState state);   // "PENDING"
[[nodiscard]] std::string_view short_name(SlurmState state);  // "PD"
// Either name, in any letter case.
[[nodiscard]] std::optional<SlurmState> parse_state(std::string_view text);
// "PENDING,RUNNING,..."
[[nodiscard]] std::string all_state_names();

// Slurm's code for why a job waits: "Resources", "ReqNodeNotAvail, UnavailableNodes:n1".
[[nodiscard]] std::string reason_code(const Rejection& wait);
// The same for a job in any state: "JobHeldUser", "NonZeroExitCode", "None".
[[nodiscard]] std::string reason_code(const Job& job);

// "3", or "0-5%2" for tasks that wait together. A long list is cut to SLURM_BITSTR_LEN bytes, 64 by default.
[[nodiscard]] std::string tasks_text(const ArrayPart& array);
// "7", "7_3" or "7_[0-5%2]".
[[nodiscard]] std::string job_id_text(const Job& job);
// "0" or "batch".
[[nodiscard]] std::string step_text(StepId step);
// "7.0" or "7_3.batch".
[[nodiscard]] std::string step_id_text(const Job& job, StepId step);

// What a started job holds, or what a waiting one asks for.
[[nodiscard]] Totals job_totals(const Job& job);
// What Totals lacks: the job's licences, and its GPUs if it asked for a model.
[[nodiscard]] Quantities named_resources(const JobRequest& request, const Totals& totals);
// The partition that it runs in, or those that it may run in, joined by commas.
[[nodiscard]] std::string partition_text(const Job& job);

// "cpu=2,mem=4G,node=1,billing=2,gres/gpu=1", in the order of squeue and scontrol. Zeros are left out.
// `memory` is totals.memory_mib in the caller's units, and `named` is from named_resources().
[[nodiscard]] std::string queue_tres(const Totals& totals, std::string_view memory,
                                     const Quantities& named = {});
// "billing=2,cpu=2,gres/gpu=1,mem=4G,node=1", in sacct's order. Only jobs are billed, and not steps.
[[nodiscard]] std::string accounting_tres(const Totals& totals, std::string_view memory, bool billed,
                                          const Quantities& named = {});

// "CODE:SIGNAL".
[[nodiscard]] std::string exit_text(ExitStatus exit);

}  // namespace allot
