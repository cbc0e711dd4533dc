// Puts what the site's module trees say of a module that Lmod did not find in place of the general words.
#include <fmt/core.h>
#include <re2/re2.h>

#include "advice/doctor/catalogue.h"
#include "advice/doctor/examination.h"
#include "advice/modules/mend.h"
#include "advice/modules/script.h"
#include "advice/prose.h"
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "model/hosts/rules.h"

namespace allot::advice {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t kMostNames = 4;
constexpr std::size_t kLinesOfAnError = 6;

// Lmod translates and wraps its message, and srun may label each line.
Names names_at(const Transcript& transcript, std::size_t place) {
  static const RE2 label{R"(^\s*\d+: )", RE2::Latin1};
  static const RE2 list{R"(:((?:[\s,]*"[^"\s]+")+))", RE2::Latin1};
  std::string text;
  for (std::size_t at = place; at < place + kLinesOfAnError && transcript.are_joined(at, place); ++at) {
    std::string line{transcript[at]};
    RE2::Replace(&line, label, "");
    text += line + ' ';
  }
  std::string quoted;
  RE2::PartialMatch(text, list, &quoted);
  std::ranges::replace_if(quoted, [](char c) { return c == '"' || c == ','; }, ' ');
  Names names;
  for (const std::string_view name : split(quoted, ' '))
    names.push_back(printable(name.substr(0, kModuleNameBytes)));
  return names;
}

Names names_in(const Examination& exam, const Lead& lead) {
  Names names;
  for (std::size_t at = 0; at < std::min(lead.places.size(), kMostNames); ++at)
    std::ranges::move(names_at(exam.transcript, lead.places[at]), std::back_inserter(names));
  drop_repeats(names);
  names.resize(std::min(names.size(), kMostNames));
  return names;
}

// Those of the job's nodes, the script's first. With only a log, any that has the module.
Names trees_to_try(const Examination& exam, const std::string& name, const ModuleLibrary& library) {
  const Site& site = exam.surroundings.site;
  Names trees;
  if (exam.job() == nullptr || !exam.job()->run) {
    const TreeNames having = library.trees_with(name);
    trees.assign(having.begin(), having.end());
    if (trees.empty() && !library.trees.empty()) trees.push_back(library.trees.begin()->first);
    return trees;
  }
  std::map<std::string_view, const Node*> nodes;
  for (const Node& node : site.nodes) nodes.emplace(node.name, &node);
  for (const Share& share : exam.job()->run->placement) {
    const auto node = nodes.find(share.node);
    const ModuleTree* tree =
        node == nodes.end() ? nullptr : host_rules_of(site).modules->tree_of(*node->second);
    if (tree != nullptr) trees.push_back(tree->name);
  }
  drop_repeats(trees);
  return trees;
}

// What was loaded at the time is not known, since the record has all that ever was.
ModuleCompany company_of(const Examination& exam) {
  ModuleCompany company;
  if (exam.job() != nullptr && exam.job()->run) company.named = exam.job()->run->modules;
  if (!exam.surroundings.payload) return company;
  for (ModuleCommand& command : certain_module_commands(exam.surroundings.payload->script))
    std::ranges::move(command.names, std::back_inserter(company.named));
  return company;
}

std::optional<Mend> mend_of(const Examination& exam, const std::string& name, const ModuleLibrary& library) {
  const ModuleCompany company = company_of(exam);
  std::optional<Mend> found;
  for (const std::string& tree : trees_to_try(exam, name, library)) {
    auto mend = mend_load(name, tree, company, library);
    if (mend && (!found || mend->fault > found->fault)) found = std::move(mend);
  }
  return found;
}

std::string where_to_run(const Examination& exam, const Mend& mend, const ModuleLibrary& library) {
  const Site& site = exam.surroundings.site;
  std::string elsewhere = fmt::format("`allot modules {}` shows where it is.", shell_word(mend.meant));
  const Partition* partition =
      exam.job() != nullptr && exam.job()->run ? named(site.partitions, exam.job()->run->partition) : nullptr;
  if (partition == nullptr) return elsewhere;
  const Reach reach =
      reach_of(library.trees_with(mend.meant), nodes_of(*partition, site), *host_rules_of(site).modules);
  if (reach.option.empty())
    return fmt::format("No node of partition {} has it. {}", partition->name, elsewhere);
  return fmt::format("Submit the job with `{}`, for the nodes that have it.", reach.option);
}

void reword(Finding& finding, const std::vector<Mend>& mends, const Examination& exam,
            const ModuleLibrary& library) {
  Names causes;
  Names remedies;
  Names instead;
  for (const Mend& mend : mends) {
    causes.push_back(sentence(printable(mend.why)));
    for (const std::string& name : mend.instead) instead.push_back(shell_word(name));
    if (mend.fault == Mend::Fault::tree) {
      remedies.push_back(where_to_run(exam, mend, library));
    } else if (mend.instead.empty()) {
      remedies.emplace_back(
          "`allot modules` lists those that there are. For one of your own, put `module use FOLDER` first.");
    }
  }
  drop_repeats(instead);
  drop_repeats(remedies);
  if (!instead.empty()) {
    remedies.emplace_back("In the script, load it like this:");
    finding.command = "module load " + join(instead, " ");
  }
  finding.cause = join(causes, " ");
  finding.remedy = join(remedies, " ");
}

// By itself that is only a warning, since the job may not have needed the module.
void blame_module_left_behind(Examination& exam) {
  Lead* lead = exam.lead("module-left-behind");
  const auto& effects = built_in("module-unknown").explains;
  const auto is_seen = [&](const char* name) { return exam.lead(name) != nullptr; };
  if (lead == nullptr ||
      std::ranges::none_of(std::array{"command-not-found", "package-missing", "library-missing"}, is_seen))
    return;
  lead->finding.gravity = Gravity::fatal;
  lead->basis = Basis::exit_status;
  lead->explains = effects;
}

}  // namespace

void examine_modules(Examination& exam) {
  blame_module_left_behind(exam);
  if (!host_rules_of(exam.surroundings.site).modules) return;
  for (Lead& lead : exam.leads) {
    if ((lead.key != "module-hidden" && lead.key != "module-unknown") || lead.finding.of_site) continue;
    const Names names = names_in(exam, lead);
    const auto library = names.empty() ? nullptr : exam.surroundings.ask_lmod();
    if (!library) continue;
    std::vector<Mend> mends;
    for (const std::string& name : names) {
      if (auto mend = mend_of(exam, name, *library)) mends.push_back(std::move(*mend));
    }
    if (!mends.empty()) reword(lead.finding, mends, exam, *library);
  }
}

}  // namespace allot::advice
