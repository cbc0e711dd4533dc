// The options that change what the command itself does: most belong to just one of the three.
#include <fmt/core.h>

#include <array>
#include <csignal>

#include "base/text/signals.h"
#include "base/text/strings.h"
#include "cli/submit/table/setters.h"

namespace allot::cli::submit {
namespace {

using Action = Options::Action;
using Step = StepOptions;

// Among directives these mean nothing to Slurm.
template <Action Question>
Applied ask(const Setting& setting) {
  if (setting.origin != Origin::command_line) return no_effect(setting);
  setting.options.action = Question;
  return {};
}

Applied set_wrap(const Setting& setting) {
  return setting.origin == Origin::command_line ? store<&BatchOptions::wrap>(setting) : no_effect(setting);
}

Applied raise_verbosity(const Setting& setting) {
  ++setting.options.verbosity;
  return {};
}

Applied set_immediate(const Setting& setting) {
  const auto seconds = setting.value.empty() ? 1 : whole_number(setting, 0);
  ALLOT_TRY(seconds);
  setting.options.immediate = *seconds == 0 ? std::nullopt : std::optional{Seconds{*seconds}};
  return {};
}

// Either value holds: a job starts only on nodes that are ready.
Applied check_wait_all_nodes(const Setting& setting) {
  ALLOT_TRY(whole_number(setting, 0));
  ALLOT_TRY(one_of(setting, {"0", "1"}));
  return {};
}

// "12", or "12.0" as launchers sometimes give it.
Applied set_job_id(const Setting& setting) {
  const auto id = parse_u32(cut(setting.value, '.').first);
  if (id.value_or(0) == 0) return invalid(setting, "--jobid takes the number in a job's SLURM_JOB_ID");
  setting.options.step.job_id = JobId{*id};
  return {};
}

Applied set_kill_on_bad_exit(const Setting& setting) {
  const auto choice = setting.value.empty() ? 1 : whole_number(setting, 0);
  ALLOT_TRY(choice);
  setting.options.step.kill_on_bad_exit = *choice != 0;
  return {};
}

Applied set_step_wait(const Setting& setting) {
  const auto seconds = whole_number(setting, 0);
  ALLOT_TRY(seconds);
  setting.options.step.wait = *seconds == 0 ? std::nullopt : std::optional{Seconds{*seconds}};
  return {};
}

Applied set_mpi(const Setting& setting) {
  std::string_view name = cut(setting.value, '_').first;  // "pmix_v4"
  if (name == "openmpi") name = "none";                   // as in Slurm
  const auto choice =
      one_of({setting.options, setting.name, name, setting.origin}, {"none", "pmi2", "pmix", "both", "list"});
  ALLOT_TRY(choice);
  setting.options.step.mpi = std::array{Mpi::none, Mpi::pmi2, Mpi::pmix, Mpi::both, Mpi::list}[*choice];
  return {};
}

std::optional<CpuBind::Kind> binding_named(std::string_view word) {
  using Kind = CpuBind::Kind;
  if (word.ends_with('s')) word.remove_suffix(1);
  if (word == "none" || word == "no") return Kind::none;
  if (word == "thread") return Kind::threads;
  if (word == "core") return Kind::cores;
  if (word == "socket") return Kind::sockets;
  if (word == "ldom" || word == "rank_ldom") return Kind::ldoms;
  if (word == "rank") return Kind::rank;
  return std::nullopt;
}

// "[quiet,|verbose,]KIND", where the list of a map or a mask has commas too.
Applied set_cpu_bind(const Setting& setting) {
  const std::string text = to_lower(setting.value);
  CpuBind bind;
  for (const std::string_view word : split(text, ',')) {
    const auto [name, first] = cut(word, word.find('=') != word.npos ? '=' : ':');
    if (word == "q" || word == "quiet" || word == "v" || word == "verbose") {
      bind.verbose = word.front() == 'v';
    } else if (const auto kind = binding_named(word)) {
      bind.kind = *kind;
    } else if (first && !first->empty() && (name == "map_cpu" || name == "mask_cpu")) {
      bind.kind = name == "map_cpu" ? CpuBind::Kind::map : CpuBind::Kind::mask;
      bind.list = *first;
    } else if (!bind.list.empty() && word.find_first_not_of("0123456789abcdefx*") == word.npos) {
      bind.list += fmt::format(",{}", word);
    } else {
      return mistake(
          {fmt::format("unrecognized --cpu-bind argument \"{}\"", word),
           "choose from: none, threads, cores, sockets, ldoms, rank, map_cpu:LIST, mask_cpu:LIST"});
    }
  }
  setting.options.step.cpu_bind = std::move(bind);
  return {};
}

template <auto Member>
Applied set_hook(const Setting& setting) {
  member_of(setting.options, Member) = equals_ignoring_case(setting.value, "none") ? "" : setting.value;
  return {};
}

Applied set_kill_command(const Setting& setting) {
  const auto signal = setting.value.empty() ? SIGTERM : parse_signal(setting.value);
  if (!signal) return invalid(setting, "--kill-command takes a signal's name or number");
  setting.options.allocation.kill_command = signal;
  return {};
}

constexpr auto kOptions = std::to_array<OptionSpec>({
    {kSbatch, 0, "wrap", takes("COMMAND"), set_wrap, "run this with sh, in place of a script"},
    {kSbatch, 0, "parsable", flag(), set<&BatchOptions::parsable>, "print only the job's id"},
    {kSbatch, 'W', "wait", flag(), set<&BatchOptions::wait>, "wait for the job, and exit as it did"},
    {kSbatch, 0, "ignore-pbs", flag(), set<&BatchOptions::ignore_pbs>, "leave #PBS and #BSUB lines unread"},

    {kSrun, 0, "jobid", takes("ID", Offer::jobs), tracked<&Origins::job_id, set_job_id>,
     "run as a step of this job"},
    {kSrun, 'l', "label", flag(), set<&Step::label>, "begin each line with its task's number"},
    {kSrun, 'u', "unbuffered", flag(), set<&Step::unbuffered>, "pass output on without waiting for a line"},
    {kSrun, 0, "pty", flag(), set<&Step::pty>, "give task 0 a terminal"},
    {kSrun, 0, "exact", flag(), set<&Step::exact>, "take only the CPUs that the tasks need"},
    {kSrun, 0, "whole", flag(), set<&Step::whole>},
    {kSrun, 0, "overlap", flag(), set<&Step::overlap>, "share CPUs with other steps"},
    {kSrun, 0, "interactive", flag(), set<&Step::interactive>},
    {kSrun, 0, "external-launcher", flag(), set<&Step::external_launcher>},
    {kSrun, 'r', "relative", takes("N"), count<&Step::relative, 0>, "start at this node of the job"},
    {kSrun, 'K', "kill-on-bad-exit", may_take("0|1", "0 1"), set_kill_on_bad_exit,
     "end all tasks if one fails"},
    {kSrun, 'W', "wait", takes("SECONDS"), set_step_wait, "end the other tasks this long after the first"},
    {kSrun, 0, "multi-prog", flag(), set<&Step::multi_prog>, "PROGRAM is a file of commands by task"},
    {kSrun, 'X', "disable-status", flag(), set<&Step::disable_status>, "pass Ctrl-C straight to the tasks"},
    {kSrun, 0, "quit-on-interrupt", flag(), set<&Step::quit_on_interrupt>, "end at the first Ctrl-C"},
    {kSrun, 'E', "preserve-env", flag(), set<&Step::preserve_env>, "keep the job's SLURM_NTASKS and _NNODES"},
    {kSrun, 0, "cpu-bind", takes("HOW", "none threads cores sockets ldoms rank verbose"), set_cpu_bind,
     "none, cores, threads, map_cpu:LIST and so on"},
    {kSrun, 0, "cpu_bind", takes("HOW"), set_cpu_bind},
    {kSrun, 0, "mpi", takes("TYPE", "none pmi2 pmix both list"), set_mpi,
     "how MPI ranks find each other; see --mpi=list"},
    {kSrun, 0, "prolog", takes("PROGRAM", Offer::files), set_hook<&Step::prolog>, "run here before the step"},
    {kSrun, 0, "epilog", takes("PROGRAM", Offer::files), set_hook<&Step::epilog>, "run here after it"},
    {kSrun, 0, "task-prolog", takes("PROGRAM", Offer::files), set_hook<&Step::task_prolog>,
     "run before each task"},
    {kSrun, 0, "task-epilog", takes("PROGRAM", Offer::files), set_hook<&Step::task_epilog>,
     "run after each task"},

    {kSalloc, 0, "no-shell", flag(), set<&AllocationOptions::no_shell>,
     "run nothing, and keep the resources"},
    {kSalloc, 'K', "kill-command", may_take("SIG", Offer::signals), set_kill_command,
     "signal the command when the job ends"},
    {kSalloc, 0, "bell", flag(), set<&AllocationOptions::bell>, "ring when the resources are granted"},
    {kSalloc, 0, "no-bell", flag(), set<&AllocationOptions::bell, false>, "do not"},

    {kSrun | kSalloc, 'I', "immediate", may_take("SECONDS"), set_immediate,
     "give up rather than wait longer"},
    {kSbatch | kSalloc, 0, "wait-all-nodes", takes("0|1"), check_wait_all_nodes},
    {kSbatch | kSrun, 0, "test-only", flag(), set<&Options::test_only>,
     "say when it would start; create nothing"},
    {kAll, 'Q', "quiet", flag(), set<&Options::quiet>, "print only errors"},
    {kAll, 'v', "verbose", flag(), raise_verbosity, "list the options that were given"},
    {kAll, 'h', "help", flag(), ask<Action::help>},
    {kAll, 0, "usage", flag(), ask<Action::usage>},
    {kAll, 'V', "version", flag(), ask<Action::version>},
});

}  // namespace

std::span<const OptionSpec> command_options() { return kOptions; }

}  // namespace allot::cli::submit
