// `scontrol show job`, `show step`, `completing` and `write batch_script`.
#include <fcntl.h>
#include <fmt/core.h>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/common/filters.h"
#include "cli/common/options.h"
#include "cli/json/document.h"
#include "cli/json/queue.h"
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

// The same, with a row of waiting tasks narrowed to those that `selector` names.
Answer<void> each_job(const std::optional<JobSelector>& selector, bool with_steps,
                      const std::function<void(const wire::QueueRow&)>& take) {
  return each_row(selector, with_steps, [&](wire::QueueRow& row) {
    if (auto& array = row.job.array; array && selector && selector->tasks) {
      array->tasks = array->tasks.intersection(*selector->tasks);
      array->grouped = array->tasks.size() > 1;
    }
    take(row);
  });
}

Answer<void> each_step(const std::optional<JobOrStep>& wanted,
                       const std::function<void(const Job&, const Step&)>& take) {
  return each_row(wanted ? std::optional{wanted->job} : std::nullopt, true, [&](wire::QueueRow& row) {
    std::stable_partition(row.steps.begin(), row.steps.end(),
                          [](const Step& step) { return step.id == StepId::batch; });
    for (const Step& step : row.steps) {
      if (!wanted || wanted->step.value_or(step.id) == step.id) take(row.job, step);
    }
  });
}

bool is_unknown_job(const CallFailure& failure) {
  const auto* refusal = std::get_if<Refusal>(&failure);
  return refusal != nullptr && !refusal->rejections.empty() &&
         refusal->rejections.front().cause == Cause::unknown_job;
}

// As in Slurm, a job that is not there gives an empty list, and is no error. `lead` begins any other's
// message.
int show_as_json(const Style& style, json::Subject subject, std::string_view lead,
                 const std::function<Answer<void>(json::Document&, const json::QueueContext&)>& add_records) {
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) return complain_of_call(style, lead, cluster.error());
  json::Document document(*style.json, subject, cluster->site.name);
  const auto read = add_records(document, {*cluster, wall_clock()});
  if (!read && !is_unknown_job(read.error())) {
    document.abandon(slurm_message(read.error()));
    return complain_of_call(style, lead, read.error());
  }
  document.finish();
  return 0;
}

int show_jobs_as_json(const Style& style, const std::optional<JobSelector>& selector) {
  const auto add_jobs = [&](json::Document& document, const json::QueueContext& context) {
    return each_job(selector, true, [&](const wire::QueueRow& row) {
      document.add([&](json::Writer& out) { json::write_job(out, row, context); });
    });
  };
  return show_as_json(style, json::Subject::queued_jobs, "slurm_load_jobs", add_jobs);
}

int show_steps_as_json(const Style& style, const std::optional<JobOrStep>& wanted) {
  const auto add_steps = [&](json::Document& document, const json::QueueContext& context) {
    return each_step(wanted, [&](const Job& job, const Step& step) {
      document.add([&](json::Writer& out) { json::write_step(out, job, step, context); });
    });
  };
  return show_as_json(style, json::Subject::steps, "slurm_get_job_steps", add_steps);
}

int nothing_shown(const Style& style, std::string_view kinds) {
  if (!style.quiet) print(format("No {} in the system\n", kinds));
  return 0;
}

// A link under the usual name may have been left by the script's author, for an administrator to write
// through.
Result<> save_script(const std::string& path, bool is_named_by_caller, std::string_view script) {
  const int links = is_named_by_caller ? 0 : O_NOFOLLOW;
  const Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | links, 0666)};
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
  if (style.json) return show_jobs_as_json(style, selector);
  bool any = false;
  const Instant now = wall_clock();
  const auto read = each_job(selector, false, [&](const wire::QueueRow& row) {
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
  if (style.json) return show_steps_as_json(style, wanted);
  bool any = false;
  const auto read = each_step(wanted, [&](const Job& job, const Step& step) {
    print_record(style, step_record(job, step));
    any = true;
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
  if (const auto saved = save_script(path, words.size() > 2, payload->script); !saved)
    return complain(saved.error().message);
  print(format("batch script for job {} written to {}\n", number(selector->job), printable(path)));
  return 0;
}

}  // namespace allot::cli::scontrol
