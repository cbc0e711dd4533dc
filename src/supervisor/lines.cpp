#include "supervisor/lines.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "supervisor/launch/user.h"
#include "supervisor/track/children.h"

namespace allot::supervisor {
namespace {

// Short enough to keep a time limit. A writer that takes longer goes on beside us, until its step is over.
constexpr Millis kWritePatience{700};

std::string_view because_of(StopReason reason) {
  switch (reason) {
    case StopReason::time_limit: return " DUE TO TIME LIMIT";
    case StopReason::requeued: return " DUE TO JOB REQUEUE";
    case StopReason::node_failure: return " DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS";
    case StopReason::preempted: return " DUE TO PREEMPTION";
    case StopReason::cancelled:
    case StopReason::lead_ended: break;
  }
  return "";
}

std::string step_name(JobId job, StepId step) {
  return fmt::format("{}.{}", number(job), step == StepId::batch ? "batch" : std::to_string(number(step)));
}

}  // namespace

std::string error_line(std::string_view node, std::string_view text) {
  return fmt::format("slurmstepd-{}: error: {}", node, printable(text));
}

std::string cancelled_line(std::string_view node, JobId job, StepId step, StopReason reason, Instant time) {
  const std::string what =
      step == StepId::batch ? fmt::format("JOB {}", number(job)) : "STEP " + step_name(job, step);
  return error_line(node, fmt::format("*** {} ON {} CANCELLED AT {}{} ***", what, node, format_instant(time),
                                      because_of(reason)));
}

std::string oom_kill_line(std::string_view node, JobId job, StepId step, std::uint64_t kills) {
  return error_line(node,
                    fmt::format("Detected {} oom-kill event(s) in StepId={}. Some of your processes may have "
                                "been killed by the cgroup out-of-memory handler.",
                                kills, step_name(job, step)));
}

std::string memory_limit_line(std::string_view node, JobId job, StepId step, std::uint64_t limit_mib) {
  return error_line(node,
                    fmt::format("StepId={} exceeded its memory limit of {} MiB; ask for more with --mem.",
                                step_name(job, step), limit_mib));
}

void write_as(const Identity& owner, int file, std::string_view text) {
  const pid_t writer = ::fork();
  if (writer == 0) ::_exit(become(owner, file) && write_all(kKeptFd, text) ? 0 : 1);
  if (writer > 0) await_child(writer, kWritePatience);
}

}  // namespace allot::supervisor
