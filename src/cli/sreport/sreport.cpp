// sreport: what jobs were allocated in a period, by cluster, account and user.
#include "cli/commands.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/sreport/capacity.h"
#include "cli/sreport/layout.h"

namespace allot::cli {
namespace sreport {
namespace {

Answer<std::vector<Row>> gather(const Question& question, const wire::ClusterState& cluster, Instant now) {
  const Site& site = cluster.site;
  if (!accounting::allows(question.clusters, site.name) && !accounting::allows(question.clusters, "all"))
    return {};
  Ledger ledger{site, question.all_resources ? resources_of(site) : question.resources, question.period, now};

  // A cluster's first day is not on record, so it dates from its first job or from its daemon.
  Instant began = cluster.daemon.started;
  const auto note_age = [&](const wire::HistoryRows& part) {
    for (const HistoryRow& row : part.rows) began = std::min(began, row.job.submission->time);
  };
  const HistoryQuery query{.since = question.period.start,
                           .until = question.period.end,
                           .with_steps = false,
                           .every_attempt = true};
  ALLOT_TRY(read_history(query, [&](const wire::HistoryRows& part) {
    note_age(part);
    for (const HistoryRow& row : part.rows) ledger.add(row.job);
  }));
  if (began > question.period.start) {
    ALLOT_TRY(read_history({.filter = {.jobs = {{JobId{1}}}}, .with_steps = false}, note_age));
  }
  return rows_of(question, ledger, cluster, began);
}

}  // namespace
}  // namespace sreport

int sreport_main(int argc, char** argv) {
  const Instant now = wall_clock();
  const auto question = sreport::read_question(argc, argv, now);
  if (!question) return question.error().status;
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{question->period});
  if (!cluster) return report(Error{slurm_message(cluster.error())});
  const auto rows = sreport::gather(*question, *cluster, now);
  if (!rows) return report(Error{slurm_message(rows.error())});
  const auto text = sreport::report_text(*question, cluster->site.name, *rows);
  if (!text) return report(text.error());
  print(*text);
  if (rows->empty() && !question->period_given)
    print_warning("the period is yesterday; for today, add start=today");
  return 0;
}

}  // namespace allot::cli
