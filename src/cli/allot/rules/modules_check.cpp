// What `allot check` says of a script's `module load` lines.
#include <fmt/core.h>

#include <future>

#include "advice/check.h"
#include "advice/prose.h"
#include "base/os/capture.h"
#include "base/text/strings.h"
#include "cli/allot/lmod/dry_run.h"
#include "cli/allot/lmod/spider.h"
#include "cli/allot/rules/checks.h"
#include "model/hosts/rules.h"

namespace allot::cli::answers {
namespace {

using advice::Mend;
using advice::TreeNames;
using host::lmod::Session;

constexpr Seconds kPatience{30};

// A script can set any variable of its job with --export, so Lmod gets the caller's own. For a job that does
// not inherit them, `commands` gets those that lead to what a login has. Nothing if the job is given modules
// of which we know nothing.
std::optional<Session> session_of(const Payload& payload, const Modules& modules,
                                  std::vector<advice::ModuleCommand>& commands) {
  Session own{modules.lmod, own_environment(), kPatience};
  const Session of_job{modules.lmod, payload.context.environment, kPatience};
  const auto is_same = [&](const char* name) { return own.value(name) == of_job.value(name); };
  if (is_same("MODULEPATH") && is_same("LOADEDMODULES")) return own;
  if (!of_job.value("MODULEPATH").empty() || commands.empty()) return std::nullopt;
  const std::vector<advice::ModuleCommand> login{
      {.options = {"--force"}, .verb = "purge"},
      {.verb = "try-load", .names = own.list("LMOD_SYSTEM_DEFAULT_MODULES")}};
  commands.insert(commands.begin(), login.begin(), login.end());
  return own;
}

// Asks at most once, from any thread.
class Librarian {
 public:
  explicit Librarian(const Site& site)
      : answer_(std::async(std::launch::deferred, [&site] { return lmod::read_library(site); })) {}

  const advice::ModuleLibrary* operator()() const { return answer_.get() ? &*answer_.get() : nullptr; }

 private:
  std::shared_future<Result<advice::ModuleLibrary>> answer_;
};

struct Trial {
  std::vector<const Node*> nodes;
  TreeNames trees;
  std::vector<std::pair<lmod::FailedLoad, TreeNames>> failures;  // with the trees in which each is so
};

std::string why_of(const lmod::FailedLoad& failed) {
  std::vector<std::string> reasons;
  reasons.reserve(failed.mends.size());
  for (const Mend& mend : failed.mends) reasons.push_back(mend.why);
  return join(reasons, "; ");
}

void add_failure(Trial& trial, const lmod::FailedLoad& failed, const std::string& tree) {
  const auto same = std::ranges::find_if(trial.failures, [&](const auto& known) {
    return known.first.line == failed.line && why_of(known.first) == why_of(failed) &&
           known.first.instead == failed.instead;
  });
  (same == trial.failures.end() ? trial.failures.emplace_back(failed, TreeNames{}) : *same)
      .second.insert(tree);
}

Result<> try_each_tree(Trial& trial, const Session& session,
                       const std::vector<advice::ModuleCommand>& commands, const Modules& modules,
                       const Librarian& librarian) {
  std::map<std::string, std::future<Result<std::vector<lmod::FailedLoad>>>> runs;
  for (const std::string& name : trial.trees) {
    const ModuleTree* tree = named(modules.trees, name);
    ALLOT_TRY(lmod::require_here(modules, *tree));
    runs.emplace(name, std::async(std::launch::async, [&, tree, librarian] {
                   return lmod::dry_run(session, commands, modules, *tree, librarian);
                 }));
  }
  for (auto& [tree, run] : runs) {
    const auto failures = run.get();
    ALLOT_TRY(failures);
    for (const lmod::FailedLoad& failed : *failures) add_failure(trial, failed, tree);
  }
  return {};
}

std::string where_to_run(const Mend& mend, const Trial& trial, const JobRequest& request,
                         const Modules& modules, const Librarian& librarian) {
  const advice::ModuleLibrary* library = librarian();
  const TreeNames having = library != nullptr ? library->trees_with(mend.meant) : TreeNames{};
  const std::string option = advice::reach_of(having, trial.nodes, modules).option;
  if (option.empty()) return fmt::format("`allot modules {}` shows where it is", shell_word(mend.meant));
  return fmt::format("{} `#SBATCH {}`",
                     request.resources.constraint.empty() ? "add" : "narrow its nodes to those of", option);
}

// A dry run ends at a failure that cannot be mended.
TreeNames trees_that_reached(std::uint32_t line, const Trial& trial) {
  TreeNames reached = trial.trees;
  for (const auto& [failed, trees] : trial.failures) {
    if (failed.line == 0 || failed.line >= line || !failed.instead.empty()) continue;
    for (const std::string& tree : trees) reached.erase(tree);
  }
  return reached;
}

Remark remark_on(const lmod::FailedLoad& failed, const TreeNames& trees, const Trial& trial,
                 const JobRequest& request, const Modules& modules, const Librarian& librarian) {
  const std::string nodes = advice::nodes_text(advice::reach_of(trees, trial.nodes, modules).having);
  const bool is_everywhere = trees == trial.trees || (failed.mends.back().fault == Mend::Fault::name &&
                                                      trees == trees_that_reached(failed.line, trial));
  std::string text = (is_everywhere ? "" : "on " + nodes + ", ") + why_of(failed);
  if (!failed.instead.empty()) text += fmt::format("; write `{}`", failed.instead);
  if (failed.mends.back().fault == Mend::Fault::tree)
    text += "; " + where_to_run(failed.mends.back(), trial, request, modules, librarian);
  return {text, failed.line};
}

}  // namespace

void check_modules(Checked& checked, const ReadScript& script, const JobRequest& admitted, const Site& site) {
  const std::optional<Modules>& modules = host_rules_of(site).modules;
  if (!modules) return;
  std::erase_if(checked.warnings, advice::is_about_module_in_sh);
  auto commands = advice::certain_module_commands(script.payload.script);
  if (const std::uint32_t line = advice::first_uncertain_load(script.payload.script, commands); line != 0) {
    checked.notes.push_back(fmt::format(
        "Its modules were not checked from line {} on, since they depend on what the script does.", line));
  }
  const auto session = session_of(script.payload, *modules, commands);
  if (!session || (commands.empty() && session->loaded().empty())) return;

  Trial trial{.nodes = advice::nodes_for(admitted, site)};
  for (const Node* node : trial.nodes) {
    if (const ModuleTree* tree = modules->tree_of(*node)) trial.trees.insert(tree->name);
  }
  const Librarian librarian{site};
  if (const auto tried = try_each_tree(trial, *session, commands, *modules, librarian); !tried)
    return checked.notes.push_back("Its modules were not checked. " +
                                   advice::sentence(tried.error().message));
  for (const auto& [failed, trees] : trial.failures)
    checked.warnings.push_back(remark_on(failed, trees, trial, admitted, *modules, librarian));
}

}  // namespace allot::cli::answers
