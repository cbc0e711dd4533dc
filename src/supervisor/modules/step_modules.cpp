#include "supervisor/modules/step_modules.h"

#include <fmt/core.h>

#include "base/text/strings.h"
#include "host/lmod/settle.h"
#include "model/hosts/rules.h"
#include "supervisor/modules/record.h"

namespace allot::supervisor {
namespace {

using host::lmod::Session;

constexpr Seconds kPatience{120};
// Names the folder that a run has put on LMOD_PACKAGE_PATH, for a step or a job that it starts elsewhere.
constexpr std::string_view kHookVariable = "ALLOT_MODULE_HOOK";

// bash reads BASH_ENV unless it is interactive or its input is a socket. Functions reach it even then, but
// are lost on the way through dash.
void define_module(Session& session, const std::string& lmod) {
  session.set("MODULESHOME", lmod);
  session.set("LMOD_PKG", lmod);
  session.set("LMOD_DIR", lmod + "/libexec");
  session.set("LMOD_CMD", lmod + "/libexec/lmod");
  const auto unless_set = [&](std::string_view name, const std::string& value) {
    if (session.value(name).empty()) session.set(name, value);
  };
  unless_set("BASH_ENV", lmod + "/init/bash");
  unless_set("BASH_FUNC_module%%", R"sh(() { eval "$("$LMOD_CMD" bash "$@")"; })sh");
  unless_set("BASH_FUNC_ml%%", R"sh(() { eval "$("$LMOD_DIR/ml_cmd" "$@")"; })sh");
}

void set_hook(Session& session, const std::string& folder) {
  std::vector<std::string> folders = session.list("LMOD_PACKAGE_PATH");
  std::erase(folders, session.value(kHookVariable));
  if (!folder.empty()) folders.push_back(folder);
  session.set_list("LMOD_PACKAGE_PATH", folders);
  session.set(kHookVariable, folder);
}

void tell_of(const host::lmod::Settled& settled, const ModuleTree& tree, std::vector<std::string>& warnings) {
  if (!settled.missing.empty()) {
    warnings.push_back(
        fmt::format("running without {}: loaded from the module tree {}, and not in this node's tree {}",
                    join(settled.missing, ", "), settled.from, tree.name));
  }
  if (!settled.stuck.empty()) {
    warnings.push_back(
        fmt::format("cannot unload {}, since this node cannot read the module tree {}; its programs "
                    "may still be on PATH",
                    join(settled.stuck, ", "), settled.from));
  }
}

}  // namespace

Result<> give_modules(const Plan& plan, std::vector<std::string>& environment,
                      std::vector<std::string>& warnings) {
  const auto& [rules, record] = *plan.modules;
  const Modules& modules = *rules->rules.modules;
  const ModuleTree& tree = *modules.tree_of(rules->node);
  Session session{modules.lmod, std::move(environment), kPatience};
  set_hook(session, "");
  const auto settled = host::lmod::settle(session, modules, tree);
  if (!settled) {
    return fail(
        fmt::format("cannot unload the modules of another CPU type; run `module purge` before you submit. {}",
                    settled.error().message));
  }
  tell_of(*settled, tree, warnings);
  define_module(session, modules.lmod);
  if (record) {
    set_hook(session, record->path());
    add_to_record(*record, session.value("LOADEDMODULES"),
                  plan.is_batch() ? Origin::inherited : Origin::chosen);
  }
  environment = session.variables();
  return {};
}

std::vector<std::string> fresh_module_variables(const NodeRules& rules) {
  const Modules& modules = *rules.rules.modules;
  const ModuleTree& tree = *modules.tree_of(rules.node);
  Session session{modules.lmod, {}, kPatience};
  session.set_list("MODULEPATH", modules.path_of(tree));
  session.set(host::lmod::kTreeVariable, tree.name);
  define_module(session, modules.lmod);
  return session.variables();
}

}  // namespace allot::supervisor
