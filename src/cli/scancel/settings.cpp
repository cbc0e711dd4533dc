#include "cli/scancel/settings.h"

#include "base/text/signals.h"
#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "cli/manual/catalogue.h"
#include "words/slurm_words.h"

namespace allot::cli::scancel {
namespace {

// Each filter takes one value, and not a list: a job's name may hold a comma.
struct Typed {
  std::optional<std::string> account;
  std::optional<std::string> name;
  std::optional<std::string> nodes;
  std::optional<std::string> partition;
  std::optional<std::string> qos;
  std::optional<std::string> state;
  std::optional<std::string> user;
  std::optional<std::string> signal;
  bool me = false;
  bool batch = false;
  bool full = false;
};

// A variable such as SCANCEL_BATCH may also say "false".
OptionAction switches_on(bool& target) {
  return [&target](std::string_view value) -> Result<> {
    target = !equals_ignoring_case(value, "false") && !equals_ignoring_case(value, "F") && value != "0";
    return {};
  };
}

CommandLine command_line(Settings& settings, Typed& typed) {
  return {
      .synopsis = "[OPTIONS] [JOB[_TASKS][.STEP]...]",
      .summary = "Cancels or signals the jobs and steps that are named and that pass every filter.",
      .options = {
          {'u', "user", takes("USER", Offer::users), "only this user's jobs", stores(typed.user),
           "SCANCEL_USER"},
          {0, "me", flag(), "only your own jobs", sets(typed.me)},
          {'n', "name", takes("NAME"), "only jobs of this name", stores(typed.name), "SCANCEL_NAME"},
          {'n', "jobname", takes("NAME"), "", stores(typed.name)},
          {'t', "state", takes("STATE", "PENDING RUNNING SUSPENDED"),
           "only PENDING, RUNNING or SUSPENDED jobs", stores(typed.state), "SCANCEL_STATE"},
          {'p', "partition", takes("NAME", Offer::partitions), "only this partition", stores(typed.partition),
           "SCANCEL_PARTITION"},
          {'A', "account", takes("NAME", Offer::accounts), "only this account", stores(typed.account),
           "SCANCEL_ACCOUNT"},
          {'q', "qos", takes("NAME", Offer::qos), "only this QOS", stores(typed.qos), "SCANCEL_QOS"},
          {'w', "nodelist", takes("NODES", Offer::nodes), "only jobs on these nodes", stores(typed.nodes)},
          {'R', "reservation", takes("NAME", Offer::reservations), "only this reservation",
           stores(settings.reservation)},
          {0, "wckey", takes("KEY"), "only jobs with this key", stores(settings.wckey), "SCANCEL_WCKEY"},
          {'s', "signal", takes("SIGNAL", Offer::signals), "send this to srun's steps, and do not cancel",
           stores(typed.signal)},
          {'b', "batch", flag(), "signal the batch shell only", switches_on(typed.batch), "SCANCEL_BATCH"},
          {'f', "full", flag(), "signal the batch shell, its children and the steps", switches_on(typed.full),
           "SCANCEL_FULL"},
          {'i', "interactive", flag(), "ask before each job", switches_on(settings.interactive),
           "SCANCEL_INTERACTIVE"},
          {'Q', "quiet", flag(), "say nothing of jobs that have finished", sets(settings.quiet)},
          {'v', "verbose", flag(), "say what is done, and what had finished", switches_on(settings.verbose),
           "SCANCEL_VERBOSE"},
          {'M', "clusters", takes("NAMES"), "this cluster's name, or all", stores(settings.clusters),
           "SLURM_CLUSTERS"},
          {0, "ctld", flag(), "", is_always_so()},
          {'H', "hurry", flag(), "", is_always_so()},  // there are no burst buffers to wait for
          {0, "sibling", takes("CLUSTER"), "", not_supported("--sibling")},
      }};
}

tl::unexpected<Exit> refuse(const std::string& message) {
  return tl::make_unexpected(Exit{report({message})});
}

tl::unexpected<Exit> refuse_barely(const std::string& lines) {
  print_bare_error(lines);
  return tl::make_unexpected(Exit{1});
}

Result<void, Exit> read_ids(const std::vector<std::string>& operands, std::vector<JobOrStep>& ids) {
  for (const std::string& operand : operands) {
    const auto some = parse_jobs_and_steps(operand);
    if (!some || some->empty()) return refuse("Invalid job id " + printable(operand));
    for (const JobOrStep& id : *some) {
      if (id.step >= StepId::batch) {
        print_error("Invalid job id " + printable(operand));
        return refuse("a step is named by its number; --batch signals the batch script");
      }
      ids.push_back(id);
    }
  }
  return {};
}

Result<void, Exit> read_filters(const Typed& typed, JobFilter& filter) {
  if (typed.account) filter.accounts = {*typed.account};
  if (typed.name) filter.names = {*typed.name};
  if (typed.partition) filter.partitions = {*typed.partition};
  if (typed.qos) filter.qos = {*typed.qos};
  if (typed.user) {
    const auto user = typed.me ? calling_user() : find_user(*typed.user);
    if (!user) return refuse("Invalid user name: " + printable(*typed.user));
    filter.users = {*user};
  }
  if (typed.nodes) {
    auto nodes = parse_nodes(*typed.nodes);
    if (!nodes) return refuse(nodes.error().message);
    // An empty list would let every job through.
    if (nodes->empty()) return refuse("--nodelist names no node");
    filter.nodes = std::move(*nodes);
  }
  if (typed.state) {
    const auto state = parse_state(*typed.state);
    if (!state) {
      return refuse_barely("Invalid job state specified: " + printable(*typed.state) +
                           "\nValid job states are PENDING, RUNNING, and SUSPENDED");
    }
    // Slurm accepts its other states too. No job that can be cancelled is in them, as none is in `completed`.
    filter.states = {job_state(*state).value_or(JobState::completed)};
  }
  return {};
}

std::string describe_filters(const Typed& typed, const Settings& settings) {
  std::string text;
  const auto add = [&](std::string_view key, const std::optional<std::string>& value) {
    if (value) text.append(key).append("=").append(printable(*value)).append(" ");
  };
  add("account", typed.account);
  add("job_name", typed.name);
  add("nodelist", typed.nodes);
  add("partition", typed.partition);
  add("qos", typed.qos);
  add("reservation", settings.reservation);
  if (typed.state) add("state", std::string(long_name(*parse_state(*typed.state))));
  add("user_name", typed.user);
  add("wckey", settings.wckey);
  return text;
}

}  // namespace

Result<Settings, Exit> read_settings(int argc, char** argv) {
  Settings settings;
  Typed typed;
  const auto operands = parse_command_line(command_line(settings, typed), argc, argv);
  ALLOT_TRY(operands);
  if (typed.signal) {
    settings.signal = parse_signal(*typed.signal);
    if (!settings.signal) return refuse_barely("Unknown job signal: " + printable(*typed.signal));
  }
  if (typed.batch) settings.scope = SignalScope::batch_shell;
  if (typed.full) settings.scope = SignalScope::everything;
  if (typed.me) typed.user = user_name(calling_user());
  ALLOT_TRY(read_filters(typed, settings.filter));
  ALLOT_TRY(read_ids(*operands, settings.ids));
  settings.filters_text = describe_filters(typed, settings);
  if (settings.ids.empty() && settings.filters_text.empty()) return refuse("No job identification provided");
  return settings;
}

}  // namespace allot::cli::scancel

namespace allot::cli {

manual::Command describe_scancel() {
  scancel::Settings settings;
  scancel::Typed typed;
  return manual::describe(scancel::command_line(settings, typed), {Offer::jobs});
}

}  // namespace allot::cli
