// seff: how much of its CPUs, memory and GPUs a job used.
#include <fmt/core.h>

#include "cli/accounting/arguments.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/manual/catalogue.h"
#include "cli/seff/efficiency.h"
#include "cli/sstat/steps.h"
#include "words/slurm_words.h"

namespace allot::cli {
namespace seff {
namespace {

constexpr int kNotFound = 2;

// A run's own sums are whole only at its end. Until then its nodes are asked about the steps that still run.
Usage usage_of(const HistoryRow& row) {
  if (!row.job.run) return {};
  if (row.job.settled()) return row.job.run->usage;
  Usage sum;
  for (const Step& step : row.steps) {
    sum = combined(sum, step.usage);
    if (step.end) continue;
    const auto readings = sstat::read_usage(step);
    if (!readings) {
      print_note(
          fmt::format("step {} is left out: {}", step_id_text(row.job, step.id), readings.error().message));
      continue;
    }
    for (const sstat::NodeReading& reading : *readings) sum = combined(sum, reading.usage);
  }
  return sum;
}

// Adds to `printed` for each job. As in Slurm, a bare id is one job, even where an array has it too.
Answer<void> print_jobs(const JobSelector& selector, bool bare, std::size_t& printed) {
  bool has_other_tasks = false;
  ALLOT_TRY(read_history({.filter = {.jobs = {selector}}}, [&](const wire::HistoryRows& part) {
    for (const HistoryRow& row : part.rows) {
      if (bare && row.job.id != selector.job) {
        has_other_tasks = true;
        continue;
      }
      const Usage used = usage_of(row);
      print((printed++ > 0 ? "\n" : "") + efficiency_text(row.job, used, part.cluster, wall_clock()));
    }
  }));
  if (has_other_tasks)
    print_warning(fmt::format("this is one task of an array; '{}_*' shows them all", number(selector.job)));
  return {};
}

CommandLine command_line() {
  return {.synopsis = "JOB...",
          .summary = "Shows how much of its CPUs, memory and GPUs a job has used.",
          .options = {{'d', "debug", flag(), "", not_supported("-d", "sacct -l -j JOB has the raw figures")}},
          .notes = "A JOB is 7, or tasks of an array: 7_3, '7_[1-4]', '7_*'.\n",
          .short_help = 'h'};
}

Result<accounting::Words, Exit> read_ids(int argc, char** argv) {
  const auto operands = parse_command_line(command_line(), argc, argv);
  ALLOT_TRY(operands);
  auto words = accounting::unquoted_list(join(*operands, ","));
  if (words.empty()) return accounting::refuse("name a job, as in `seff 7`; sacct lists yours");
  return words;
}

}  // namespace
}  // namespace seff

int seff_main(int argc, char** argv) {
  const auto words = seff::read_ids(argc, argv);
  if (!words) return words.error().status;
  const auto ids = accounting::parse_ids(*words);
  if (!ids) return report(ids.error());
  int status = 0;
  std::size_t printed = 0;
  for (std::size_t at = 0; at < ids->size(); ++at) {
    const std::string& word = (*words)[at];
    if ((*ids)[at].step)
      return report(Error{"name a whole job; `sacct -l -j " + printable(word) + "` shows a step"});
    const std::size_t before = printed;
    const bool bare = cut(word, ';').first.find('_') == std::string_view::npos;
    const auto done = seff::print_jobs((*ids)[at].job, bare, printed);
    if (!done) return report(Error{slurm_message(done.error())});
    if (printed > before) continue;
    print_bare_error(ids->size() == 1 ? "Job not found." : fmt::format("Job {} not found.", printable(word)));
    status = seff::kNotFound;
  }
  return status;
}

manual::Command describe_seff() { return manual::describe(seff::command_line(), {Offer::recent_jobs}); }

}  // namespace allot::cli
