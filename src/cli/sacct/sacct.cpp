// sacct: past and present jobs, and what they used.
#include <fmt/core.h>

#include "base/text/times.h"
#include "cli/commands.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/json/document.h"
#include "cli/sacct/json.h"
#include "cli/sacct/settings.h"

namespace allot::cli {
namespace sacct {
namespace {

using accounting::allows;
using TakeJob = std::function<void(const HistoryRow&, std::string_view cluster)>;

// Hands over the selected jobs as they arrive, so that a long history needs little memory. Without
// --duplicates, a requeued job appears as the last of its runs that passes.
Answer<void> read_selected(const Selection& selection, const TakeJob& take) {
  std::optional<HistoryRow> held;
  return read_history(selection.query(), [&](wire::HistoryRows& part) {
    if (!allows(selection.clusters, part.cluster) && !allows(selection.clusters, "all")) return;
    for (HistoryRow& history : part.rows) {
      if (!selection.passes(history.job)) continue;
      if (held && (selection.every_attempt || held->job.id != history.job.id)) take(*held, part.cluster);
      held = std::move(history);
    }
    if (held && part.last) take(*held, part.cluster);
  });
}

void print_rows(const HistoryRow& history, const Settings& settings, const Listing& listing) {
  const Job& job = history.job;
  if (settings.selection.shows_job(job)) {
    print(row_text(settings.style, settings.fields, job_row(history, listing)));
  }
  for (const Step& step : history.steps) {
    if (!job.run || !settings.selection.shows_step(job, step)) continue;
    print(row_text(settings.style, settings.fields, step_row(job, step, listing)));
  }
}

// Returns the number of jobs. A cluster that does not answer gets no header.
Answer<std::size_t> print_table(const Settings& settings) {
  const std::string header = header_text(settings.style, columns_of(settings.fields));
  std::size_t count = 0;
  ALLOT_TRY(read_selected(settings.selection, [&](const HistoryRow& history, std::string_view cluster) {
    if (count++ == 0) print(header);
    Listing listing = settings.listing;
    listing.cluster = cluster;
    print_rows(history, settings, listing);
  }));
  if (count == 0) print(header);
  return count;
}

Answer<std::string> payload_text(const Job& job, Output output) {
  if (job.request().kind != JobKind::batch) return "NONE\n";
  auto payload = ask<Payload>(wire::call::QueryPayload{job.submission->id});
  ALLOT_TRY(payload);
  if (output == Output::batch_script) return std::move(payload->script);
  return join(payload->context.environment, "\n") + '\n';
}

Answer<std::size_t> print_payloads(const Settings& settings) {
  std::vector<Job> jobs;
  ALLOT_TRY(read_selected(settings.selection,
                          [&](const HistoryRow& history, std::string_view) { jobs.push_back(history.job); }));
  for (const Job& job : jobs) {
    const auto text = payload_text(job, settings.output);
    ALLOT_TRY(text);
    const std::string title =
        settings.output == Output::batch_script
            ? fmt::format("Batch Script for {}", job_id_text(job))
            : fmt::format("Environment used for {} (must be batch to display)", job_id_text(job));
    print(fmt::format("{}\n{:-<80}\n{}\n", title, "", *text));
  }
  return jobs.size();
}

// By the id of the job or its array. They are read ahead, so that a refusal leaves no half of a document.
Answer<std::map<JobId, std::string>> read_scripts(const Selection& selection) {
  std::map<JobId, std::string> scripts;
  ALLOT_TRY(read_selected(selection, [&](const HistoryRow& history, std::string_view) {
    if (history.job.request().kind == JobKind::batch) scripts.try_emplace(history.job.submission->id);
  }));
  for (auto& [job, script] : scripts) {
    auto payload = ask<Payload>(wire::call::QueryPayload{job});
    ALLOT_TRY(payload);
    script = std::move(payload->script);
  }
  return scripts;
}

Answer<std::size_t> print_json(const json::Request& request, const Settings& settings) {
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  ALLOT_TRY(cluster);
  JsonContext context{&settings.selection, settings.listing, TresIds{cluster->site}};
  context.listing.cluster = cluster->site.name;
  if (settings.output == Output::batch_script) {
    auto scripts = read_scripts(settings.selection);
    ALLOT_TRY(scripts);
    context.scripts = std::move(*scripts);
  }
  json::Document document(request, json::Subject::accounted_jobs, cluster->site.name);
  std::size_t count = 0;
  const auto read = read_selected(settings.selection, [&](const HistoryRow& history, std::string_view) {
    document.add([&](json::Writer& out) { write_job(out, history, context); });
    ++count;
  });
  if (!read) document.abandon(slurm_message(read.error()));
  ALLOT_TRY(read);
  document.finish();
  return count;
}

Answer<std::size_t> print_jobs(const Arguments& arguments, const Settings& settings) {
  if (arguments.json) return print_json(*arguments.json, settings);
  return settings.output == Output::table ? print_table(settings) : print_payloads(settings);
}

void describe(const Window& window, Instant now) {
  print_note(fmt::format("Jobs in the time window from {} to {}",
                         window.since ? format_instant(*window.since) : "Epoch 0",
                         format_instant(window.until.value_or(now))));
}

// Slurm's defaults make `sacct -s FAILED` list nothing, to everyone's surprise.
void explain_empty_answer(const Arguments& arguments) {
  const bool one_moment = arguments.until.empty() && (arguments.jobs.empty() || !arguments.since.empty());
  if (arguments.states.empty() || !one_moment) return;
  print_warning("with --state, sacct looks at one moment unless given both ends, as in -S today -E now");
}

}  // namespace
}  // namespace sacct

int sacct_main(int argc, char** argv) {
  using namespace sacct;
  const auto arguments = read_arguments(argc, argv);
  if (!arguments) return arguments.error().status;
  if (arguments->list_fields) {
    print(titles_text(columns_of(all_fields())));
    return 0;
  }
  const Instant now = wall_clock();
  const auto settings = settings_from(*arguments, now);
  if (!settings) return settings.error().status;
  if (arguments->verbose) describe(settings->selection.window, now);

  const auto listed = print_jobs(*arguments, *settings);
  if (!listed) return report(Error{slurm_message(listed.error())});
  if (*listed == 0) explain_empty_answer(*arguments);
  return 0;
}

}  // namespace allot::cli
