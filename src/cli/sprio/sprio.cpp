// sprio: what the priority of each waiting job is made of.
#include <cstdlib>

#include "cli/accounting/arguments.h"
#include "cli/commands.h"
#include "cli/common/client.h"
#include "cli/common/failure_text.h"
#include "cli/listing/job_facts.h"
#include "cli/manual/catalogue.h"
#include "cli/sprio/fields.h"

namespace allot::cli {
namespace sprio {
namespace {

struct Settings {
  Look look;
  accounting::Words jobs;
  accounting::Words users;
  accounting::Words partitions;
  std::optional<std::string> format;
  std::optional<std::string> clusters;
  std::string order;
  bool no_header = false;
  bool weights_only = false;
};

CommandLine command_line(Settings& settings) {
  using accounting::adds_to;
  return {
      .synopsis = "[OPTIONS]",
      .summary = "Lists what the priority of each waiting job is made of.",
      .options =
          {
              {'j', "jobs", may_take("IDS", Offer::jobs), "only these jobs", adds_to(settings.jobs)},
              {'u', "user", takes("USERS", Offer::users), "only these users' jobs", adds_to(settings.users)},
              {0, "users", takes("USERS", Offer::users), "", adds_to(settings.users)},
              {'p', "partition", takes("NAMES", Offer::partitions), "only in these partitions",
               adds_to(settings.partitions)},
              {'l', "long", flag(), "show every factor", sets(settings.look.long_form)},
              {'n', "norm", flag(), "show factors from 0 to 1", sets(settings.look.normalised)},
              {'w', "weights", flag(), "show the weights, and no jobs", sets(settings.weights_only)},
              {'o', "format", takes("FORMAT"), "columns by letter: %[[.]WIDTH]LETTER, and any text",
               stores(settings.format), "SPRIO_FORMAT"},
              {'S', "sort", takes("LETTERS"), "order by these columns, such as u,-y", stores(settings.order)},
              {'h', "noheader", flag(), "leave out the header", sets(settings.no_header)},
              {'M', "clusters", takes("NAME"), "this cluster's name", stores(settings.clusters),
               "SLURM_CLUSTERS"},
              {0, "sibling", flag(), "", sets(settings.look.with_cluster)},
              {0, "local", flag(), "", is_always_so()},  // no cluster is in a federation
              {0, "federation", flag(), "", is_always_so()},
              {'v', "verbose", flag(), "", has_no_effect("--verbose")},
          },
      .notes =
          "Letters: i job, r partition, u user, Y priority, N nice, A age, F fair share, J size,\n"
          "P partition, Q QOS. The small letters of the last five, and y, give values from 0 to 1.\n"};
}

Result<JobFilter> filter_of(const Settings& settings) {
  const auto ids = parse_jobs_and_steps(join(settings.jobs, ","));
  if (!ids) return fail("Invalid job id: " + printable(ids.error().message));
  UserList users = parse_users(join(settings.users, ","));
  if (!users.unknown.empty()) return fail("Invalid user: " + printable(users.unknown.front()));
  return JobFilter{
      .jobs = selectors_of(*ids), .users = std::move(users.users), .states = {JobState::pending}};
}

// As in Slurm, without the jobs that a hold, a dependency or --begin keeps back.
Answer<std::vector<Line>> competing_jobs(JobFilter filter, const Settings& settings, const Site& site) {
  std::vector<Line> lines;
  ALLOT_TRY(read_queue({.filter = std::move(filter)}, [&](wire::QueueRows& part) {
    const Instant now = wall_clock();
    for (const wire::QueueRow& row : part.rows) {
      if (accrue_time(row.job, now).value_or(Instant::max()) > now) continue;
      for (Line& line : lines_of(row, site)) {
        if (accounting::allows(settings.partitions, line.partition)) lines.push_back(std::move(line));
      }
    }
  }));
  return lines;
}

Result<> sort_by(std::string_view order, std::vector<Line>& lines) {
  std::vector<SortKey> keys = parse_sort_keys(order);
  std::reverse(keys.begin(), keys.end());
  for (const SortKey& key : keys) {
    const auto* field = find_by_letter(all_fields(), key.letter);
    if (field == nullptr) return fail("Invalid sort specification: " + printable({&key.letter, 1}));
    sort_lines(lines, [&](const Line& line) { return field->order_of(line); }, key.descending);
  }
  return {};
}

Result<Table<Field<Line>>> table_of(const Settings& settings, const Site& site) {
  auto layout =
      parse_letter_layout(settings.format.value_or(default_format(settings.look, weights_of(site))));
  ALLOT_TRY(layout);
  Table table(std::move(*layout), all_fields());
  for (const auto& column : table.columns()) {
    if (column.field == nullptr)
      return fail("Invalid job format specification: " + printable(column.spec.field));
  }
  return table;
}

Result<> list_priorities(const Settings& settings, JobFilter filter, const Site& site) {
  const auto table = table_of(settings, site);
  ALLOT_TRY(table);
  if (!site.priority) print_warning("jobs on this cluster go in order of submission, so no factor counts");
  Answer<std::vector<Line>> lines = std::vector<Line>{{.weights = weights_of(site)}};
  if (!settings.weights_only) {
    lines = competing_jobs(std::move(filter), settings, site);
    if (!lines) return fail(slurm_message(lines.error()));
    ALLOT_TRY(sort_by(settings.order, *lines));
  }
  if (lines->empty() && !settings.jobs.empty()) {
    print("Unable to find jobs matching user/id(s) specified\n");
    return {};
  }
  if (!settings.no_header) table->print_header();
  table->print_lines(*lines);
  return {};
}

}  // namespace
}  // namespace sprio

int sprio_main(int argc, char** argv) {
  using namespace sprio;
  Settings settings;
  const auto operands = parse_command_line(command_line(settings), argc, argv);
  if (!operands) return operands.error().status;
  settings.jobs.insert(settings.jobs.end(), operands->begin(), operands->end());  // "-j 7", with a space
  settings.look.with_user = !settings.users.empty();
  auto filter = filter_of(settings);
  if (!filter) return report(filter.error());

  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) return report(Error{slurm_message(cluster.error())});
  if (settings.clusters && !check_clusters(*settings.clusters, cluster->site.name)) return 1;
  const auto listed = list_priorities(settings, std::move(*filter), cluster->site);
  return listed ? 0 : report(listed.error());
}

manual::Command describe_sprio() {
  sprio::Settings settings;
  manual::Command command = manual::describe(sprio::command_line(settings), {Offer::jobs});
  manual::add_fields(sprio::all_fields(), command.tables[manual::kFields],
                     command.tables[manual::kConstantFields]);
  return command;
}

}  // namespace allot::cli
