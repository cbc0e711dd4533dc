// What a job's record says by itself. It outranks any line of a log.
#include <fmt/core.h>

#include <csignal>
#include <set>

#include "advice/doctor/examination.h"
#include "advice/fit/amounts.h"
#include "advice/prose.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "words/option_words.h"
#include "words/slurm_words.h"

namespace allot::advice {
namespace {

constexpr std::size_t kRemarksShown = 5;
constexpr std::string_view kNeedIsUnknown = "It needs more than it had, and how much more is unknown.";

std::string fit_command(const Job& job) { return "allot fit " + shell_word(job_name(job)); }

// The most that a node of the job's partition can give it.
std::uint64_t memory_ceiling_mib(const Site& site, const Job& job) {
  const Partition* partition = named(site.partitions, job.run->partition);
  if (partition == nullptr) return UINT64_MAX;
  const std::set<std::string_view> members(partition->nodes.begin(), partition->nodes.end());
  std::uint64_t most = 0;
  for (const Node& node : site.nodes) {
    if (members.contains(node.name)) most = std::max(most, node.memory_mib);
  }
  return std::min(most, partition->max_memory_per_node_mib.value_or(most));
}

std::string more_memory_text(const Examination& exam, const Job& job) {
  const std::uint64_t had_mib = most_memory_mib(job.run->placement);
  const std::uint64_t ceiling_mib = memory_ceiling_mib(exam.surroundings.site, job);
  if (had_mib >= ceiling_mib)
    return "It had all that a node of its partition can give. Choose one with larger nodes, which `sinfo -o "
           "'%P %m'` lists, spread it over more nodes, or make the problem smaller.";
  const std::uint64_t more_mib = std::min(tidy_mib(2 * had_mib), ceiling_mib);
  std::string text = fmt::format(
      "Ask for {}, with {}. {}", more_mib < 2 * had_mib ? "all that a node can give" : "twice as much",
      as_option(memory_request(job, exam.surroundings.payload, more_mib)), kNeedIsUnknown);
  if (exam.surroundings.engine == Engine::allot && job.request().kind == JobKind::batch &&
      !job.request().retry_memory_mib && more_mib < ceiling_mib)
    text += fmt::format(" With `#ALLOT --retry-mem={}` in its header, it is run again with more by itself.",
                        format_size_exact(std::min(tidy_mib(8 * had_mib), ceiling_mib)));
  return text;
}

void add_out_of_memory(Examination& exam, const Job& job, const Step* step) {
  const bool of_step = step != nullptr && step->id != StepId::batch && step->placement.front().memory_mib > 0;
  const std::uint64_t limit_mib = most_memory_mib(of_step ? step->placement : job.run->placement);
  const Usage& usage = of_step ? step->usage : job.run->usage;
  Finding& finding = exam.add_known("out-of-memory").finding;
  const std::string seen = usage.peak_memory_bytes == 0 ? ""
                                                        : ", and " + memory_text(usage.peak_memory_bytes) +
                                                              " was the most that was seen in use";
  finding.facts.push_back(fmt::format("{} could have {} on a node{}.",
                                      of_step ? "Step " + step_id_text(job, step->id) : "It",
                                      mib_text(limit_mib), seen));
  finding.remedy = of_step ? "Give that srun twice its --mem. " + std::string(kNeedIsUnknown)
                           : more_memory_text(exam, job);
  if (job.request().retry_memory_mib)
    finding.facts.push_back(fmt::format("That was attempt {}, and its --retry-mem is {}.", job.attempt + 1,
                                        mib_text(*job.request().retry_memory_mib)));
  finding.command = fit_command(job);
}

void add_time_limit(Examination& exam, const Job& job) {
  Finding& finding = exam.add_known("time-limit").finding;
  const Minutes limit = job.time_limit().value_or(Minutes{1});
  finding.cause = fmt::format("The job reached its time limit of {}, and was stopped.", span_text(limit));
  const auto& payload = exam.surroundings.payload;
  const std::string typed = job.request().labels.submit_line + (payload ? payload->script : "");
  if (payload && typed.find("-t") == std::string::npos && typed.find("walltime") == std::string::npos)
    finding.facts.emplace_back("It asked for no --time, and so got its partition's default.");
  const Partition* partition =
      job.run ? named(exam.surroundings.site.partitions, job.run->partition) : nullptr;
  const Minutes more =
      std::min(2 * limit, partition != nullptr ? partition->max_time.value_or(2 * limit) : 2 * limit);
  finding.remedy =
      (more > limit ? "Raise the limit, as with --time=" + time_option(more)
                    : "Its partition allows no more, so choose another, which `sinfo -o '%P %l'` lists") +
      ", or have it save a checkpoint on --signal=B:USR1@300.";
  finding.command = fit_command(job);
}

void add_cancelled(Examination& exam, const Job& job) {
  const Outcome& outcome = *job.outcome;
  Finding& finding = exam.add_known("cancelled").finding;
  const std::string when =
      when_text(outcome.time, exam.surroundings.now) + (job.run ? "" : ", before it had started");
  finding.remedy = "Nothing is known to be wrong with it. Submit it again if it is still wanted.";
  if (!outcome.stopped_by) {
    finding.cause = fmt::format(
        "The job was cancelled {}: {}.", when,
        outcome.failure.empty() ? "the srun or salloc that held it had gone" : printable(outcome.failure));
    return;
  }
  const bool by_owner = *outcome.stopped_by == job.user();
  const std::string who = printable(exam.surroundings.name_of(*outcome.stopped_by));
  finding.cause = fmt::format("The job was cancelled by {}, {}, {}.", who,
                              by_owner ? "its owner" : "an administrator", when);
  if (!by_owner) finding.remedy = "Ask " + who + " why, before you submit it again.";
}

void add_failed_dependency(Examination& exam, const Job& job) {
  const auto failed = std::ranges::find(job.awaited.conditions, true, &Condition::failed);
  const std::string other = failed == job.awaited.conditions.end() ? "" : std::to_string(number(failed->job));
  exam.add({.name = "dependency-failed",
            .cause = fmt::format("The job {}, since its dependency on {} can no longer be met.",
                                 job.outcome ? "never started" : "will never start",
                                 other.empty() ? "another" : "job " + other),
            .facts = {"Its reason is DependencyNeverSatisfied."},
            .remedy = job.outcome ? "Find out what became of that job, and then submit both again."
                                  : fmt::format("Find out what became of that job. Then cancel this one, or "
                                                "free it with `scontrol update JobId={} Dependency=`.",
                                                number(job.submission->id)),
            .command = other.empty() ? "" : "allot doctor " + other});
}

void add_failed_launch(Examination& exam, const Job& job) {
  const std::string why = printable(job.outcome->failure);
  const auto is_about = [&](std::string_view words) { return why.find(words) != std::string::npos; };
  Finding finding{.name = "not-launched",
                  .cause = "The job could not be started.",
                  .facts = {sentence(why)},
                  .remedy = "Mend that, and submit it again."};
  if (is_about("the output file")) {
    finding.name = "output-not-opened";
    finding.cause = "The job's output file could not be opened, so nothing ran and there is no log.";
    finding.remedy =
        "Choose an --output in a folder that you may write to, and that has space. $VARIABLES and ~ are not "
        "expanded in #SBATCH lines.";
    if (exam.surroundings.engine == Engine::slurm)
      finding.remedy += " Before 23.02, Slurm does not make a folder that is missing.";
  } else if (is_about("the working folder") && is_about("No such file")) {
    Finding& known = exam.add_known("folder-not-on-node").finding;
    known.facts = finding.facts;
    if (!exam.surroundings.had_path(job.request().work_dir, job.run->start)) {
      known.name = "folder-missing";
      known.cause = "The job's working folder did not exist when it started.";
      known.remedy = "Create it before the job starts, or correct --chdir.";
    }
    return;
  }
  exam.add(std::move(finding));
}

void add_node_failure(Examination& exam, const Job& job) {
  Finding& finding = exam.add_known("node-failure").finding;
  finding.facts.push_back(job.outcome->failure.empty()
                              ? "It ran on " + nodes_text(node_names(job.run->placement)) + '.'
                              : "The record says: " + printable(job.outcome->failure) + '.');
  finding.remedy = "Submit it again, and tell the administrators. With --requeue that happens by itself.";
}

void add_interruption(Examination& exam, const Job& job) {
  const std::string after = span_text(job.elapsed(exam.surroundings.now));
  std::string fact = "It was requeued by command.";
  if (exam.surroundings.engine == Engine::slurm)
    fact = "It had run for " + after + ". Slurm does not record who or what stopped it.";
  if (const auto& preemption = job.run->preemption)
    fact = fmt::format("It gave way to job {} after {}.", number(preemption->by), after);
  exam.add_known("preempted").finding.facts.push_back(std::move(fact));
}

void add_ending(Examination& exam, const Job& job) {
  switch (job.state) {
    case JobState::timeout: return add_time_limit(exam, job);
    case JobState::cancelled: return add_cancelled(exam, job);
    case JobState::node_fail: return add_node_failure(exam, job);
    case JobState::requeued:
    case JobState::preempted: return add_interruption(exam, job);
    case JobState::deadline:
      exam.add({.name = "deadline",
                .cause = "The job was given up, since it could no longer end by its --deadline.",
                .facts = {"Its state is DEADLINE, and it never started."},
                .remedy = "Submit it again with a later --deadline or a shorter --time."});
      return;
    case JobState::failed:
      if (!job.outcome->failure.empty()) add_failed_launch(exam, job);
      return;
    default: return;
  }
}

// One that is stopped because its job ends has not failed.
bool has_failed(const Step& step, const Job& job) {
  if (step.id == StepId::batch || !step.end || step.state == JobState::completed) return false;
  if (step.state != JobState::cancelled) return true;
  const bool was_stopped = step.exit.signal == SIGTERM || step.exit.signal == SIGKILL || step.exit.ok();
  return !was_stopped || (job.outcome && *step.end + Seconds{2} < job.outcome->time);
}

void add_failed_steps(Examination& exam, const HistoryRow& record) {
  std::vector<std::string> failed;
  for (const Step& step : record.steps) {
    if (!has_failed(step, record.job)) continue;
    const std::string how = step.state == JobState::timeout ? "its own --time"
                            : step.exit.signal != 0         ? fmt::format("signal {}", step.exit.signal)
                                                            : fmt::format("exit code {}", step.exit.code);
    failed.push_back(
        fmt::format("{} ({}, by {})", step_id_text(record.job, step.id), printable(step.name), how));
  }
  if (failed.empty()) return;
  exam.add_known("task-failed", Basis::log)
      .finding.facts.push_back(
          fmt::format("{} failed: {}.", counted(failed.size(), "step"), listed(failed, 3)));
}

void add_retries(Examination& exam, const Job& job) {
  if (!job.request().retry_memory_mib || job.attempt == 0 || job.state != JobState::completed) return;
  exam.add({.name = "retried",
            .gravity = Gravity::notice,
            .cause = "It was run more than once, as its --retry-mem allows.",
            .facts = {fmt::format("It completed at attempt {}, with {} on a node.", job.attempt + 1,
                                  mib_text(most_memory_mib(job.run->placement)))},
            .remedy = "Ask for enough from the start, and spare the wait.",
            .command = fit_command(job)});
}

void add_remarks(Examination& exam) {
  const auto& payload = exam.surroundings.payload;
  if (!payload || payload->remarks.empty()) return;
  Finding finding{.name = "sbatch-warned",
                  .gravity = Gravity::notice,
                  .cause = "Some of the job's options were not read as they look.",
                  .remedy = "Correct them as each line says."};
  for (const Remark& remark : payload->remarks) {
    if (finding.facts.size() < kRemarksShown)
      finding.facts.push_back("sbatch warned: " + plain_text(remark.located()) + '.');
  }
  const std::string& command = exam.job()->request().labels.command;
  if (!command.empty()) finding.command = "allot check " + shell_word(cut(command, ' ').first);
  exam.add(std::move(finding));
}

}  // namespace

void examine_record(Examination& exam) {
  if (exam.job() == nullptr) return;
  const HistoryRow& record = *exam.patient.record;
  const Job& job = record.job;
  const auto starved = std::ranges::find(record.steps, JobState::out_of_memory, &Step::state);
  if (job.run && (job.state == JobState::out_of_memory || starved != record.steps.end()))
    add_out_of_memory(exam, job, starved == record.steps.end() ? nullptr : &*starved);
  if (job.wait && job.wait->cause == Cause::dependency_failed && (!job.outcome || !job.outcome->stopped_by)) {
    add_failed_dependency(exam, job);
  } else if (job.outcome) {
    add_ending(exam, job);
  }
  add_failed_steps(exam, record);
  add_retries(exam, job);
  add_remarks(exam);
}

}  // namespace allot::advice
