// Puts suggestions to Slurm's own test, and spells them as its scontrol needs them.
#include <fmt/core.h>
#include <re2/re2.h>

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

// An srun takes its size from what was submitted, and fails if the job has been given less.
bool may_start_steps(const Hearsay& hearsay) {
  static const RE2 sign{R"(srun|mpirun|mpiexec|SLURM_(N|TASKS|JOB_NUM|GPUS))", RE2::Latin1};
  const auto script = hearsay.script();
  return !script || RE2::PartialMatch(*script, sign);
}

// Why the change takes a new job. Empty if scontrol can make it, and the job will work with it.
std::string_view obstacle_to(const Waiting& waiting, const change::Update& update) {
  constexpr std::string_view kNotAllowed = "Slurm does not let you change that";
  const JobRequest& request = waiting.job().request();
  const bool changes_tasks = update.tasks || update.min_nodes;
  if (update.tasks_per_node || (update.gpus && request.resources.gpus->per != GpuRequest::Per::node))
    return kNotAllowed;
  if (request.kind != JobKind::batch &&
      (changes_tasks || update.cpus_per_task || update.memory || update.gpus))
    return "Its srun or salloc would still ask for what you typed";
  const bool leaves_stale_variables =
      update.gpus || (changes_tasks && waiting.hearsay->keeps_submitted_tasks);
  return leaves_stale_variables && may_start_steps(*waiting.hearsay)
             ? "An srun or mpirun in it would still ask for what was submitted"
             : "";
}

void set_apart_forbidden(const Waiting& waiting, Why& answer) {
  std::vector<Suggestion> kept;
  for (Suggestion& each : answer.suggestions) {
    const std::string_view obstacle = obstacle_to(waiting, each.update);
    if (obstacle.empty()) {
      kept.push_back(std::move(each));
    } else {
      answer.evidence.push_back(fmt::format("{}. {}, so that takes a new job.", each.step.purpose, obstacle));
    }
  }
  answer.suggestions = std::move(kept);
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
  set_apart_forbidden(waiting, answer);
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
