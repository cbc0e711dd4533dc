#include "advice/check.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

#include "advice/prose.h"
#include "base/text/strings.h"
#include "words/option_words.h"

namespace allot::advice {
namespace {

constexpr const char* kNeedsBash =
    "this needs bash, and /bin/sh may be another shell; begin the script with #!/bin/bash -l";
constexpr const char* kModuleNeedsBash =
    "`module` needs bash, and /bin/sh may be another shell; begin the script with #!/bin/bash -l";

bool has(std::string_view text, const char* pattern) {
  return RE2::PartialMatch(text, RE2{pattern, RE2::Latin1});
}

struct Trap {
  bool is_set = false;  // whether this script can fall into it at all
  const char* pattern;
  const char* text;
};

std::vector<Trap> traps_of(std::string_view script, const JobRequest& request) {
  const std::string_view first_line = cut(script, '\n').first;
  const bool is_shell = has(first_line, R"(\b(ba|da|k|z)?sh\b)");
  const bool is_sh = has(first_line, R"([/ ]sh\b)");
  const ResourceRequest& size = request.resources;
  return {
      {is_sh, R"(^\s*(source |function \w)|\[\[ |\w=\()", kNeedsBash},
      {is_sh, R"(^\s*(module|ml) )", kModuleNeedsBash},
      {is_shell, R"(dirname\s+(-- )?"?\$\{?(0|BASH_SOURCE)|\$\{0%/)",
       "a job runs a copy of its script, so this is not the script's folder; use $SLURM_SUBMIT_DIR"},
      {is_shell && !has(script, R"(conda\.sh|shell\.\w+ hook|bashrc|(module|ml) .*(?i:conda|forge|mamba))") &&
           !has(first_line, R"( -\w*[li]|--login)"),
       R"(^\s*conda activate)",
       R"(conda activate does not work in a batch shell; put `source "$(conda info --base)/etc/profile.d/conda.sh"` before it)"},
      {is_shell && !size.tasks && !size.tasks_per_node && size.min_nodes.value_or(1) == 1 &&
           !size.exclusive && !has(script, "(?i)oversubscribe"),
       R"(\b(mpirun|mpiexec|srun)\s+(-\S+\s+)*(-np?|--np|--ntasks)[ =]*([2-9]|[1-9]\d+)\b)",
       "this starts several tasks, and the job asks for one; give it as many with --ntasks, which is not "
       "--cpus-per-task"},
      {is_shell && request.resources.gpus, R"(^\s*(export\s+)?CUDA_VISIBLE_DEVICES=["']?\d)",
       "this overwrites the list of the job's own GPUs; remove it"},
  };
}

std::vector<std::string> defaults_given(const JobRequest& asked, const JobRequest& given) {
  std::vector<std::string> options;
  if (asked.partitions.empty()) options.push_back("--partition=" + given.partitions.front());
  if (asked.account.empty() && !given.account.empty() && given.account != kRootAccount)
    options.push_back("--account=" + given.account);
  if (asked.qos.empty() && !given.qos.empty() && given.qos != kNormalQos)
    options.push_back("--qos=" + given.qos);
  if (!asked.time_limit && given.time_limit) options.push_back("--time=" + time_option(*given.time_limit));
  if (!asked.resources.memory && given.resources.memory)
    options.push_back(as_option(*given.resources.memory));
  if (!asked.resources.exclusive && given.resources.exclusive) options.emplace_back("--exclusive");
  return options;
}

}  // namespace

std::vector<Remark> remarks_on_commands(std::string_view script, const JobRequest& request) {
  std::vector<Remark> remarks;
  for (const Trap& trap : traps_of(script, request)) {
    const RE2 pattern{trap.pattern, RE2::Latin1};
    std::uint32_t number = 0;
    for (std::optional<std::string_view> rest = script; rest && trap.is_set;) {
      std::string_view line;
      std::tie(line, rest) = cut(*rest, '\n');
      ++number;
      if (trim(line).starts_with('#') || !RE2::PartialMatch(line, pattern)) continue;
      remarks.push_back({trap.text, number});
      break;
    }
  }
  return remarks;
}

bool is_about_module_in_sh(const Remark& remark) { return remark.text == kModuleNeedsBash; }

std::vector<std::string> adjustments(const JobRequest& asked, const Quote& quote, const Site& site) {
  const JobRequest& given = quote.admitted.request;
  std::vector<std::string> said;
  if (const auto defaults = defaults_given(asked, given); !defaults.empty())
    said.push_back("By default it gets " + printable(listed(defaults)) + '.');
  if (const auto& raised = quote.cpus_raised) {
    said.push_back(fmt::format("Partition {} allows {} of memory for each CPU, so it gets {} and not {}.",
                               printable(raised->partition), mib_text(raised->max_memory_per_cpu_mib),
                               counted(raised->given, "CPU"), raised->asked));
  } else if (quote.bill.cpus > quote.admitted.asked.cpus) {
    said.push_back(fmt::format("Jobs get whole {}, so it has {} and not {}.",
                               given.resources.exclusive ? "nodes there" : "cores",
                               counted(quote.bill.cpus, "CPU"), quote.admitted.asked.cpus));
  }
  std::vector<std::string> dropped = asked.partitions;
  std::erase_if(dropped,
                [&](const std::string& name) { return std::ranges::count(given.partitions, name) > 0; });
  if (!dropped.empty())
    said.push_back("It cannot run in " + printable(listed(dropped)) +
                   ", so that is dropped from its --partition.");
  if (!asked.account.empty() && site.accounts.size() < 2)
    said.push_back("This cluster has no accounts, so the name " + printable(asked.account) +
                   " is not checked, and has no effect.");
  if (!asked.qos.empty() && named(site.qos, given.qos) == nullptr)
    said.push_back("This cluster has no QOS of its own, so the name " + printable(asked.qos) +
                   " is not checked, and has no effect.");
  return said;
}

std::string start_text(const JobRequest& asked, const Quote& quote, Instant now) {
  if (!quote.forecast) return "Its start cannot be foreseen.";
  const bool is_blocked = asked.hold || !asked.dependency.conditions.empty();
  const std::string once =
      is_blocked ? (asked.hold ? "If it were not held, it" : "But for its --dependency, it") : "It";
  if (quote.forecast->start <= now + Seconds{1})
    return fmt::format("{} would start at once, on {}.", once, nodes_text(quote.forecast->nodes));
  return fmt::format("{} would likely start {}.", once, when_and_how_soon(quote.forecast->start, now));
}

std::optional<double> most_cost(const JobRequest& asked, const Quote& quote) {
  const auto limit = quote.admitted.request.time_limit;
  const std::uint64_t tasks = asked.array ? asked.array->tasks.size() : 1;
  if (!limit) return std::nullopt;
  return static_cast<double>(quote.bill.billing * tasks) * static_cast<double>(limit->count()) / 60;
}

std::string cost_text(const JobRequest& asked, const Quote& quote) {
  const std::string& parts = quote.bill.parts;
  const auto most = most_cost(asked, quote);
  const std::string tasks = asked.array ? " for " + counted(asked.array->tasks.size(), "task") : "";
  return fmt::format("Its billing is {}{}, so it costs {}.", quote.bill.billing,
                     parts.empty() ? "" : ", for " + parts,
                     most ? fmt::format("at most {} billing hours{}", figure(*most), tasks)
                          : "that much for each hour, with no time limit");
}

}  // namespace allot::advice
