// Makes the general words of a finding particular to the job, and withdraws what its facts rule out.
#include <fmt/core.h>
#include <re2/re2.h>

#include "advice/doctor/catalogue.h"
#include "advice/doctor/examination.h"
#include "advice/fit/amounts.h"
#include "advice/prose.h"
#include "base/text/strings.h"
#include "jobenv/file_names.h"

namespace allot::advice {
namespace {

bool has_run(const Examination& exam) { return exam.job() != nullptr && exam.job()->run; }

// Without cgroups, or with a node that is short of memory, a kill leaves no count.
void refine_kill(Examination& exam) {
  Lead* lead = exam.lead("killed");
  if (lead == nullptr || !has_run(exam) || exam.lead("out-of-memory") != nullptr) return;
  const Run& run = *exam.job()->run;
  const std::uint64_t limit_bytes = most_memory_mib(run.placement) << 20;
  Finding& finding = lead->finding;
  if (run.usage.peak_memory_bytes == 0 || limit_bytes == 0) return;  // not measured, or not limited
  finding.facts.push_back(fmt::format("It used {} of its {}.", memory_text(run.usage.peak_memory_bytes),
                                      memory_text(limit_bytes)));
  if (run.usage.peak_memory_bytes >= limit_bytes / 10 * 9) {
    finding.cause = "A process was killed, most likely since the job was out of memory.";
    finding.remedy = built_in("out-of-memory").remedy;
  } else if (exam.job()->outcome &&
             exam.surroundings.engine == Engine::allot) {  // Slurm's samples miss a spike
    finding.cause =
        "A process was killed by SIGKILL, and the sender is unknown. The job was not near its memory limit.";
    finding.remedy =
        "Look for a `kill` or `timeout` in the script or the program. If there is none, ask the "
        "administrators what the node's log says.";
  }
}

void refine_gpus(Examination& exam) {
  if (!has_run(exam)) return;
  const Placement& placement = exam.job()->run->placement;
  const std::string exclude = "--exclude=" + shell_word(nodes_text(node_names(placement)));
  if (Lead* lead = exam.lead("gpu-hardware");
      lead != nullptr && !lead->finding.of_site && placement.size() == 1)
    lead->finding.remedy = "Submit it again with " + exclude + ", and tell the administrators.";
  Lead* lead = exam.lead("no-gpu");
  if (lead == nullptr || lead->finding.of_site) return;
  const std::uint32_t gpus = totals(placement).gpus;
  const auto& payload = exam.surroundings.payload;
  lead->finding.facts.push_back(gpus == 0 ? "The job asked for no GPU."
                                          : "The job was given " + counted(gpus, "GPU") + '.');
  if (gpus == 0) {
    lead->finding.cause = "The program needs a GPU, and the job asked for none.";
    lead->finding.remedy = "Add --gpus=1, in a partition that has GPUs.";
  } else if (payload && payload->script.find("CUDA_VISIBLE_DEVICES=") != std::string::npos) {
    lead->finding.cause = "The program found no GPU, since the script overwrites CUDA_VISIBLE_DEVICES.";
    lead->finding.remedy = "Remove that line: the job gets the variable set to its own GPUs.";
  } else {
    lead->finding.cause =
        "The program found no GPU, though the job had one. The card or its driver may be at fault.";
    lead->finding.remedy =
        "Submit it again with " + exclude + ", and tell the administrators. In a container, pass --nv.";
  }
}

// srun says at once that a task has failed, and then waits for the others.
void add_dead_rank(Examination& exam) {
  static const RE2 of_task{R"(srun: error: (\S+): tasks? ([\d,-]+): )", RE2::Latin1};
  const Lead* timed_out = exam.lead("time-limit");
  if (timed_out == nullptr) return;
  const std::size_t end = timed_out->places.empty() ? exam.transcript.size() : timed_out->places.front();
  for (std::size_t back = 1; back <= std::min(end, Transcript::kLinesAtEachEnd); ++back) {
    const std::size_t place = end - back;
    std::string node;
    std::string rank;
    if (!RE2::PartialMatch(exam.transcript[place], of_task, &node, &rank)) continue;
    const auto is_over_early = [&](const Step& step) {
      return step.id == StepId::batch || step.end < exam.job()->outcome->time - Seconds{10};
    };
    if (exam.job() != nullptr && exam.job()->outcome &&
        std::ranges::all_of(exam.patient.record->steps, is_over_early))
      return;
    if (work_after(exam, place) > (timed_out->finding.name == "hang" ? 5U : 0U)) return;
    Lead& lead = *exam.lead("time-limit");
    // Ranks that wait mostly spin, and so seem to be at work.
    if (lead.finding.name != "hang") lead.finding.facts.clear();
    lead.finding.name = "dead-rank";
    lead.finding.cause =
        fmt::format("Task {} died on {}, and the other ranks hung, waiting for it until the time limit.",
                    rank, plain_text(node));
    lead.finding.quotes = {exam.transcript.quote(place)};
    if (const auto words = last_words(exam, place))
      lead.finding.quotes.insert(lead.finding.quotes.begin(), exam.transcript.quote(*words));
    lead.finding.remedy =
        "Mend what killed that rank, and add `srun --kill-on-bad-exit=1` so that the job ends with it. More "
        "time would be wasted.";
    lead.finding.command.clear();
    lead.basis = Basis::record;
    return;
  }
}

void refine_shared_output(Examination& exam) {
  const Job* job = exam.job();
  if (job == nullptr || !job->array || job->submission->array_span->count < 2 || job->request().files.append)
    return;
  Job other = *job;
  other.id = JobId{number(job->id) + 1};
  other.array->tasks = IndexSet::range(job->array->tasks.front() + 1, job->array->tasks.front() + 1);
  const std::string path = jobenv::batch_files(*job, "").output;
  if (path == "/dev/null" || path != jobenv::batch_files(other, "").output) return;
  exam.add({.name = "shared-output",
            .gravity = Gravity::notice,
            .cause = "All tasks of the array write to one file, and each erases what is there. Lines may be "
                     "lost, or be another task's.",
            .facts = {"Its --output is " + plain_text(job->request().files.output) + '.'},
            .remedy = "Put %A_%a in --output, as in --output=%x-%A_%a.out."});
}

void withdraw_false_alarms(Examination& exam) {
  // A script that ends while a step runs in the background stops that step.
  if (!exam.has_failed()) {
    exam.drop("step-cancelled");
    exam.drop("terminated");
  }
  const Lead* alone = exam.lead("all-rank-zero");
  if (alone == nullptr) return;
  const bool is_repeated = alone->places.size() > 1 && alone->places[1] - alone->places[0] <= 2;
  if (!is_repeated || (exam.job() != nullptr && exam.job()->submission->asked.tasks < 2))
    exam.drop("all-rank-zero");
}

}  // namespace

void refine(Examination& exam) {
  withdraw_false_alarms(exam);
  refine_kill(exam);
  refine_gpus(exam);
  add_dead_rank(exam);
  refine_shared_output(exam);
}

}  // namespace allot::advice
