// scontrol: runs the command on its command line, or those that it reads from standard input.
#include <unistd.h>

#include <array>
#include <cstdio>
#include <limits>

#include "base/text/strings.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/filters.h"
#include "cli/common/options.h"
#include "cli/manual/catalogue.h"
#include "cli/scontrol/vocabulary.h"
#include "cli/scontrol/words.h"

namespace allot::cli {
namespace {

using namespace scontrol;

constexpr std::string_view kCommandsHelp =
    R"(Commands, in any letter case; with none, they are read from standard input:
  show job|step|node [ID]             show partition|reservation|licenses [NAME]
  show hostnames [LIST]               show hostlist|hostlistsorted LIST
  hold|uhold|release JOBS             suspend|resume JOBS
  requeue|requeuehold JOBS            write batch_script JOB [FILE|-]
  update JobId=JOBS KEY=VALUE...      update NodeName=NODES State=STATE [Reason=TEXT]
  reboot [ASAP] [nextstate=RESUME|DOWN] [reason=TEXT] NODES|ALL       cancel_reboot NODES
  create|update PartitionName=NAME KEY=VALUE...       delete PartitionName=NAME
  create|update ReservationName=NAME KEY=VALUE...     delete ReservationName=NAME
  show config    reconfigure    ping    completing    version
)";

constexpr std::size_t kAny = std::numeric_limits<std::size_t>::max();

struct Command {
  Keyword keyword;
  int (*run)(const Style&, Words) = nullptr;  // null for one that allot does not have
  std::size_t fewest_words = 0;
  std::size_t most_words = 0;
};

int help(const Style& /*style*/, Words /*words*/) {
  print(kCommandsHelp);
  return 0;
}

int version(const Style& /*style*/, Words /*words*/) { return print_slurm_version(); }

constexpr auto kCommands = std::to_array<Command>({
    {{"show", 3}, show, 1, 2},
    {{"hold", 4}, hold, 1, kAny},
    {{"uhold", 2}, user_hold, 1, kAny},
    {{"holdu", 5}, user_hold, 1, kAny},
    {{"release", 3}, release, 1, kAny},
    {{"requeue", 3}, requeue, 1, kAny},
    {{"requeuehold", 8}, requeue_and_hold, 1, kAny},
    {{"suspend", 2}, suspend, 1, kAny},
    {{"resume", 3}, resume, 1, kAny},
    {{"update"}, update, 0, kAny},
    {{"create", 2}, create, 0, kAny},
    {{"delete", 3}, delete_object, 0, 2},
    {{"write", 2}, scontrol::write, 1, 3},
    {{"ping", 3}, ping},
    {{"completing", 2}, completing},
    {{"reconfigure", 3}, reconfigure},
    {{"reboot", 3}, reboot, 0, kAny},
    {{"cancel_reboot", 3}, cancel_reboot, 0, 1},
    {{"version", 4}, version},
    {{"help", 2}, help},
    {{"abort", 5}},
    {{"cluster", 2}},
    {{"errnumstr", 2}},
    {{"fsdampeningfactor", 3}},
    {{"listpids"}},
    {{"notify"}},
    {{"pidinfo", 3}},
    {{"schedloglevel", 3}},
    {{"setdebug", 3}},
    {{"setdebugflags", 9}},
    {{"shutdown", 8}},
    {{"takeover", 8}},
    {{"token", 3}},
    {{"top", 3}},
    {{"wait_job", 2}},
});

// Requires: at least one word.
int run_command(const Style& style, Words words) {
  const std::string typed = printable(words.front());
  const Command* command = find_keyword(kCommands, typed);
  if (command == nullptr) return complain("invalid keyword: " + typed);
  if (command->run == nullptr) return report({std::string(command->keyword.name) + " is not supported yet"});
  if (style.json && command->run != show) return complain_of_json(command->keyword.name);
  words = words.subspan(1);
  if (words.size() < command->fewest_words) return complain("too few arguments for keyword:" + typed);
  if (words.size() > command->most_words) return complain("too many arguments for keyword:" + typed);
  return command->run(style, words);
}

// Absent at the end of the input.
std::optional<std::string> prompt_for_line() {
  print("scontrol: ");
  std::fflush(stdout);
  std::string line;
  int c = 0;
  while ((c = std::getchar()) != EOF && c != '\n') line += static_cast<char>(c);
  // As Slurm does, show a script's commands between their answers.
  if (c == EOF || ::isatty(STDIN_FILENO) == 0) print(printable(trim(line)) + '\n');
  return c == EOF && line.empty() ? std::nullopt : std::optional{line};
}

int converse(Style style) {
  int status = 0;
  while (const auto line = prompt_for_line()) {
    const std::vector<std::string> words = split_command(*line);
    if (words.empty()) continue;
    const auto is = [&](Keyword keyword) { return keyword.matches(words.front()); };
    if (is({"quit", 4}) || is({"exit", 2})) break;
    if (is({"oneliner"})) {
      style.one_line = true;
    } else if (is({"details", 3})) {
      style.details = true;
    } else if (is({"quiet", 4})) {
      style.quiet = true;
    } else {
      status |= run_command(style, words);
    }
  }
  return status;
}

CommandLine command_line(Style& style, std::optional<std::string>& clusters) {
  constexpr std::string_view kAdvice = "--oneliner prints each record as one line of Key=Value words";
  return {
      .synopsis = "[OPTIONS] [COMMAND]",
      .summary = "Shows and changes jobs, nodes, partitions and reservations.",
      .options =
          {
              {'o', "oneliner", flag(), "one line for each record", sets(style.one_line)},
              {'d', "details", flag(), "also show the CPUs and memory that a job has on each node",
               sets(style.details)},
              {'Q', "quiet", flag(), "say nothing of jobs and nodes that are not there", sets(style.quiet)},
              {'M', "clusters", takes("NAME"), "this cluster's name", stores(clusters), "SLURM_CLUSTERS"},
              {'a', "all", flag(), "", is_always_so()},  // no partition is hidden
              {0, "hide", flag(), "", is_always_so()},
              {'F', "future", flag(), "", is_always_so()},
              {0, "local", flag(), "", is_always_so()},  // no cluster is in a federation
              {0, "federation", flag(), "", is_always_so()},
              {0, "sibling", flag(), "", is_always_so()},
              {'v', "verbose", flag(), "", has_no_effect("--verbose")},
              {'u', "uid", takes("USER"), "", not_supported("--uid", "run scontrol as that user")},
              {0, "yaml", may_take("PARSER"), "", not_supported("--yaml", kAdvice)},
          },
      .notes = kCommandsHelp,
      .short_help = 'h'};
}

}  // namespace

int scontrol_main(int argc, char** argv) {
  Style style;
  std::optional<std::string> clusters;
  const auto words =
      json::parse_with_json(command_line(style, clusters), {"oneliner"}, style.json, argc, argv);
  if (!words) return words.error().status;
  if (clusters) {
    const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
    if (!cluster) return complain_of_call(style, "slurm_load_ctl_conf", cluster.error());
    if (!check_clusters(*clusters, cluster->site.name)) return 1;
  }
  return words->empty() ? converse(style) : run_command(style, *words);
}

manual::Command describe_scontrol() {
  Style style;
  std::optional<std::string> clusters;
  manual::Command command = manual::describe(json::with_option(command_line(style, clusters)));
  const auto names_where = [](bool works) {
    return manual::names_of(kCommands, kNameOfKeyword,
                            [=](const Command& each) { return (each.run != nullptr) == works; });
  };
  add_vocabulary(command, names_where(true));
  command.tables["missing-commands"] = manual::terms_of(names_where(false));
  return command;
}

}  // namespace allot::cli
