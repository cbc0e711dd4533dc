#include "cli/squeue/settings.h"

#include <unistd.h>

#include <cstdlib>

#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "cli/manual/catalogue.h"

namespace allot::cli::squeue {
namespace {

// The options whose meaning depends on others, as they were typed.
struct Typed {
  std::optional<std::string> jobs;
  std::optional<std::string> steps;
  std::optional<std::string> users;
  std::optional<std::string> states;
  std::optional<std::string> sort;
  bool lists_jobs = false;  // -j, perhaps with its list as the operand
  bool me = false;
  bool start = false;
};

OptionAction stores_list(Wanted<std::string>& target) {
  return [&target](std::string_view text) -> Result<> {
    target = comma_list(text);
    return {};
  };
}

OptionAction stores_nodes(Wanted<std::string>& target) {
  return [&target](std::string_view text) -> Result<> {
    auto nodes = parse_nodes(text);
    ALLOT_TRY(nodes);
    target = std::move(*nodes);
    return {};
  };
}

// For -j and -s, whose list may be left out. "--jobs=" has one, which is empty.
OptionAction notes_and_stores(bool& given, std::optional<std::string>& list) {
  return [&given, &list](std::string_view text) -> Result<> {
    given = true;
    if (text.data() != nullptr) list = text;
    return {};
  };
}

CommandLine command_line(Settings& settings, Typed& typed) {
  Selection& only = settings.selection;
  std::vector<Option> own{
      {'j', "jobs", may_take("IDS", Offer::jobs), "only these jobs: 7,8_3",
       notes_and_stores(typed.lists_jobs, typed.jobs)},
      {'s', "steps", may_take("IDS", Offer::jobs), "list steps, or only these: 7.0",
       notes_and_stores(only.steps, typed.steps)},
      {'u', "user", takes("USERS", Offer::users), "only these users' jobs", stores(typed.users),
       "SQUEUE_USERS"},
      {'u', "users", takes("USERS", Offer::users), "", stores(typed.users)},
      {0, "me", flag(), "only your own jobs", sets(typed.me)},
      {'t', "states", takes("STATES", Offer::job_states, "all"),
       "only these states; all adds recently finished jobs", stores(typed.states), "SQUEUE_STATES"},
      {'n', "name", takes("NAMES"), "only jobs of these names", stores_list(only.names), "SQUEUE_NAMES"},
      {'n', "names", takes("NAMES"), "", stores_list(only.names)},
      {'p', "partition", takes("NAMES", Offer::partitions), "only these partitions",
       stores_list(only.partitions), "SQUEUE_PARTITION"},
      {'p', "partitions", takes("NAMES", Offer::partitions), "", stores_list(only.partitions)},
      {'A', "account", takes("NAMES", Offer::accounts), "only these accounts", stores_list(only.accounts),
       "SQUEUE_ACCOUNT"},
      {'A', "accounts", takes("NAMES", Offer::accounts), "", stores_list(only.accounts)},
      {'U', nullptr, takes("NAMES", Offer::accounts), "", stores_list(only.accounts)},
      {'q', "qos", takes("NAMES", Offer::qos), "only these QOS", stores_list(only.qos), "SQUEUE_QOS"},
      {'w', "nodelist", takes("NODES", Offer::nodes), "only jobs on these nodes", stores_nodes(only.nodes)},
      {'w', "nodes", takes("NODES", Offer::nodes), "", stores_nodes(only.nodes)},
      {'R', "reservation", takes("NAME", Offer::reservations), "only this reservation",
       stores_list(only.reservations)},
      {'L', "licenses", takes("NAMES", Offer::licenses), "only jobs with these licenses",
       stores_list(only.licences), "SQUEUE_LICENSES"},
      {0, "start", flag(), "when waiting jobs are expected to start", sets(typed.start)},
      {'r', "array", flag(), "a line for each task of an array", sets(settings.style.each_task),
       "SQUEUE_ARRAY"},
      {0, "array-unique", flag(), "do not fold changed tasks into their array's line",
       sets(settings.array_unique), "SQUEUE_ARRAY_UNIQUE"},
      {'P', "priority", flag(), "a line for each partition of a waiting job",
       sets(settings.style.each_partition), "SQUEUE_PRIORITY"},
      {'S', "sort", takes("KEYS"), "sort by these letters; the default is P,t,-p", stores(typed.sort),
       "SQUEUE_SORT"},
      {0, "noconvert", flag(), "show sizes in M", sets(settings.style.convert_units, false)},
      {0, "sibling", flag(), "", is_always_so()},
      {0, "only-job-state", flag(), "", sets(settings.only_state)},
  };
  return {
      .synopsis = "[OPTIONS]",
      .summary = "Lists the jobs that wait or run.",
      .options = with_frame_options(std::move(own), settings.frame),
      .notes =
          "Common letters: %i id, %j name, %u user, %P partition, %t and %T state, %r reason, %M time used,\n"
          "%l time limit, %S start, %D nodes, %C CPUs, %m memory, %N node list. -o %all shows every one.\n"};
}

Result<Wanted<SlurmState>> parse_states(std::string_view list) {
  std::vector<SlurmState> states;
  for (const std::string_view word : split(list, ',')) {
    if (equals_ignoring_case(word, "all")) return std::nullopt;
    const auto state = parse_state(word);
    if (!state) {
      print_error("Invalid job state specified: " + printable(word));
      return fail("Valid job states include: " + all_state_names() + '\n');
    }
    states.push_back(*state);
  }
  return states;
}

Result<> read_ids(Typed typed, const std::vector<std::string>& operands, Selection& selection) {
  const std::size_t allowed = typed.lists_jobs || selection.steps ? 1 : 0;
  if (operands.size() > allowed) {
    return fail("Unrecognized option: " + printable(operands[allowed]) + "; name jobs as in -j 7,8");
  }
  if (!operands.empty()) (typed.lists_jobs ? typed.jobs : typed.steps) = operands.front();
  if (!typed.jobs && !typed.steps) return {};
  auto ids = parse_jobs_and_steps(typed.steps ? *typed.steps : *typed.jobs);
  if (!ids) {
    const std::string word = printable(ids.error().message);
    return fail(typed.steps ? "Invalid job_step id: " + word + ".??" : "Invalid job id: " + word);
  }
  selection.ids = std::move(*ids);
  return {};
}

// As in Slurm, an unknown user is reported and the listing goes on.
Wanted<UserId> read_users(const Typed& typed) {
  if (typed.me) return std::vector{calling_user()};
  if (!typed.users) return std::nullopt;
  UserList list = parse_users(*typed.users);
  for (const std::string& name : list.unknown) print_error("Invalid user: " + printable(name) + '\n');
  return std::move(list.users);
}

void choose_format(const Typed& typed, bool steps, Frame& frame) {
  if (frame.letters || frame.words) return;
  const char* letters = std::getenv("SQUEUE_FORMAT");
  const char* words = std::getenv("SQUEUE_FORMAT2");
  if (steps) {
    frame.letters = "%.15i %.8j %.9P %.8u %.9M %N";
  } else if (typed.start && ::isatty(STDOUT_FILENO) != 0) {
    frame.words =
        "JobArrayID:.18 ,Partition:.9 ,Name:.8 ,UserName:.8 ,StateCompact:.2 ,StartTime:.19 ,"
        "StartRange:.24 ,NumNodes:.6 ,SchedNodes:20 ,ReasonList:0";
  } else if (typed.start) {
    frame.letters = "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
  } else if (frame.long_form) {
    frame.letters = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";
  } else if (letters == nullptr && words != nullptr) {
    frame.words = words;
  } else {
    frame.letters = letters != nullptr ? letters : "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
  }
}

Result<> interpret(const Typed& typed, const std::vector<std::string>& operands, Settings& settings) {
  if (settings.frame.letters && settings.frame.words)
    return fail("-O (--Format) is incompatible with -o (--format)");
  Selection& selection = settings.selection;
  ALLOT_TRY(read_ids(typed, operands, selection));
  if (typed.states || typed.start) {
    auto states = parse_states(typed.states.value_or("PD"));
    ALLOT_TRY(states);
    selection.states = std::move(*states);
  } else if (settings.json && settings.only_state) {
    selection.states.reset();  // as in Slurm, this form has the finished jobs too
  }
  selection.steps_of_jobs = settings.json && !settings.only_state;
  selection.users = read_users(typed);
  choose_format(typed, selection.steps, settings.frame);
  const char* usual_order = typed.start ? "S" : "P,t,-p";
  settings.sort = typed.sort.value_or(selection.steps ? "P,i" : usual_order);
  return {};
}

}  // namespace

Result<Settings, Exit> read_settings(int argc, char** argv) {
  Settings settings;
  Typed typed;
  const auto operands = json::parse_with_json(
      command_line(settings, typed),
      {"format", "Format", "long", "noheader", "sort", "array", "array-unique", "priority", "noconvert"},
      settings.json, argc, argv);
  ALLOT_TRY(operands);
  if (!check_frame(settings.frame)) return tl::make_unexpected(Exit{1});
  if (const auto done = interpret(typed, *operands, settings); !done)
    return tl::make_unexpected(Exit{report(done.error())});
  return settings;
}

}  // namespace allot::cli::squeue

namespace allot::cli {

manual::Command describe_squeue() {
  squeue::Settings settings;
  squeue::Typed typed;
  manual::Command command =
      manual::describe(json::with_option(squeue::command_line(settings, typed)), {Offer::jobs});
  auto& tables = command.tables;
  manual::add_fields(squeue::job_fields(), tables[manual::kFields], tables[manual::kConstantFields]);
  manual::add_fields(squeue::step_fields(), tables["step-fields"], tables["constant-step-fields"]);
  return command;
}

}  // namespace allot::cli
