// `scontrol show job`, `show step`, `completing` and `write batch_script`.
#include <fcntl.h>
#include <fmt/core.h>

#include "base/fd.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/common/filters.h"
#include "cli/common/options.h"
#include "cli/listing/job_facts.h"
#include "cli/scontrol/job_records.h"
#include "cli/scontrol/words.h"
#include "words/job_spelling.h"

namespace allot::cli::scontrol {
namespace {

using fmt::format;

// Hands over each row of the job, or of every job. It is refused if the queue has no job with that id.
Answer<void> each_row(const std::optional<JobSelector>& job, bool with_steps,
                      const std::function<void(wire::QueueRow&)>& take) {
  wire::call::QueryQueue query{.with_steps = with_steps};
  if (job) query.filter.jobs = {*job};
  bool known = false;
  ALLOT_TRY(read_queue(std::move(query), [&](wire::QueueRows& part) {
    known = part.any_job_known;
    std::for_each(part.rows.begin(), part.rows.end(), take);
  }));
  if (job && !known) return tl::make_unexpected(CallFailure{Refusal{{Rejection{Cause::unknown_job}}}});
  return {};
}

int nothing_shown(const Style& style, std::string_view kinds) {
  if (!style.quiet) print(format("No {} in the system\n", kinds));
  return 0;
}

Result<> save_script(const std::string& path, std::string_view script) {
  const Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
  if (!file) return fail_errno(format("failed to open file `{}`", printable(path)));
  return write_all(file.get(), script);
}

}  // namespace

int show_jobs(const Style& style, std::string_view id) {
  std::optional<JobSelector> selector;
  if (!id.empty()) {
    auto parsed = parse_job_selector(id);
    if (!parsed) return complain_unless_quiet(style, "scontrol_print_job error: Invalid job id specified");
    selector = std::move(*parsed);
  }
  bool any = false;
  const Instant now = wall_clock();
  const auto read = each_row(selector, false, [&](wire::QueueRow& row) {
    if (auto& array = row.job.array; array && selector && selector->tasks) {
      array->tasks = array->tasks.intersection(*selector->tasks);
      array->grouped = array->tasks.size() > 1;
    }
    print_record(style, job_record(row, now, style.details));
    any = true;
  });
  if (!read) return complain_of_call(style, "slurm_load_jobs", read.error());
  if (any) return 0;
  return selector ? not_found(style, format("Job {}", id)) : nothing_shown(style, "jobs");
}

int show_steps(const Style& style, std::string_view id) {
  const auto wanted = parse_job_or_step(id);
  if (!wanted && !id.empty())
    return complain_unless_quiet(style, "slurm_get_job_steps error: Invalid job id specified");
  bool any = false;
  const auto read =
      each_row(wanted ? std::optional{wanted->job} : std::nullopt, true, [&](wire::QueueRow& row) {
        std::stable_partition(row.steps.begin(), row.steps.end(),
                              [](const Step& step) { return step.id == StepId::batch; });
        for (const Step& step : row.steps) {
          if (wanted && wanted->step.value_or(step.id) != step.id) continue;
          print_record(style, step_record(row.job, step));
          any = true;
        }
      });
  if (!read) return complain_of_call(style, "slurm_get_job_steps", read.error());
  if (any) return 0;
  return wanted ? not_found(style, format("Job step {}{}", id, wanted->step ? "" : "."))
                : nothing_shown(style, "job steps");
}

int completing(const Style& style, Words /*words*/) {
  const Instant now = wall_clock();
  const auto read = each_row(std::nullopt, false, [&](const wire::QueueRow& row) {
    const Job& job = row.job;
    if (!job.completing()) return;
    print(format("JobId={} EndTime={} CompletingTime={} Nodes(COMPLETING)={} \n", number(job.id),
                 format_instant(job.outcome->time),
                 format_duration(std::chrono::floor<Seconds>(now - job.outcome->time)), node_list(job)));
  });
  return read ? 0 : complain_of_call(style, "slurm_load_jobs", read.error());
}

int write(const Style& /*style*/, Words words) {
  if (Keyword{"config", 4}.matches(words[0])) return report({"write config is not supported yet"});
  if (!Keyword{"batch_script", 5}.matches(words[0]))
    return complain("invalid write argument:" + printable(words[0]));
  if (words.size() < 2) return complain("too few arguments for keyword:write");
  const auto failed = [](std::string_view why) {
    return complain(format("job script retrieval failed: {}", why));
  };
  const auto selector = parse_job_selector(words[1]);
  if (!selector) return failed(slurm_message(Cause::unknown_job));
  const auto payload = ask<Payload>(wire::call::QueryPayload{selector->job});
  if (!payload) return failed(slurm_message(payload.error()));
  if (payload->script.empty()) return failed("it is not a batch job");
  const std::string path = words.size() > 2 ? words[2] : format("slurm-{}.sh", number(selector->job));
  if (path == "-") {
    print(payload->script);
    return 0;
  }
  if (const auto saved = save_script(path, payload->script); !saved) return complain(saved.error().message);
  print(format("batch script for job {} written to {}\n", number(selector->job), printable(path)));
  return 0;
}

}  // namespace allot::cli::scontrol
