#include "supervisor/modules/run_modules.h"

#include <fmt/core.h>

#include <array>

#include "base/text/strings.h"
#include "host/lmod/settle.h"
#include "model/hosts/rules.h"
#include "supervisor/modules/step_modules.h"

namespace allot::supervisor {
namespace {

constexpr Seconds kPause{1};
constexpr std::size_t kMostSeen = 32;

// So may a file that it reads.
bool uses_modules(std::string script) {
  std::ranges::replace_if(
      script, [](char c) { return std::string_view{"\n\t;&|(){"}.find(c) != std::string::npos; }, ' ');
  return std::ranges::any_of(std::array{" module ", " ml ", " . "},
                             [&](const char* word) { return script.find(word) != std::string::npos; });
}

// The shell of "#!/bin/sh -e" and its like, with its option. Empty for any other.
std::vector<std::string> plain_shell_of(std::string_view script) {
  if (!script.starts_with("#!")) return {};
  const auto words = split(trim(cut(script.substr(2), '\n').first), ' ');
  const auto is_sh = [](std::string_view word) { return word.ends_with("/sh") || word.ends_with("/dash"); };
  const bool is_option =
      words.size() == 2 && words[1].size() > 1 && words[1].starts_with('-') && words[1] != "--";
  const bool is_plain = (words.size() == 1 || is_option) && is_sh(words[0]);
  const bool is_by_env = words.size() == 2 && words[0].ends_with("/env") && words[1] == "sh";
  return is_plain || is_by_env ? std::vector<std::string>{words.begin(), words.end()}
                               : std::vector<std::string>{};
}

// sh, which also runs --wrap, takes no function from its environment and reads no file at its start.
void define_module_for_sh(std::string_view script, std::vector<std::string>& command) {
  std::vector<std::string> shell = plain_shell_of(script);
  if (shell.empty() || !uses_modules(std::string(script))) return;
  shell.insert(shell.end(), {"-c", R"(. "$MODULESHOME/init/sh"; . "$0")"});
  command.insert(command.begin(), shell.begin(), shell.end());
}

}  // namespace

void RunModules::begin(const host::RunFolder& folder) {
  const auto& rules = assignment_.rules;
  if (!rules || !rules->rules.modules || rules->rules.modules->tree_of(rules->node) == nullptr) return;
  plan_ = ModulePlan{rules};
  next_look_ = host::Clock::now() + kPause;
  if (auto started = start_record(folder, assignment_.launch.job.submission->owner)) {
    plan_->record = folder;
    record_.emplace(loop_, std::move(*started));
  } else {
    fmt::print(stderr, "cannot record the job's modules: {}\n", started.error().message);
  }
}

void RunModules::begin_step(Plan& plan) {
  plan.modules = plan_;
  if (plan_ && plan.is_batch()) define_module_for_sh(assignment_.launch.payload->script, plan.start.command);
}

std::vector<std::string> RunModules::login_variables() const {
  return plan_ ? fresh_module_variables(*plan_->rules) : std::vector<std::string>{};
}

// One process a second, which is likely to be the step's newest.
void RunModules::look_at(Tracker& tracker, StepId step) {
  if (!plan_ || seen_.size() >= kMostSeen || host::Clock::now() < next_look_) return;
  next_look_ = host::Clock::now() + kPause;
  const std::vector<pid_t> members = tracker.members(step);
  if (members.empty()) return;
  const pid_t newest = std::ranges::max(members);
  // The launcher has our own environment, and its Lmod one that is about to be replaced.
  if (host::variable_of(newest, host::lmod::kTreeVariable).empty()) return;
  std::string loaded = host::variable_of(newest, "LOADEDMODULES");
  if (!loaded.empty() && std::ranges::count(seen_, loaded) == 0) seen_.push_back(std::move(loaded));
}

std::vector<std::string> RunModules::finish() {
  if (!plan_) return {};
  return modules_in(record_ ? record_->text() : "", seen_);
}

}  // namespace allot::supervisor
