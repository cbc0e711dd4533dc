#include "slurm/read/endings.h"

#include <csignal>

#include "base/text/strings.h"
#include "words/job_spelling.h"
#include "words/slurm_words.h"

namespace allot::slurm {
namespace {

// Neither is a real signal.
constexpr int kOutOfMemorySignal = 125;
constexpr int kNoOutputSignal = 53;

}  // namespace

std::optional<JobState> ending_named(std::string_view state) {
  const auto named = parse_state(cut(state, ' ').first);
  if (named == SlurmState::boot_fail) return JobState::node_fail;
  if (named == SlurmState::resizing || named == SlurmState::revoked) return std::nullopt;
  const auto own = named ? job_state(*named) : std::nullopt;
  return own && is_over(*own) ? own : std::nullopt;
}

void end_job(Job& job, Instant time, ExitStatus exit) {
  Outcome& outcome = job.outcome.emplace(Outcome{job.run ? std::max(time, job.run->start) : time, exit});
  if (exit.signal == kOutOfMemorySignal) outcome.exit.signal = SIGKILL;
  if (job.state == JobState::failed && exit.signal == kNoOutputSignal)
    outcome.failure = "Slurm ended it with 0:53, its sign that it could not open the output file";
  if (!job.run && job.state == JobState::failed) outcome.failure = "Slurm gave it up before it had any node";
  if (!job.run && job.state != JobState::failed && job.state != JobState::deadline)
    job.state = JobState::cancelled;
  if (job.state == JobState::cancelled) outcome.failure = "Slurm does not say by whom";
}

void set_time_run(Job& job, Seconds elapsed, Instant now) {
  constexpr Seconds kLeastPause{3};  // less may be the time that the question took
  if (!job.run) return;
  const Millis pause = (job.outcome ? job.outcome->time : now) - job.run->start - elapsed;
  const bool is_exact = job.outcome || job.state == JobState::suspended;
  job.run->suspended_for = pause >= (is_exact ? Seconds{0} : kLeastPause) ? pause : Millis{0};
  if (job.state == JobState::suspended) job.run->suspended_at = now;
}

void make_task(Job& job, Submission& submission, Cell tasks, Values& values) {
  auto array = parse_array_spec(tasks.text);
  if (!array) return values.reject(tasks);
  const IndexSet& own = array->tasks;
  // No row tells how large its array is.
  submission.array_span = {std::max(2U, static_cast<std::uint32_t>(own.size())), own.front(), own.back()};
  const bool is_grouped = own.size() > 1;
  job.array = {std::move(array->tasks), array->throttle, is_grouped};
}

}  // namespace allot::slurm
