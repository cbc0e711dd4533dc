// allot fit.
#include <fmt/core.h>
#include <unistd.h>

#include "advice/curves.h"
#include "advice/fit/amounts.h"
#include "advice/prose.h"
#include "base/text/strings.h"
#include "cli/allot/answers/chart.h"
#include "cli/allot/answers/commands.h"
#include "cli/allot/answers/json.h"
#include "cli/allot/answers/script.h"
#include "cli/allot/answers/texts.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "words/job_spelling.h"

namespace allot::cli {
namespace answers {
namespace {

// What a request amounts to, if the cluster will not say, since it would refuse it.
Totals rough_totals(const ResourceRequest& resources) {
  const std::uint32_t nodes = resources.min_nodes.value_or(1);
  const std::uint32_t tasks = resources.tasks.value_or(nodes * resources.tasks_per_node.value_or(1));
  return {.nodes = nodes, .tasks = tasks, .cpus = tasks * resources.cpus_per_task.value_or(1)};
}

Result<advice::Fitting> fitting_for_script(Source& source, const std::string& path) {
  ReadScript script = read_script(std::array{path.starts_with('-') ? "./" + path : path}, source.engine());
  if (!script.mistake.empty()) return fail(printable(join(script.mistake, "; ")));
  const auto cluster = source.cluster();
  ALLOT_TRY(cluster);
  const advice::Quoter quote = source.quoter(cluster->site);
  const auto quoted = quote(script.request);
  Submission submission =
      quoted ? quoted->admitted
             : Submission{.request = script.request, .asked = rough_totals(script.request.resources)};
  submission.id = {};
  submission.owner.user = calling_user();
  const Job job{.submission = std::make_shared<const Submission>(std::move(submission))};
  auto runs = runs_like(source, job, {}, *cluster);
  ALLOT_TRY(runs);
  return advice::Fitting{wall_clock(), job, std::move(script.payload), std::move(*runs), quote};
}

void write_scaling(Page& page, const advice::Scaling& scaling) {
  if (scaling.sizes.empty()) return;
  std::vector<std::vector<std::string>> rows{{"CPUs", "runs", "time", "speed-up", "efficiency", ""}};
  for (const advice::Scaling::Size& size : scaling.sizes) {
    rows.push_back({std::to_string(size.cpus), std::to_string(size.runs), advice::span_text(size.took),
                    fmt::format("{:.1f}", size.speed_up), advice::percent(size.efficiency),
                    &size == &scaling.sizes[scaling.best] ? "<- best" : ""});
  }
  page.gap();
  page.table(rows);
}

}  // namespace

Result<advice::Fitting> fitting_for_job(Source& source, const std::string& subject) {
  const auto records = records_of(source, subject, true);
  ALLOT_TRY(records);
  const auto order = [](const HistoryRow& row) {
    return std::tuple{row.job.run && row.job.outcome, row.job.run.has_value(), row.job.run_id()};
  };
  const Job& job = std::ranges::max_element(*records, {}, order)->job;
  const auto cluster = source.cluster();
  ALLOT_TRY(cluster);
  ALLOT_TRY(require_own(job, cluster->site));
  auto runs = runs_like(source, job, *records, *cluster);
  ALLOT_TRY(runs);
  return advice::Fitting{cluster->now, job, source.payload_of(job), std::move(*runs),
                         source.quoter(cluster->site)};
}

void write_fit(Page& page, const advice::Fit& fit) {
  page.paragraph(fit.summary, "", Tone::strong);
  if (fit.lines.empty()) return;
  std::vector<std::vector<std::string>> rows{{"", "asked", "used", "ask for"}};
  for (const advice::Fit::Line& line : fit.lines)
    rows.push_back({line.what, line.asked, line.used, line.advised});
  page.gap();
  page.table(rows);
  if (const NodeSamples* node = advice::fullest_node(fit.drawn->samples)) {
    const Job& job = fit.drawn->job;
    draw_memory(
        page, *node,
        fmt::format("Memory of job {} on {}, without file cache:", advice::job_name(job), node->node));
  }
  write_scaling(page, fit.scaling);
  page.gap();
  page.paragraph(join(fit.notes, " "));
  page.gap();
  page.step(fit.command.empty() ? "Next time, give these after its other options"
                                : "Put those in the script, or type",
            fit.command.empty() ? join(fit.options, " ") : fit.command);
}

}  // namespace answers

Result<int> answer_fit(const Question& question) {
  const std::string& subject = question.subject;
  const bool is_job = subject.empty() || parse_job_selector(subject) ||
                      (answers::parse_job(subject) && ::access(subject.c_str(), F_OK) != 0);
  const auto source = answers::open_source(question.wants_slurm);
  const auto fitting =
      is_job ? answers::fitting_for_job(*source, subject) : answers::fitting_for_script(*source, subject);
  ALLOT_TRY(fitting);
  const advice::Fit fit = advice::fit(*fitting);
  Page page{look_of_stdout()};
  const answers::Provenance provenance = answers::provenance_of(*source, answers::Topic::fit);
  answers::write_fit(page, fit);
  answers::write_gaps(page, provenance);
  print(question.style == Style::json
            ? answers::json_of(is_job ? advice::job_name(fitting->job) : "", fit, provenance)
            : page.text());
  return 0;
}

}  // namespace allot::cli
