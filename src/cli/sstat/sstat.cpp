// sstat: what running steps use.
#include <fmt/core.h>

#include <array>

#include "base/text/hostlist.h"
#include "cli/accounting/arguments.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/manual/catalogue.h"
#include "cli/sstat/steps.h"
#include "words/slurm_words.h"

namespace allot::cli {
namespace sstat {
namespace {

using namespace accounting;
using Fields = std::vector<Field<Row>>;

constexpr std::string_view kPidFormat = "JobID,Nodelist,Pids";
constexpr std::string_view kDefaultFormat =
    "JobID,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,AveRSS,MaxPages,"
    "MaxPagesNode,MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,NTasks,AveCPUFreq,ReqCPUFreqMin,"
    "ReqCPUFreqMax,ReqCPUFreqGov,ConsumedEnergy,MaxDiskRead,MaxDiskReadNode,MaxDiskReadTask,AveDiskRead,"
    "MaxDiskWrite,MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,TRESUsageInAve,TRESUsageInMax,"
    "TRESUsageInMaxNode,TRESUsageInMaxTask,TRESUsageInMin,TRESUsageInMinNode,TRESUsageInMinTask,"
    "TRESUsageInTot,TRESUsageOutAve,TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,TRESUsageOutMin,"
    "TRESUsageOutMinNode,TRESUsageOutMinTask,TRESUsageOutTot";

// With the job's own number, also for a task of an array.
std::string id_text(const Step& step) {
  return fmt::format("{}.{}", number(step.run.job), step_text(step.id));
}

std::string pids_text(const Row& row) {
  std::vector<std::string> words;
  words.reserve(row.pids.size());
  for (const std::uint32_t pid : row.pids) words.push_back(std::to_string(pid));
  return join(words, ",");
}

Fields all_fields() {
  static constexpr auto kOwn = std::to_array<FieldSpec<Row>>({
      {{"JobID", -12}, [](const Row& row) { return id_text(*row.step); }},
      {{"Nodelist", 20}, [](const Row& row) { return compress_hostlist(row.nodes); }},
      {{"Pids", 20}, pids_text},
  });
  Fields fields = with_usage_fields<Row>(kOwn);
  const auto field = [&](std::string_view title) {
    return std::find_if(fields.begin(), fields.end(), [&](const auto& f) { return f.column.title == title; });
  };
  // Where Slurm's sstat differs from its sacct.
  field("AveDiskRead")->column.width = field("AveDiskWrite")->column.width = 12;
  std::iter_swap(field("ReqCPUFreqGov"), field("ReqCPUFreqMin"));
  return fields;
}

struct Settings {
  Words jobs;
  Words format;
  TableStyle style;
  UnitChoice units;
  bool all_steps = false;
  bool by_node = false;
  bool list_fields = false;
};

CommandLine command_line(Settings& to) {
  const auto lists_pids = [&to](std::string_view) {
    to.by_node = true;
    return adds_to(to.format)(kPidFormat);
  };
  CommandLine line{
      .synopsis = "[OPTIONS] JOB[.STEP],...",
      .summary = "Shows what running steps use. A bare JOB is its first srun step; JOB.batch is its script.",
      .options =
          {
              {'j', "jobs", takes("IDS", Offer::jobs), "the jobs or steps: 7, 7.0, 7_3.batch",
               adds_to(to.jobs)},
              {'a', "allsteps", flag(), "every running step of a bare JOB", sets(to.all_steps)},
              {'o', "format", takes("FIELDS", Offer::fields), "the columns: JobID,MaxRSS%12,AveCPU",
               adds_to(to.format)},
              {'o', "fields", takes("FIELDS", Offer::fields), "", adds_to(to.format)},
              {'e', "helpformat", flag(), "list the fields", sets(to.list_fields)},
              {'i', "pidformat", flag(), "list the processes on each node", lists_pids},
              {0, "noconvert", flag(), "show sizes in bytes", sets(to.units.convert, false)},
              {'v', "verbose", flag(), "", has_no_effect("--verbose")},
          },
      .short_help = 'h'};
  for (Option& option : style_options(to.style)) line.options.push_back(std::move(option));
  return line;
}

Result<Settings, Exit> read_settings(int argc, char** argv) {
  Settings to;
  const auto operands = parse_command_line(command_line(to), argc, argv);
  ALLOT_TRY(operands);
  for (std::string& id : unquoted_list(join(*operands, ","))) to.jobs.push_back(std::move(id));
  if (to.format.empty()) to.format = unquoted_list(kDefaultFormat);
  return to;
}

Result<> print_step(const Step& step, const Settings& settings, const Fields& fields) {
  const auto readings = read_usage(step);
  if (!readings) return fail(fmt::format("StepId={}: {}", id_text(step), readings.error().message));
  const auto print_sum = [&](const std::vector<NodeReading>& of) {
    print(row_text(settings.style, fields, row_of(step, of, settings.units)));
  };
  if (settings.by_node) {
    for (const NodeReading& reading : *readings) print_sum({reading});
  } else {
    print_sum(*readings);
  }
  return {};
}

// As in Slurm, none of these changes the exit status.
void explain_no_steps(const std::vector<wire::QueueRow>& jobs, const JobOrStep& id) {
  const auto job = number(id.job.job);
  if (jobs.empty()) {
    print_error(fmt::format("couldn't get steps for job {}", job));
  } else if (id.step) {
    print_error(fmt::format("StepId={}.{} not found running.", job, step_text(*id.step)));
  } else if (named_steps(jobs, id, true).empty()) {
    print_error(fmt::format("No steps running for job {}", job));
  } else {
    print_warning(fmt::format("job {} runs no srun step; -a shows its batch script", job));
  }
}

Answer<std::vector<wire::QueueRow>> jobs_named(const JobOrStep& id) {
  std::vector<wire::QueueRow> jobs;
  ALLOT_TRY(read_queue({.filter = {.jobs = {id.job}}, .with_steps = true}, [&](const wire::QueueRows& part) {
    jobs.insert(jobs.end(), part.rows.begin(), part.rows.end());
  }));
  return jobs;
}

int print_steps(const std::vector<JobOrStep>& ids, const Settings& settings, const Fields& fields) {
  print(header_text(settings.style, columns_of(fields)));
  int status = 0;
  for (const JobOrStep& id : ids) {
    const auto jobs = jobs_named(id);
    if (!jobs) return report(Error{slurm_message(jobs.error())});
    const std::vector<Step> steps = named_steps(*jobs, id, settings.all_steps);
    if (steps.empty()) explain_no_steps(*jobs, id);
    for (const Step& step : steps) {
      if (const auto printed = print_step(step, settings, fields); !printed) status = report(printed.error());
    }
  }
  return status;
}

}  // namespace
}  // namespace sstat

int sstat_main(int argc, char** argv) {
  using namespace sstat;
  const auto settings = read_settings(argc, argv);
  if (!settings) return settings.error().status;
  if (settings->list_fields) {
    print(titles_text(columns_of(all_fields())));
    return 0;
  }
  const auto ids = parse_ids(settings->jobs);
  if (!ids) return fatal(ids.error().message).value().status;
  const auto fields = parse_format(settings->format).and_then([](const auto& items) {
    return choose_fields(all_fields(), items);
  });
  if (!fields) return report(fields.error());
  if (ids->empty()) return report(Error{"You didn't give me any jobs to stat."});
  return print_steps(*ids, *settings, *fields);
}

manual::Command describe_sstat() {
  sstat::Settings settings;
  manual::Command command = manual::describe(sstat::command_line(settings), {Offer::jobs});
  command.tables[manual::kFields] = manual::titles_of(sstat::all_fields());
  return command;
}

}  // namespace allot::cli
