#include <fmt/core.h>

#include "advice/prose.h"
#include "advice/why/parts.h"
#include "words/slurm_words.h"

namespace allot::advice {
namespace {

using Foresee = core::Inquiry::Foresee;

std::string start_text(const core::Chance& chance, Instant now) {
  if (chance.starts_now) return "it would start at once";
  if (chance.start) return "it would likely start " + when_and_how_soon(*chance.start, now);
  return fmt::format("it would wait in the queue, as {}", reason_code(*chance.wait));
}

// The range comes of how other forecasts have turned out, and the hours of a reservation are no guess.
Forecast within_fences(Forecast forecast, const Rejection& wait) {
  if (wait.cause == Cause::reservation_not_open) forecast.range.reset();
  if (!forecast.range || (wait.cause != Cause::maintenance && wait.cause != Cause::nodes_reserved))
    return forecast;
  const Instant opens{Seconds(wait.allowed)};
  forecast.range->start = std::max(forecast.range->start, opens);
  if (forecast.start < opens + Minutes{1}) forecast.range.reset();
  return forecast;
}

// The controller's own forecast comes first, so that squeue --start says the same.
std::optional<Forecast> forecast_of(const Waiting& waiting) {
  if (waiting.row.forecast) return within_fences(*waiting.row.forecast, waiting.wait());
  const Cause cause = waiting.wait().cause;
  if (cause != Cause::resources && cause != Cause::priority) return std::nullopt;
  const auto chance = waiting.inquiry.suppose(waiting.job().id, {}, Foresee::later_too);
  return chance && chance->start ? std::optional{Forecast{*chance->start}} : std::nullopt;
}

// The start of a booking that goes by time limits. For the job that is next, that says more than a range.
std::optional<Instant> room_kept_from(const Waiting& waiting) {
  const auto& bookings = waiting.snapshot.bookings;
  const auto booked = std::ranges::find(bookings, waiting.job().id, &BookedRoom::job);
  if (booked == bookings.end() || booked->line != Line::ordinary || waiting.wait().cause != Cause::resources)
    return std::nullopt;
  if (waiting.snapshot.site.policy != SchedulingPolicy::predictive) return booked->room.window.start;
  return booked->guarantee ? std::optional{booked->guarantee->window.start} : std::nullopt;
}

std::string outlook_of(const Waiting& waiting, const std::optional<Forecast>& forecast) {
  const Instant now = waiting.now();
  if (!forecast) {
    if (waiting.wait().outlook == Outlook::never) return "It will never start as it is.";
    return waiting.wait().cause == Cause::priority
               ? "It is too far down the queue for its start to be foreseen."
               : "Its start cannot be foreseen until that changes.";
  }
  std::string text = "It is likely to start " + when_and_how_soon(forecast->start, now);
  if (const auto kept = room_kept_from(waiting)) {
    if (*kept < forecast->start + Minutes{1})
      return text + ", or sooner if running jobs end before their limits.";
    return fmt::format(
        "{}, going by how long earlier jobs have run. If the jobs in its way use all their time, it starts "
        "{}.",
        text, when_and_how_soon(*kept, now));
  }
  if (const auto& range = forecast->range; range && range->end - range->start >= Minutes{2}) {
    const auto wait_text = [&](Instant time) { return span_text(std::chrono::round<Minutes>(time - now)); };
    text += "; four of five such jobs start " +
            (range->start > now + Minutes{1} ? "between " + wait_text(range->start) + " and " : "at most ") +
            wait_text(range->end) + " from now";
  }
  return text + '.';
}

Why why_booting(const Snapshot& snapshot, const Job& job) {
  std::vector<std::string> booting;
  for (const NodeStatus& node : snapshot.nodes) {
    if (node.power != Power::on && share_on(job.run->placement, node.name) != nullptr)
      booting.push_back(node.name);
  }
  return {
      .reason = reason_code(job),
      .summary = fmt::format("Job {} has its nodes, and waits for {} to boot: they were off to save power.",
                             job_name(job), booting.empty() ? "them" : nodes_text(booting)),
      .outlook = "It should start " + when_and_how_soon(*job.run->boots_until, snapshot.time) + '.',
      .forecast = Forecast{*job.run->boots_until, job.run->partition, node_names(job.run->placement)}};
}

Why why_not_waiting(const Snapshot& snapshot, const Job& job, UserId asker) {
  Why answer{.reason = reason_code(job)};
  const Instant now = snapshot.time;
  if (job.outcome) {
    answer.summary = fmt::format("Job {} is not waiting: it ended {}, as {}.", job_name(job),
                                 when_text(job.outcome->time, now), long_name(slurm_state(job.state)));
  } else {
    answer.summary = fmt::format(
        "Job {} is not waiting: it {} on {}.", job_name(job),
        job.state == JobState::suspended ? "is suspended, until an administrator resumes it," : "is running",
        nodes_text(node_names(job.run->placement)));
  }
  if (job.run) {
    answer.evidence.push_back(fmt::format("It started {}, after a wait of {}.",
                                          when_text(job.run->start, now),
                                          span_text(job.run->start - job.submission->time)));
  }
  const bool may_examine = job.user() == asker || snapshot.site.is_administrator(asker);
  answer.steps.push_back({job.outcome ? "To see how it went" : "To see how it is doing",
                          (may_examine ? "allot doctor " : "sacct -j ") + shell_word(job_name(job))});
  return answer;
}

}  // namespace

std::string outlook_once_free(const Waiting& waiting) {
  const Cause cause = waiting.wait().cause;
  const auto chance = waiting.inquiry.suppose(waiting.job().id, {}, Foresee::later_too);
  if (cause == Cause::dependency_failed) return "It will never start as it is.";
  const bool is_held = cause == Cause::held_by_user || cause == Cause::held_by_admin;
  const bool waits_for_more =
      !waiting.job().awaited.conditions.empty() || waiting.job().request().begin > waiting.now();
  if (is_held && waits_for_more)
    return "Once it is released, it still waits for its --dependency or its --begin.";
  if (!chance) return "Its start cannot be foreseen.";
  return fmt::format("If it were {} now, {}.", is_held ? "released" : "free to start",
                     start_text(*chance, waiting.now()));
}

void offer_to_follow(const Job& job, Why& answer) {
  if (!answer.suggestions.empty() || !answer.steps.empty()) return;
  answer.steps.push_back({"No change that was tried starts it sooner. To follow it",
                          "squeue --start -j " + std::to_string(number(job.submission->id))});
}

Why why(const Snapshot& snapshot, const QueueRow& row, UserId asker) {
  if (row.job.configuring()) return why_booting(snapshot, row.job);
  if (row.job.state != JobState::pending) return why_not_waiting(snapshot, row.job, asker);
  core::Inquiry inquiry{snapshot};
  const Waiting waiting{snapshot, row, asker, inquiry};
  Why answer{.reason = reason_code(waiting.wait())};
  // Before any trial, which moves the bookings.
  explain_cause(waiting, answer);
  if (core::keeps_out_of_queue(waiting.wait().cause)) {
    if (waiting.wait().cause == Cause::begin_time) answer.forecast = row.forecast;
    answer.outlook = outlook_once_free(waiting);
  } else {
    answer.forecast = forecast_of(waiting);
    answer.outlook = outlook_of(waiting, answer.forecast);
  }
  answer.suggestions = suggestions_for(waiting);
  offer_to_follow(row.job, answer);
  return answer;
}

}  // namespace allot::advice
