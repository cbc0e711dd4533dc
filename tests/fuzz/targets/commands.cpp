// What commands read from their users: scripts, formats, and the words of a program's ranks.
#include "advice/check.h"
#include "advice/hosts/network.h"
#include "advice/modules/script.h"
#include "advice/modules/shell_commands.h"
#include "advice/paths/mentions.h"
#include "advice/secrets.h"
#include "base/check.h"
#include "cli/listing/layout.h"
#include "cli/sacct/fields.h"
#include "cli/sbatch/directives.h"
#include "cli/sbatch/script.h"
#include "cli/sinfo/groups.h"
#include "cli/srun/plan/multi_prog.h"
#include "cli/submit/request.h"
#include "jobenv/file_names.h"
#include "mpi/pmi_service.h"
#include "target.h"

namespace allot::fuzz {
namespace {

// So that no input makes this open a file or ask a cluster.
void keep_to_the_text(cli::submit::Options& options) {
  options.deferred.node_file.clear();
  std::erase(options.deferred.node_list, '/');
  std::erase(options.deferred.excluded_nodes, '/');
  options.job.resources.switches.reset();
}

bool script_headers(std::string_view input) {
  namespace sbatch = cli::sbatch;
  namespace submit = cli::submit;
  const auto text = sbatch::runnable_text("#!/bin/sh\n" + std::string{input});
  if (!text) return false;
  const auto directives = sbatch::read_directives("job.sh", *text);
  submit::Options options;
  if (!directives || !submit::apply_words(options, directives->sbatch, submit::Origin::directive) ||
      !sbatch::apply_foreign(options, *directives))
    return false;
  keep_to_the_text(options);
  if (!submit::settle(options) || !sbatch::apply_own(options, *directives)) return false;
  return submit::make_job_request(options).has_value();
}

bool script_bodies(std::string_view input) {
  const auto lines = static_cast<std::uint32_t>(std::ranges::count(input, '\n')) + 1;
  const auto commands = advice::shell_commands(input);
  for (const advice::ShellCommand& command : commands) ALLOT_CHECK(command.line <= lines);

  const auto certain = advice::certain_module_commands(input);
  ALLOT_CHECK(certain.size() <= advice::kMostModuleCommands);
  ALLOT_CHECK(advice::first_uncertain_load(input, certain) <= lines);

  const std::vector<std::string> environment{"HOME=/home/ada", "API_TOKEN=a-very-secret-value"};
  const auto mentions = advice::paths_mentioned(input, environment);
  ALLOT_CHECK(mentions.size() <= advice::kMostMentions);
  for (const auto& [path, line] : mentions) ALLOT_CHECK(path.starts_with('/') && line <= lines);

  const advice::Censor censor{environment, input};
  ALLOT_CHECK(censor(std::string{input} + " a-very-secret-value").find("a-very-secret-value") ==
              std::string::npos);
  for (const Remark& remark : advice::remarks_on_commands(input, {})) ALLOT_CHECK(remark.line <= lines);
  std::ignore = advice::remarks_on_network(input, {}, kNow, kNow);
  return !commands.empty();
}

bool lay_out(const Result<cli::Layout>& layout, std::string_view value) {
  if (!layout) return false;
  for (const cli::ColumnSpec& column : layout->columns) {
    ALLOT_CHECK(column.width <= cli::kMaxColumnWidth);
    std::string cell;
    cli::append_cell(cell, value, column, static_cast<cli::Overflow>(column.width % 4));
    ALLOT_CHECK(cell.size() >= column.width);
  }
  return !layout->columns.empty();
}

void lay_out_accounting(std::string_view format) {
  static const auto kFields = cli::sacct::all_fields();
  const auto items = cli::accounting::parse_format({std::string{format}});
  const auto fields =
      items.and_then([](const auto& all) { return cli::accounting::choose_fields(kFields, all); });
  if (!fields) return;
  std::string line = cli::accounting::header_text({}, cli::accounting::columns_of(*fields));
  for (const auto& field : *fields) cli::accounting::append_cell(line, {}, field.column, format, false);
  ALLOT_CHECK(std::ranges::count(line, '\n') <= 2);
}

void name_files(std::string_view pattern) {
  const Submission submission{.id = JobId{7}, .request = {.name = std::string{pattern}, .work_dir = "/"}};
  const Job job{.id = JobId{7}, .submission = std::make_shared<const Submission>(submission)};
  const std::string name = jobenv::expand_pattern(pattern, job, {"ada", StepId{1}, "n1", 0, 0});
  if (!jobenv::varies_within_step(pattern))
    ALLOT_CHECK(jobenv::expand_pattern(pattern, job, {"ada", StepId{1}, "n2", 1, 5}) == name);
}

bool formats(std::string_view input) {
  lay_out_accounting(input);
  name_files(input);
  std::ignore = std::pair{cli::parse_sort_keys(input), cli::sinfo::parse_state_filter(input)};
  const bool has_words = lay_out(cli::parse_word_layout(input), input);
  return lay_out(cli::parse_letter_layout(input), input) || has_words;
}

bool multi_prog(std::string_view input) {
  const auto file = cli::srun::MultiProg::parse(input, "ranks.conf");
  if (!file) return false;
  const std::uint32_t tasks = std::clamp(file->tasks_named().value_or(4), 1U, 64U);
  const auto commands = file->commands(tasks);
  if (commands)
    ALLOT_CHECK(commands->size() == tasks && std::ranges::count(*commands, cli::srun::Command{}) == 0);
  return commands.has_value();
}

void check_pmi_round_trip(std::string_view bytes) {
  const auto command = mpi::take_pmi_command(bytes, mpi::PmiVersion::two);
  if (!command || !*command) return;
  const std::string text = mpi::pmi_text(**command, mpi::PmiVersion::two);
  std::string_view again = text;
  ALLOT_CHECK(mpi::take_pmi_command(again, mpi::PmiVersion::two).value() == *command && again.empty());
}

// The parts are what two ranks write in turn.
bool pmi(std::string_view input) {
  const mpi::World world{"job", {{"n1", IndexSet::range(0, 1)}, {"n2", IndexSet::range(2, 3)}}};
  std::optional<std::string> fenced;
  bool has_answered = false;
  const auto to_hub = [&](const mpi::ToHub& message) {
    if (const auto* fence = std::get_if<mpi::Fence>(&message)) fenced = fence->data;
  };
  const auto to_rank = [&](std::uint32_t rank, std::string_view /*bytes*/) {
    ALLOT_CHECK(rank < 2);
    has_answered = true;
  };
  mpi::PmiService service{world, 0, {to_hub, to_rank}};
  std::array<bool, 2> has_gone{};
  for (std::uint32_t rank = 1; const std::string& part : parts_of(input, 6)) {
    rank = 1 - rank;
    check_pmi_round_trip(part);
    if (!has_gone.at(rank)) has_gone.at(rank) = service.hear(rank, part) != mpi::PmiService::Verdict::go_on;
    while (const auto data = std::exchange(fenced, std::nullopt)) service.fence_done(*data);
  }
  return has_answered;
}

}  // namespace

Targets command_targets() {
  return {{"script_headers", script_headers},
          {"script_bodies", script_bodies},
          {"formats", formats},
          {"multi_prog", multi_prog},
          {"pmi", pmi}};
}

}  // namespace allot::fuzz
