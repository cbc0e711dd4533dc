#include "advice/why/on_slurm.h"

#include <fmt/core.h>

#include "advice/prose.h"
#include "advice/why/parts.h"
#include "advice/why/slurm_reasons.h"
#include "base/text/strings.h"
#include "core/inquiry/planning.h"
#include "words/refusal.h"
#include "words/slurm_words.h"

namespace allot::advice {
namespace {

using Foresee = core::Inquiry::Foresee;

constexpr Minutes kTimeToLook{2};

bool contends(Cause cause) { return cause == Cause::resources || cause == Cause::priority; }

// Slurm's backfill keeps whole nodes for a job ahead, however little of them it needs.
void widen_to_whole_nodes(Snapshot& snapshot) {
  for (BookedRoom& booked : snapshot.bookings) {
    if (booked.room.window.start <= snapshot.time) continue;
    for (Room::Part& part : booked.room.parts) part.cpus = snapshot.site.nodes[part.node].cpus();
  }
}

// Which of these Slurm gives to a job that is too large differs between its releases.
bool is_about_size(std::string_view reason) {
  return reason == "PartitionConfig" || reason == "PartitionNodeLimit" || reason == "BadConstraints" ||
         reason == "MaxMemPerLimit";
}

// Nothing if it could start.
std::optional<Rejection> own_reason(core::Inquiry& inquiry, JobId id) {
  const auto chance = inquiry.suppose(id, {}, Foresee::only_now);
  return chance ? chance->wait : chance.error();
}

// The cause to explain, with its numbers. Nothing if the plan does not bear Slurm out. Slurm's reasons for a
// job that contends are vague, and stale between its passes, so a more exact one takes their place.
std::optional<Rejection> reconcile(const Rejection& heard, const std::string& reason,
                                   const std::optional<Rejection>& own) {
  if (!own) return std::nullopt;
  if (!contends(heard.cause)) {
    const std::string code = reason_code(*own);
    const bool is_alike = own->cause != Cause::malformed && is_about_size(code) && is_about_size(reason);
    return code == reason || is_alike ? own : std::nullopt;
  }
  if (own->outlook == Outlook::never) return std::nullopt;
  return contends(own->cause) && (reason == "Resources" || reason == "Priority") ? heard : own;
}

void explain_by_gloss(const Waiting& waiting, Why& answer) {
  Gloss gloss = gloss_of(answer.reason, waiting.job());
  answer.summary = fmt::format("Job {} {}.", job_name(waiting.job()), gloss.meaning);
  answer.outlook = std::move(gloss.outlook);
  answer.steps.push_back(std::move(gloss.step));
  answer.gaps.emplace_back(
      "allot cannot work that reason out from what Slurm shows, so it has tried no changes.");
}

// Slurm has it wait for nodes, and the plan either starts it or never would.
void explain_surprise(const Waiting& waiting, const std::optional<Rejection>& own, Why& answer) {
  const Job& job = waiting.job();
  const Hearsay& hearsay = *waiting.hearsay;
  const char* wait =
      answer.reason == "Priority" ? "waits its turn, behind jobs of a higher priority" : "waits for nodes";
  answer.summary = answer.reason == "None"
                       ? fmt::format("Job {} has not been looked at by Slurm's scheduler yet.", job_name(job))
                       : fmt::format("Job {} {}, says Slurm.", job_name(job), wait);
  answer.evidence = node_evidence(waiting);
  std::ranges::move(rival_evidence(waiting, waiting.rivals()), std::back_inserter(answer.evidence));
  if (own) {
    answer.gaps.push_back(
        fmt::format("By allot's reading of the rules it could never start ({}), so no changes were tried.",
                    explain(*own).empty() ? reason_code(*own) : explain(*own)));
  } else if (waiting.now() - job.eligible.value_or(job.submission->time) <
                 hearsay.backfill_interval + kTimeToLook &&
             !hearsay.hides_jobs && hearsay.oddity.empty()) {
    answer.outlook = "Nothing that allot can see is in its way, so it should start at Slurm's next pass.";
  } else {
    answer.gaps.emplace_back("Nothing that allot can see is in its way, so no changes were tried.");
  }
  answer.steps.push_back({"To follow it", "squeue --start -j " + std::to_string(number(job.submission->id))});
}

// Slurm's estimate comes first, so that squeue --start says the same.
void add_outlook(const Waiting& waiting, bool may_plan, Why& answer) {
  const Instant now = waiting.now();
  const auto is_near = [&](std::optional<Instant> time) { return time && *time < now + kFarthestForeseen; };
  // For tasks that wait together, 22.05 gives the start of the last that it has planned.
  const bool is_telling = task_count(waiting.job()) == 1;
  if (const auto& expected = waiting.hearsay->expected_start;
      is_telling && is_near(expected) && *expected > now) {
    answer.forecast = {*expected};
    answer.outlook =
        fmt::format("Slurm expects it to start {}, or sooner if running jobs end before their limits.",
                    when_and_how_soon(*expected, now));
    return;
  }
  if (!answer.outlook.empty()) return;
  answer.outlook = waiting.wait().limit ? "It can start once enough of those jobs have ended."
                                        : "Its start cannot be foreseen.";
  if (!may_plan) return;
  const auto chance = waiting.inquiry.suppose(waiting.job().id, {}, Foresee::later_too);
  if (!chance || !is_near(chance->start)) return;
  answer.forecast = {*chance->start};
  answer.outlook = fmt::format("By the time limits of the jobs in its way, it starts {}.",
                               when_and_how_soon(*chance->start, now));
}

void explain_in_full(const Waiting& waiting, Why& answer) {
  const Rejection wait = waiting.wait();
  const bool is_hidden = wait.cause == Cause::priority && waiting.rivals().empty();
  explain_cause(waiting, answer);
  if (is_hidden)
    answer.summary =
        fmt::format("Job {} waits its turn, and for running jobs to make room.", job_name(waiting.job()));
  if (const std::string code = reason_code(wait);
      answer.reason != "None" && cut(code, ',').first != cut(answer.reason, ',').first)
    answer.evidence.push_back(fmt::format("Slurm's reason for that is \"{}\".", answer.reason));
  if (core::keeps_out_of_queue(wait.cause)) {
    if (wait.cause == Cause::begin_time && waiting.job().request().begin)
      answer.forecast = {*waiting.job().request().begin};
    answer.outlook = outlook_once_free(waiting);
  } else if (wait.outlook == Outlook::never) {
    answer.outlook = "It will never start as it is.";
  } else {
    add_outlook(waiting, !waiting.hearsay->hides_jobs, answer);
  }
  const bool is_paused = wait.cause == Cause::begin_time && waiting.job().attempt > 0;
  if (waiting.hearsay->oddity.empty() && !is_paused) answer.suggestions = suggestions_for(waiting);
  confirm_with_slurm(waiting, answer);
  offer_to_follow(waiting.job(), answer);
}

void add_gaps(const Waiting& waiting, Why& answer) {
  const Hearsay& hearsay = *waiting.hearsay;
  if (!hearsay.oddity.empty())
    answer.gaps.push_back(fmt::format("allot does not model {}, so it suggests no changes.", hearsay.oddity));
  if (core::keeps_out_of_queue(waiting.wait().cause)) return;
  if (hearsay.hides_jobs) {
    answer.gaps.emplace_back(
        "Slurm hides other users' jobs here (PrivateData), so allot sees neither the jobs ahead nor when the "
        "busy "
        "nodes come free. A change that would fit may still have to wait.");
  }
}

}  // namespace

Why why_on_slurm(Snapshot snapshot, JobId id, UserId asker, const Hearsay& hearsay) {
  const std::size_t behind = core::drop_jobs_behind(snapshot, id);
  QueueRow& row = *std::ranges::find(snapshot.jobs, id, [](const QueueRow& each) { return each.job.id; });
  if (row.job.completing()) {
    return {.reason = printable(hearsay.reason_of(id)),
            .summary = fmt::format("Job {} is not waiting: it has ended, and Slurm is clearing its nodes.",
                                   job_name(row.job)),
            .steps = {{"To see how it went", "allot doctor " + job_name(row.job)}}};
  }
  if (row.job.state != JobState::pending) return why(snapshot, row, asker);
  snapshot.bookings = core::rooms_ahead_of(snapshot, id, std::max<std::size_t>(1, hearsay.backfill_depth));
  widen_to_whole_nodes(snapshot);
  core::Inquiry inquiry{snapshot, core::Inquiry::Priorities::as_told};
  const Waiting waiting{snapshot, row, asker, inquiry, &hearsay, behind};
  Why answer{.reason = printable(hearsay.reason_of(id))};
  Rejection& wait = *row.job.wait;
  const bool is_plain = core::keeps_out_of_queue(wait.cause) || wait.cause == Cause::array_throttle;
  const auto own = is_plain ? std::nullopt : own_reason(inquiry, id);
  if (wait.cause == Cause::array_throttle && row.job.array) wait.allowed = row.job.array->throttle;
  if (const auto agreed = is_plain ? wait : reconcile(wait, answer.reason, own)) {
    wait = *agreed;
    explain_in_full(waiting, answer);
  } else {
    contends(wait.cause) ? explain_surprise(waiting, own, answer) : explain_by_gloss(waiting, answer);
    add_outlook(waiting, false, answer);
  }
  add_gaps(waiting, answer);
  return answer;
}

}  // namespace allot::advice
