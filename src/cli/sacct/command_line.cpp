#include "cli/sacct/command_line.h"

#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/manual/catalogue.h"
#include "cli/sacct/fields.h"

namespace allot::cli::sacct {
namespace {

using accounting::adds_to;

// Of -a and -u, the later one counts.
OptionAction chooses_users(Words& users) {
  return [&users](std::string_view list) {
    std::erase(users, "-1");
    return accounting::unquoted_list(list).empty() ? fail("-u needs a user") : adds_to(users)(list);
  };
}

OptionAction chooses_all(Words& list, std::string_view word) {
  return [&list, word](std::string_view) -> Result<> {
    list = {std::string(word)};
    return {};
  };
}

std::vector<Option> filter_options(Arguments& to) {
  Selection& only = to.selection;
  return {
      {'j', "jobs", takes("IDS", Offer::recent_jobs), "only these jobs or steps: 7, 7_3, 7.batch",
       adds_to(to.jobs)},
      {'S', "starttime", takes("TIME"), "from this time on; see below", stores(to.since)},
      {'E', "endtime", takes("TIME"), "up to this time", stores(to.until)},
      {'s', "state", takes("STATES", Offer::job_states), "only jobs that were in these states then",
       adds_to(to.states)},
      {'a', "allusers", flag(), "every user's jobs", chooses_all(to.users, "-1")},
      {'u', "user", takes("USERS", Offer::users), "only these users' jobs; by default your own",
       chooses_users(to.users)},
      {'u', "uid", takes("USERS", Offer::users), "", chooses_users(to.users)},
      {'g', "group", takes("GROUPS", Offer::groups), "only jobs of these groups", adds_to(to.groups)},
      {'g', "gid", takes("GROUPS", Offer::groups), "", adds_to(to.groups)},
      {0, "name", takes("NAMES"), "only jobs with these names", adds_to(only.names)},
      {'A', "accounts", takes("ACCOUNTS", Offer::accounts), "only jobs of these accounts",
       adds_to(only.accounts)},
      {'r', "partition", takes("PARTITIONS", Offer::partitions), "only jobs in these partitions",
       adds_to(only.partitions)},
      {'q', "qos", takes("NAMES", Offer::qos), "only jobs with these QOS", adds_to(only.qos)},
      {'W', "wckeys", takes("KEYS"), "only jobs with these wckeys", adds_to(only.wckeys)},
      {'R', "reason", takes("REASONS"), "only jobs held back for these reasons", adds_to(only.reasons)},
      {'C', "constraints", takes("FEATURES", Offer::features), "only jobs that asked for all these",
       adds_to(only.constraints)},
      {'N', "nodelist", takes("NODES", Offer::nodes), "only jobs that ran on one of these nodes",
       stores(to.nodes)},
      {'i', "nnodes", takes("MIN[-MAX]"), "only jobs that got so many nodes", stores(to.node_count)},
      {'I', "ncpus", takes("MIN[-MAX]"), "only jobs that got so many CPUs", stores(to.cpu_count)},
      {'k', "timelimit-min", takes("TIME"), "only jobs with this time limit", stores(to.least_time_limit)},
      {'K', "timelimit-max", takes("TIME"), "with -k: or a longer one, up to this",
       stores(to.most_time_limit)},
      {'M', "clusters", takes("NAMES"), "this cluster's name, or all", adds_to(only.clusters)},
      {'M', "cluster", takes("NAMES"), "", adds_to(only.clusters)},
      {'L', "allclusters", flag(), "the same as -M all", chooses_all(only.clusters, "all")},
      {'X', "allocations", flag(), "leave out steps", sets(only.with_steps, false)},
      {'D', "duplicates", flag(), "every run of a requeued job, not just the last", sets(only.every_attempt)},
  };
}

std::vector<Option> output_options(Arguments& to) {
  return {
      {'o', "format", takes("FIELDS", Offer::fields), "the columns: JobID,JobName%30,State%-12",
       adds_to(to.format)},
      {'o', "fields", takes("FIELDS", Offer::fields), "", adds_to(to.format)},
      {'e', "helpformat", flag(), "list the fields", sets(to.list_fields)},
      {'e', "help-fields", flag(), "", sets(to.list_fields)},
      {'b', "brief", flag(), "JobID, State and ExitCode", sets(to.brief)},
      {'l', "long", flag(), "many fields about usage", sets(to.long_format)},
      {0, "units", takes("K|M|G|T|P", "K M G T P"), "show sizes in this unit", stores(to.units)},
      {0, "noconvert", flag(), "do not turn 2048M into 2G", sets(to.convert_units, false)},
      {'T', "truncate", flag(), "cut Start, End and Elapsed to -S and -E", sets(to.truncate)},
      {'B', "batch-script", flag(), "with -j: print the script", sets(to.batch_script)},
      {0, "env-vars", flag(), "with -j: print the environment at submission", sets(to.environment)},
      {'v', "verbose", flag(), "say which span of time is searched", sets(to.verbose)},
      {0, "delimiter", takes("TEXT"), "with -p or -P: in place of '|'", stores(to.style.delimiter)},
  };
}

std::vector<Option> foreign_options() {
  return {
      {0, "local", flag(), "", has_no_effect("--local")},
      {0, "federation", flag(), "", has_no_effect("--federation")},
      {0, "use-local-uid", flag(), "", has_no_effect("--use-local-uid")},
      {0, "whole-hetjob", may_take("yes|no"), "", has_no_effect("--whole-hetjob")},
      {0, "yaml", flag(), "", not_supported("--yaml", "use --parsable2")},
      {'c', "completion", flag(), "", not_supported("--completion", "leave it out to list the same jobs")},
      {'f', "file", takes("FILE"), "", not_supported("--file")},
      {'F', "flags", takes("FLAGS"), "", not_supported("--flags")},
      {'x', "associations", takes("IDS"), "", not_supported("--associations", "use --user and --accounts")},
  };
}

CommandLine command_line(Arguments& arguments) {
  CommandLine line{.synopsis = "[OPTIONS]",
                   .summary = "Lists past and present jobs and their steps, with what they used.",
                   .notes =
                       "Without -S, the search begins at midnight; with -j, at the first job; with -s, now.\n"
                       "Without -E it ends now, but with both -s and -S it ends where it begins.\n"
                       "A TIME is YYYY-MM-DD[THH:MM[:SS]], HH:MM, or an offset such as now-2days.\n"
                       "SACCT_FORMAT sets the default columns, and SLURM_TIME_FORMAT the form of dates.\n",
                   .short_help = 'h'};
  for (const auto& group : {filter_options(arguments), output_options(arguments),
                            accounting::style_options(arguments.style), foreign_options()}) {
    line.options.insert(line.options.end(), group.begin(), group.end());
  }
  return line;
}

}  // namespace

Result<Arguments, Exit> read_arguments(int argc, char** argv) {
  Arguments arguments;
  const auto operands = json::parse_with_json(command_line(arguments),
                                              {"format", "brief", "long", "units", "noconvert", "env-vars",
                                               "delimiter", "noheader", "parsable", "parsable2"},
                                              arguments.json, argc, argv);
  ALLOT_TRY(operands);
  if (operands->empty()) return arguments;
  print_error("Unknown arguments:");
  for (const std::string& operand : *operands) print_error(' ' + printable(operand));
  if (parse_job_or_step(operands->front())) print_warning("to list a job, write -j " + operands->front());
  return tl::make_unexpected(Exit{1});
}

}  // namespace allot::cli::sacct

namespace allot::cli {

manual::Command describe_sacct() {
  sacct::Arguments arguments;
  manual::Command command = manual::describe(json::with_option(sacct::command_line(arguments)));
  command.tables[manual::kFields] = manual::titles_of(sacct::fields_named({"ALL", "Modules"}).value());
  return command;
}

}  // namespace allot::cli
