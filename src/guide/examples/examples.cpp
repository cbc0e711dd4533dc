#include "guide/examples/examples.h"

#include <fmt/core.h>

#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "words/option_words.h"

namespace allot::guide {
namespace {

constexpr std::size_t kMostSubmissions = 4;
constexpr std::size_t kAccountsGiven = 16;
constexpr std::uint32_t kArrayTasks = 10;

Members all_of(const std::vector<Member>& kinds) {
  Members members;
  for (const Member& each : kinds) members.push_back(&each);
  return members;
}

std::string quoted(const std::string& option) {
  const auto [key, value] = cut(option, '=');
  return value ? fmt::format("{}={}", key, shell_word(*value)) : option;
}

// Empty unless they all have the same.
std::string only_account(const Members& members) {
  const std::string& first = members.front()->membership.account;
  const auto has_it = [&](const Member* each) {
    return each->account_count == 1 && each->membership.account == first;
  };
  return std::ranges::all_of(members, has_it) && can_be_typed(first) ? first : "";
}

std::string directive(const std::string& option) {
  static const std::map<std::string_view, const char*> meanings{
      {"--partition", "the set of nodes to run on"},
      {"--ntasks", "processes, such as MPI ranks"},
      {"--cpus-per-task", "threads of each process"},
      {"--mem", "memory on each node"},
      {"--time", "its limit, as h:min:s"}};
  const auto meaning = meanings.find(cut(option, '=').first);
  return meaning == meanings.end() ? fmt::format("#SBATCH {}\n", option)
                                   : fmt::format("#SBATCH {:<22} # {}\n", option, meaning->second);
}

}  // namespace

Examples::Examples(const Survey& survey)
    : survey_(survey), trials_(survey), members_(all_of(survey.audience.ordinary)) {
  find_submissions(members_);
  // As where each user is given their QOS by name.
  if (submissions_.empty()) find_submissions(members_ = all_of(survey.audience.special));
}

void Examples::find_submissions(Members left) {
  while (!left.empty() && submissions_.size() < kMostSubmissions) {
    const bool is_first = submissions_.empty();
    auto fit = trials_.find({}, left, is_first ? nullptr : &base());
    if (!fit) return;
    std::erase_if(left, [&](const Member* each) { return std::ranges::count(fit->served, each) > 0; });
    const Names known = options_of(is_first ? fit->request : base());
    submissions_.push_back(command_of(std::move(*fit), "sbatch", known, "job.sh"));
  }
}

Names Examples::options_of(const JobRequest& request) const {
  JobRequest shown = request;
  if (!survey_.scheduler.counts_memory) shown.resources.memory.reset();
  Names options = size_options(shown);
  const auto add_if = [&](bool wanted, const std::string& option) {
    if (wanted) options.push_back(option);
  };
  if (!request.qos.empty()) options.insert(options.begin() + 1, "--qos=" + request.qos);
  if (const auto& array = request.array)
    options.push_back(fmt::format("--array={}-{}", array->tasks.front(), array->tasks.back()));
  if (const auto switches = request.resources.switches)
    options.push_back(fmt::format("--switches={}", *switches));
  add_if(request.resources.exclusive, "--exclusive");
  add_if(request.requeue && !request.requeue_left_to_site, "--requeue");
  add_if(request.files.append, "--open-mode=append");
  if (request.warning) options.push_back(fmt::format("--signal={}", request.warning->signal));
  std::erase(options, "");
  std::ranges::transform(options, options.begin(), quoted);
  return options;
}

Command Examples::command_of(Fit fit, std::string_view program, const Names& known,
                             std::string_view operand) const {
  Text whom = survey_.whom(fit.served);
  Names words{std::string(program)};
  // It may not be the default of somebody who has several.
  if (const std::string account = only_account(fit.served); !whom.empty() && !account.empty())
    words.push_back("--account=" + shell_word(account));
  std::ranges::copy_if(options_of(fit.request), std::back_inserter(words),
                       [&](const std::string& option) { return !core::lists(known, option); });
  words.emplace_back(operand);
  if (fit.needs_group) {
    const Names& groups = survey_.rules->partition(fit.request.partitions.front())->allow_groups;
    whom = joined({whom, say("members of group {}", {some_of(groups, " or ")})}, ", and only ");
  }
  return {join(words, " "), std::move(whom), std::move(fit)};
}

std::string Examples::script() const {
  if (submissions_.empty()) return "";
  std::string text = "#!/bin/bash\n#SBATCH --job-name=first\n";
  for (const std::string& option : options_of(base())) text += directive(option);
  for (const Command& each : submissions_) {
    if (!each.whom.empty()) text += fmt::format("# For {}: {}\n", each.whom.plain(), each.line);
  }
  text += '\n';
  if (survey_.hosts().modules) text += "# Load your modules here: `allot modules NAME` prints the line.\n";
  // Since Slurm 22.05, srun does not take the count from the job.
  return text +
         "export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK\n"
         "# Put your program in place of hostname.\n"
         "srun --cpus-per-task=\"$SLURM_CPUS_PER_TASK\" hostname\n";
}

std::optional<Command> Examples::sbatch(Wish wish) {
  if (submissions_.empty() || (wish.qos && !can_be_typed(*wish.qos))) return std::nullopt;
  if (!wish.is_time_fixed) wish.time = *base().time_limit;
  if (!wish.is_memory_fixed) wish.memory_mib = base().resources.memory->mib;
  auto fit = trials_.find(wish, members_, &base());
  if (!fit) return std::nullopt;
  return command_of(std::move(*fit), "sbatch", options_of(base()), "job.sh");
}

std::optional<Command> Examples::shell() {
  if (submissions_.empty()) return std::nullopt;
  const auto attend = [](JobRequest& request) {
    request.kind = JobKind::attended;
    ResourceRequest& size = request.resources;
    size.cpus_per_task.reset();
    if (size.tasks == 1U) size.min_nodes = size.max_nodes = size.tasks = std::nullopt;
  };
  auto fit = trials_.find({.time = Minutes{60}, .edit = attend}, members_, &base());
  if (!fit) return std::nullopt;
  const std::string usual = "--partition=" + shell_word(survey_.site().default_partition().name);
  return command_of(std::move(*fit), "srun", {usual}, "--pty bash");
}

Text Examples::note(const Text& purpose, const Command& command) {
  if (std::ranges::count(given_, command.line, &Example::command) == 0) {
    Example& example = given_.emplace_back(Example{command.line});
    const Fit& fit = command.fit;
    for (const Member* each : survey_.whom(fit.served).empty() ? Members{} : fit.served) {
      const Names& accounts = each->accounts.empty() ? Names{""} : each->accounts;
      example.accounts.insert(example.accounts.end(), accounts.begin(), accounts.end());
    }
    drop_repeats(example.accounts);
    example.accounts.resize(std::min(example.accounts.size(), kAccountsGiven));
    if (fit.needs_group)
      example.groups = survey_.rules->partition(fit.request.partitions.front())->allow_groups;
    example.groups.resize(std::min(example.groups.size(), kAccountsGiven));
  }
  return command.whom.empty() ? purpose : say("{} (for {})", {purpose, command.whom});
}

void Examples::show(Section& section, const Text& purpose, const std::optional<Command>& command) {
  if (command) section.blocks.emplace_back(Listing{say("{}:", {note(purpose, *command)}), {command->line}});
}

Wish with_gpu(const Survey& survey, const std::string& model) {
  const auto has_it = [&](const Node& node) {
    return model.empty() ? !node.gpus.empty() : can_be_typed(model) && core::lists(node.gpus, model);
  };
  return {.partitions = survey.partitions_with(has_it),
          .edit = [model](JobRequest& request) { request.resources.gpus = {.count = 1, .model = model}; }};
}

Wish as_array() {
  return {.edit = [](JobRequest& request) { request.array = {IndexSet::range(1, kArrayTasks)}; }};
}

Wish on_two_nodes() {
  return {.edit = [](JobRequest& request) {
    ResourceRequest& size = request.resources;
    size.min_nodes = size.max_nodes = std::max(2U, *size.min_nodes);
    size.tasks = 2 * *size.min_nodes;
  }};
}

}  // namespace allot::guide
