// What a user is told of the cluster's answer to a submission.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/submit/request.h"

namespace allot::cli::submit {
namespace {

// Slurm prints its own line for this one with no prefix.
void print_trial_failure(const CallFailure& failure, const JobRequest& request) {
  constexpr std::string_view kLead = "allocation failure";
  const auto* refusal = std::get_if<Refusal>(&failure);
  const auto lines = refusal != nullptr ? refusal_lines(kLead, *refusal, &request)
                                        : std::vector{fmt::format("{}: {}", kLead, slurm_message(failure))};
  for (const std::string& line : lines) {
    if (line.starts_with(kLead)) {
      std::fputs((line + '\n').c_str(), stderr);
    } else {
      print_error(line);
    }
  }
}

}  // namespace

int try_out(wire::call::Submit call) {
  call.test_only = true;
  const JobRequest request = call.request;
  const auto answer = ask<wire::Submitted>(std::move(call));
  if (!answer) {
    print_trial_failure(answer.error(), request);
    return 1;
  }
  warn_of_surprises(*answer);
  if (const auto& forecast = answer->forecast) {
    print_note(fmt::format("Job {} to start at {} using {} processors on nodes {} in partition {}",
                           number(answer->job), format_instant(forecast->start), forecast->cpus,
                           compress_hostlist(forecast->nodes), forecast->partition));
    // Programs read that one line, as from Slurm.
    if (forecast->range && ::isatty(STDERR_FILENO) != 0) {
      print_note(fmt::format("four of five such jobs start between {} and {}",
                             format_instant(forecast->range->start), format_instant(forecast->range->end)));
    }
  } else {
    print_note(
        fmt::format("Job {} would be accepted, but its start cannot be foreseen", number(answer->job)));
  }
  return 0;
}

void warn_of_surprises(const wire::Submitted& submitted) {
  if (submitted.gets_no_mail) print_warning("--mail-type has no effect: this cluster sends no mail");
  for (const JobId job : submitted.unknown_dependencies) {
    print_warning(
        fmt::format("the history has no job {}, so the dependency on it counts as met", number(job)));
  }
  if (const auto& raised = submitted.cpus_raised) {
    print_warning(fmt::format("partition {} allows {} of memory per CPU, so the job gets {} CPUs and not {}",
                              printable(raised->partition), format_size_exact(raised->max_memory_per_cpu_mib),
                              raised->given, raised->asked));
  }
}

}  // namespace allot::cli::submit
