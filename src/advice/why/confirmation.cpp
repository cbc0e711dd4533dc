// Puts suggestions to Slurm's own test, and spells them as its scontrol needs them.
#include <fmt/core.h>

#include "advice/prose.h"
#include "advice/why/on_slurm.h"
#include "advice/why/parts.h"

namespace allot::advice {
namespace {

constexpr Seconds kSameMoment{5};

// Slurm keeps a job's CPUs in all and on a node beside its tasks, and does not always lower them with those.
std::string further_settings(const change::Update& update, const Submission& changed) {
  if (!update.tasks && !update.cpus_per_task && !update.min_nodes) return "";
  const ResourceRequest& resources = changed.request.resources;
  const std::uint32_t each = resources.cpus_per_task.value_or(1);
  const std::uint32_t on_node =
      std::max(resources.min_cpus_per_node.value_or(0), each * resources.tasks_per_node.value_or(1));
  const std::string tasks = update.tasks ? "" : fmt::format(" NumTasks={}", changed.asked.tasks);
  return fmt::format("{} NumCPUs={} MinCPUsNode={}", tasks, each * changed.asked.tasks, on_node);
}

// Slurm's test adds a guess for the work that waits in the partition, the job itself included, whatever the
// size of the request. The least request there shows how much that is.
JobRequest yardstick_for(JobRequest request) {
  request.resources = {.memory = {{MemoryRequest::Per::node, 1}}};
  request.time_limit = Minutes{1};
  request.time_min.reset();
  request.licences.clear();
  return request;
}

// A move changes the job's priority by rules that Slurm does not show beforehand.
bool may_lower_priority(const Waiting& waiting, const change::Update& update) {
  const Site& site = waiting.snapshot.site;
  const JobRequest& request = waiting.job().request();
  const auto is_lower = [](const auto& things, const std::string& to, const std::string& from) {
    const auto* next = named(things, to);
    const auto* own = named(things, from);
    return next != nullptr && own != nullptr && next->priority < own->priority;
  };
  return update.account || (update.qos && is_lower(site.qos, *update.qos, request.qos)) ||
         (!update.partitions.empty() &&
          is_lower(site.partitions, update.partitions.front(), request.partitions.front()));
}

// Slurm lets only its operators change a job's tasks for each node.
void set_apart_forbidden(Why& answer) {
  const auto is_forbidden = [](const Suggestion& each) { return each.update.tasks_per_node.has_value(); };
  if (const auto first = std::ranges::find_if(answer.suggestions, is_forbidden);
      first != answer.suggestions.end())
    answer.evidence.push_back(first->step.purpose +
                              ". Slurm does not let you change that, so it takes a new job.");
  std::erase_if(answer.suggestions, is_forbidden);
}

void add_verdict(Suggestion& suggestion, const Verdict& verdict, const Verdict& yardstick, Instant now) {
  if (verdict.kind != Verdict::Kind::accepted) return;
  const Instant soonest = yardstick.kind == Verdict::Kind::accepted ? std::max(now, yardstick.start) : now;
  suggestion.confirmed = suggestion.starts_now && verdict.start <= soonest + kSameMoment;
  suggestion.step.purpose += *suggestion.confirmed
                                 ? " (`sbatch --test-only` finds room for that)"
                                 : " (`sbatch --test-only` accepts that, but does not confirm the start)";
}

void test_suggestions(const Waiting& waiting, const std::vector<JobRequest>& changed, Why& answer) {
  std::vector<JobRequest> requests = changed;
  for (const JobRequest& each : changed) requests.push_back(yardstick_for(each));
  const std::vector<Verdict> verdicts = waiting.hearsay->test(requests);
  std::vector<Suggestion> kept;
  for (std::size_t at = 0; at < changed.size(); ++at) {
    if (verdicts[at].kind == Verdict::Kind::refused) continue;
    kept.push_back(std::move(answer.suggestions[at]));
    add_verdict(kept.back(), verdicts[at], verdicts[changed.size() + at], waiting.now());
  }
  if (kept.size() < changed.size())
    answer.gaps.push_back(
        fmt::format("Slurm's own test refused {} that allot had found, by a rule that allot does not see.",
                    counted(changed.size() - kept.size(), "change")));
  answer.suggestions = std::move(kept);
}

}  // namespace

void confirm_with_slurm(const Waiting& waiting, Why& answer) {
  const Hearsay& hearsay = *waiting.hearsay;
  const std::size_t ahead = waiting.rivals().size();
  const bool is_out_of_reach = hearsay.backfill_depth > 0 && ahead >= hearsay.backfill_depth;
  if (is_out_of_reach)
    answer.evidence.push_back(
        fmt::format("Slurm's backfill looks at only the first {}, so this one cannot slip into a gap yet.",
                    counted(hearsay.backfill_depth, "job")));
  std::erase_if(answer.suggestions, [&](const Suggestion& each) {
    const bool moves = !each.update.partitions.empty() || each.update.qos || each.update.reservation;
    return (is_out_of_reach && !moves) || each.start > waiting.now() + kFarthestForeseen ||
           (ahead + waiting.jobs_behind > 0 && may_lower_priority(waiting, each.update));
  });
  set_apart_forbidden(answer);
  if (answer.suggestions.empty()) return;
  std::vector<JobRequest> changed;
  for (Suggestion& each : answer.suggestions) {
    Submission submission = waiting.inquiry.updated(waiting.job().id, each.update);
    each.step.command += further_settings(each.update, submission);
    if (!hearsay.schedules_memory) submission.request.resources.memory.reset();
    changed.push_back(std::move(submission.request));
  }
  if (hearsay.test) test_suggestions(waiting, changed, answer);
  if (std::ranges::any_of(answer.suggestions, &Suggestion::starts_now) &&
      hearsay.backfill_interval > Seconds{0})
    answer.gaps.push_back(fmt::format("\"Now\" is at Slurm's next pass; it fills gaps every {}.",
                                      span_text(hearsay.backfill_interval)));
  if (std::ranges::any_of(answer.suggestions,
                          [](const Suggestion& each) { return each.update.time_limit.has_value(); }))
    answer.gaps.emplace_back("Only an administrator can raise a lowered time limit again.");
}

}  // namespace allot::advice
