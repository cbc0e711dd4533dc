#include "advice/fit/fit.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "advice/curves.h"
#include "advice/fit/amounts.h"
#include "advice/fit/command.h"
#include "advice/fit/likeness.h"
#include "advice/fit/measuring.h"
#include "advice/prose.h"
#include "base/text/strings.h"
#include "words/option_words.h"
#include "words/refusal.h"

namespace allot::advice {
namespace {

using Runs = std::vector<const HistoryRow*>;

constexpr std::size_t kRunsForConfidence = 3;

// Those of the size to go by: the best one if the job is larger than that, else its own, else the latest
// run's.
Runs runs_of_size(const Runs& all, const Job& job, const Scaling& scaling) {
  std::uint32_t cpus = job.submission->asked.cpus;
  if (!scaling.sizes.empty()) cpus = std::min(cpus, scaling.sizes[scaling.best].cpus);
  const auto size_of = [](const HistoryRow* run) { return run->job.submission->asked.cpus; };
  if (std::ranges::count(all, cpus, size_of) == 0) cpus = size_of(all.front());
  Runs runs;
  std::ranges::copy_if(all, std::back_inserter(runs),
                       [&](const HistoryRow* run) { return size_of(run) == cpus; });
  return runs;
}

bool was_stopped(const HistoryRow& run) {
  return ran_out_of_memory(run) || run.job.state == JobState::timeout;
}

// The tasks of an array have other inputs, so that one which completes says nothing of one that was killed.
void put_killed_tasks_first(Runs& runs) {
  const JobId latest = runs.front()->job.submission->id;
  std::map<JobId, std::uint32_t> last_attempts;
  for (const HistoryRow* run : runs) last_attempts.try_emplace(run->job.id, run->job.attempt);
  std::ranges::stable_partition(runs, [&](const HistoryRow* run) {
    return run->job.submission->id == latest && was_stopped(*run) &&
           run->job.attempt == last_attempts[run->job.id];
  });
}

bool has_other_commands(const Job& job, const Job& other) {
  const auto& one = job.request().labels.script;
  const auto& two = other.request().labels.script;
  return likeness(job, other) != Likeness::same_work || (one && two && one->exact != two->exact);
}

// As it would be submitted anew, with nothing to hold it back.
JobRequest fresh_request(const Job& job) {
  JobRequest request = job.request();
  request.dependency = {};
  request.begin = request.deadline = std::nullopt;
  request.hold = false;
  request.priority.reset();
  request.array.reset();
  return request;
}

void take_shape_of(ResourceRequest& resources, const ResourceRequest& other) {
  for (const auto count : {&ResourceRequest::min_nodes, &ResourceRequest::max_nodes, &ResourceRequest::tasks,
                           &ResourceRequest::tasks_per_node, &ResourceRequest::cpus_per_task}) {
    // What the job gives must be overridden, even if the other left it out.
    if (other.*count || resources.*count) resources.*count = (other.*count).value_or(1);
  }
}

// More than the site allows is of no use as advice.
void keep_within_limits(Measuring& m) {
  const auto quote = m.fitting.quote(m.request);
  if (quote || !quote.error().nearest) return;
  const JobRequest& nearest = *quote.error().nearest;
  if (nearest.time_limit == m.request.time_limit && nearest.resources.memory == m.request.resources.memory)
    return;
  m.fit.notes.push_back(
      fmt::format("It may need more than it can have here, so this is the most that fits: it {}.",
                  explain(quote.error().rejections.front())));
  m.request.time_limit = nearest.time_limit;
  m.request.resources.memory = nearest.resources.memory;
}

std::vector<std::string> options_of(const JobRequest& before, const JobRequest& after) {
  std::vector<std::string> options{as_option(*after.resources.memory)};
  if (after.time_limit) options.push_back("--time=" + time_option(*after.time_limit));
  const auto was = size_options(before);
  const auto is = size_options(after);
  for (std::size_t at = 0; at < is.size(); ++at) {
    if (is[at] != was[at] && !is[at].empty() && !is[at].starts_with("--mem") && !is[at].starts_with("--time"))
      options.push_back(is[at]);
  }
  return options;
}

void judge_confidence(Measuring& m) {
  std::vector<std::uint64_t> peaks;
  for (const HistoryRow* run : m.runs) {
    if (run->job.state == JobState::completed && is_memory_measured(*run)) peaks.push_back(peak_bytes(*run));
  }
  const Job& latest = m.runs.front()->job;
  const bool was_killed = was_stopped(*m.runs.front());
  std::string why;
  if (was_killed) {
    why = fmt::format("job {} was killed at its limit, which is only a lower bound", job_name(latest));
  } else if (peaks.empty()) {
    why = m.any_completed() ? "no completed run's memory was measured, so that is left as it is"
                            : "no such run has completed without a failure, so nothing is lowered";
  } else if (has_other_commands(m.fitting.job, latest)) {
    why = "its commands have changed since those runs";
  } else if (m.fit.scaling.sizes.empty() &&
             latest.submission->asked.cpus != m.fitting.job.submission->asked.cpus) {
    why = "those runs had " + counted(latest.submission->asked.cpus, "CPU");
  } else {
    const auto [least, most] = std::ranges::minmax(peaks);
    const bool agree = most - least <= std::max<std::uint64_t>(most / 4, 16 << 20);
    m.fit.confidence = peaks.size() >= kRunsForConfidence && agree ? Confidence::high : Confidence::medium;
    why = peaks.size() == 1
              ? "this is from one completed run, and another input may need more"
              : fmt::format("{} completed, with peaks from {} to {}", counted(peaks.size(), "run"),
                            memory_text(least), memory_text(most));
  }
  constexpr std::array kWords{"A guess", "Fairly sure", "Sure"};
  m.fit.notes.insert(m.fit.notes.begin(), fmt::format("{}: {}.", kWords.at(number(m.fit.confidence)), why));
  if (find_leak(m.runs.front()->samples) && was_killed)
    m.fit.notes.emplace_back(
        "Its memory rose steadily to the end. If that is a leak, no limit will be enough.");
}

std::string waiting_saved(const Quote& before, const Quote& after, Instant now) {
  if (!before.forecast || !after.forecast) return "";
  const Millis was = before.forecast->start - now;
  const Millis is = after.forecast->start - now;
  if (std::chrono::abs(was - is) < Minutes{1})
    return is < Minutes{1} ? "Either request would start at once now."
                           : "With the queue as it is now, either would wait about " + span_text(is) + '.';
  return fmt::format("With the queue as it is now, it would {} and not {}.",
                     is < Minutes{1} ? "start at once," : "wait about " + span_text(is) + ',',
                     was < Minutes{1} ? "start at once" : "wait " + span_text(was));
}

std::string billing_saved(const Measuring& m, const Quote& before, const Quote& after) {
  const auto& sizes = m.fit.scaling.sizes;
  const auto took = [&](const Quote& quote) {
    const auto size = std::ranges::find(sizes, quote.admitted.asked.cpus, &Scaling::Size::cpus);
    return size == sizes.end() ? 0 : static_cast<double>(size->took.count());
  };
  const double slower = took(before) > 0 && took(after) > 0 ? took(after) / took(before) : 1;
  const double ratio = slower * static_cast<double>(after.bill.billing) /
                       static_cast<double>(std::max<std::uint64_t>(1, before.bill.billing));
  if (after.bill.billing == before.bill.billing)
    return before.admitted.request.resources.exclusive
               ? "Its billing stays the same, since it has whole nodes."
               : (before.bill.parts.empty() ? "Its billing stays the same, since only CPUs are billed there."
                                            : "Its billing stays the same.");
  return fmt::format("Its billing goes from {} to {}, so a run costs {} {}.", before.bill.billing,
                     after.bill.billing, percent(std::abs(1 - ratio)), ratio < 1 ? "less" : "more");
}

void add_savings(Measuring& m, const JobRequest& original) {
  const auto before = m.fitting.quote(original);
  const auto after = m.fitting.quote(m.request);
  if (before && after)
    m.fit.notes.emplace_back(
        trim(waiting_saved(*before, *after, m.fitting.now) + ' ' + billing_saved(m, *before, *after)));
}

void add_scaling_note(Fit& fit) {
  const auto& sizes = fit.scaling.sizes;
  if (sizes.empty()) return;
  const std::string best = counted(sizes[fit.scaling.best].cpus, "CPU");
  fit.notes.push_back(fit.scaling.best + 1 < sizes.size()
                          ? "Past " + best + ", more are mostly wasted."
                          : "It still gains at " + best + ", the most that it has been run with.");
}

const HistoryRow* run_to_draw(const Runs& runs, const Job& job) {
  const auto own =
      std::ranges::find_if(runs, [&](const HistoryRow* run) { return run->job.run_id() == job.run_id(); });
  return own != runs.end() ? *own : runs.front();
}

}  // namespace

std::vector<Job> like_runs(const Job& job, std::vector<Job> history) {
  std::erase_if(history, [](const Job& other) { return !other.run || other.configuring(); });
  Likeness closest = Likeness::same_name;
  for (const Job& other : history) closest = std::max(closest, likeness(job, other));
  std::erase_if(history, [&](const Job& other) { return likeness(job, other) != closest; });
  std::ranges::sort(history, std::greater{},
                    [](const Job& other) { return std::pair{other.run->start, other.run_id()}; });
  std::set<JobId> submissions{job.submission->id};
  std::erase_if(history, [&](const Job& other) {
    if (submissions.size() <= kRunsRemembered) submissions.insert(other.submission->id);
    return !submissions.contains(other.submission->id);
  });
  return history;
}

Fit fit(const Fitting& fitting) {
  Runs all;
  for (const HistoryRow& run : fitting.runs) all.push_back(&run);
  Fit result{.scaling = scaling_of(all)};
  if (all.empty()) {
    result.summary =
        "No job like this one has run yet, so there is nothing to go by. Run it once with ample memory and "
        "time, and ask again.";
    return result;
  }
  const JobRequest original = fresh_request(fitting.job);
  Measuring m{fitting, runs_of_size(all, fitting.job, result.scaling), original, result};
  put_killed_tasks_first(m.runs);
  const Job& model = m.runs.front()->job;
  if (!result.scaling.sizes.empty() && model.submission->asked.cpus < fitting.job.submission->asked.cpus &&
      model.submission->asked.cpus == result.scaling.sizes[result.scaling.best].cpus)
    take_shape_of(m.request.resources, model.request().resources);
  for (const auto step : {fit_cpus, fit_gpus, fit_memory, fit_time, keep_within_limits, judge_confidence})
    step(m);
  add_scaling_note(result);
  add_savings(m, original);
  result.runs = m.runs.size();
  result.drawn = run_to_draw(m.runs, fitting.job);
  result.options = options_of(original, m.request);
  result.summary = "Ask for " + printable(join(result.options, " "));
  result.command = command_again(original, fitting.payload, result.options);
  return result;
}

}  // namespace allot::advice
