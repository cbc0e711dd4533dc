#include "cli/squeue/json.h"

#include "cli/json/document.h"
#include "cli/json/queue.h"
#include "cli/json/values.h"

namespace allot::cli::squeue {
namespace {

void print_states(const Snapshot& snapshot, const json::Request& request) {
  json::Document document(request, json::Subject::job_states, snapshot.cluster);
  for (const JobLine& line : job_lines(snapshot, {.each_task = true})) {
    document.add([&](json::Writer& out) {
      out.text("job_id", line.id());
      out.texts("state", json::queue_state_names(line.job()));
    });
  }
  document.finish();
}

void print_jobs(const Snapshot& snapshot, const json::Request& request, const json::QueueContext& context) {
  json::Document document(request, json::Subject::queued_jobs, snapshot.cluster);
  for (const wire::QueueRow& row : snapshot.rows)
    document.add([&](json::Writer& out) { json::write_job(out, row, context); });
  document.finish();
}

void print_steps(const Snapshot& snapshot, const Settings& settings, const json::QueueContext& context) {
  json::Document document(*settings.json, json::Subject::steps, snapshot.cluster);
  for (const StepLine& line : step_lines(snapshot, settings.selection))
    document.add([&](json::Writer& out) { json::write_step(out, *line.job, *line.step, context); });
  document.finish();
}

}  // namespace

Answer<void> print_json(const Snapshot& snapshot, const Settings& settings) {
  if (settings.only_state && !settings.selection.steps) {
    print_states(snapshot, *settings.json);
    return {};
  }
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  ALLOT_TRY(cluster);
  const json::QueueContext context(*cluster, snapshot.now);
  if (settings.selection.steps) {
    print_steps(snapshot, settings, context);
  } else {
    print_jobs(snapshot, *settings.json, context);
  }
  return {};
}

}  // namespace allot::cli::squeue
