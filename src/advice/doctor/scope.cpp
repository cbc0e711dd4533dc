// Which jobs a known problem is about, and the problems that are known by a symptom.
#include "advice/doctor/catalogue.h"
#include "advice/doctor/examination.h"
#include "base/text/strings.h"

namespace allot::advice {
namespace {

void follow_module_commands(std::string_view line, std::vector<std::string>& modules) {
  bool is_loading = false;
  std::string_view before;
  for (const std::string_view word : split(cut(line, '#').first, ' ')) {
    if (is_loading) modules.emplace_back(cut(word, ';').first);
    if (word == "ml" || (before == "module" && (word == "load" || word == "add"))) is_loading = true;
    if (word.ends_with(';') || word == "&&" || word == "||") is_loading = false;
    if (before == "module" && word == "purge") modules.clear();
    before = word.substr(0, word.find(';'));
  }
}

// For a run with no record of its modules: those that it inherited, and those that its script names.
std::vector<std::string> modules_of(const Payload& payload) {
  std::vector<std::string> modules;
  for (const std::string& variable : payload.context.environment) {
    const auto [name, value] = cut(variable, '=');
    if (name != "LOADEDMODULES") continue;
    for (const std::string_view each : split(value.value_or(""), ':')) modules.emplace_back(each);
  }
  std::string script = payload.script;
  for (std::size_t at = 0; (at = script.find("\\\n", at)) != std::string::npos;) script.replace(at, 2, "  ");
  std::ranges::replace(script, '\t', ' ');
  for (const std::string_view line : split(script, '\n')) follow_module_commands(line, modules);
  return modules;
}

// "OpenMPI/4.1.1" and "GCC/11.2.0" both name mpi/OpenMPI/4.1.1-GCC-11.2.0.
bool names_module(std::string_view wanted, std::string_view loaded) {
  const auto parts = [](std::string_view text) {
    std::string plain = '/' + to_lower(text) + '/';
    std::ranges::replace(plain, '-', '/');
    return plain;
  };
  return parts(loaded).find(parts(wanted)) != std::string::npos;
}

bool runs_program(const std::string& program, const HistoryRow& record,
                  const std::optional<Payload>& payload) {
  std::string text = record.job.request().name + '\n' + record.job.request().labels.command + '\n' +
                     (payload ? payload->script : "");
  for (const Step& step : record.steps) text += '\n' + step.name;
  return to_lower(text).find(to_lower(program)) != std::string::npos;
}

bool has_feature(const std::string& feature, const Run& run, const Site& site) {
  return std::ranges::any_of(site.nodes, [&](const Node& node) {
    return std::ranges::count(node.features, feature) > 0 && share_on(run.placement, node.name) != nullptr;
  });
}

bool shows(const Finding& finding, Symptom symptom) {
  switch (symptom) {
    case Symptom::out_of_memory: return finding.name == "out-of-memory";
    case Symptom::leak: return finding.name == "memory-leak";
    case Symptom::time_limit: return finding.name == "time-limit";
    case Symptom::hang: return finding.name == "hang" || finding.name == "dead-rank";
    case Symptom::idle_cpus: return finding.name == "idle-cpus";
    case Symptom::idle_gpus: break;
  }
  return finding.name == "idle-gpus";
}

}  // namespace

bool applies(const KnownProblem& problem, const Patient& patient, const Surroundings& surroundings) {
  if (!patient.record) return true;
  const HistoryRow& record = *patient.record;
  if (!record.job.run) return false;
  const Run& run = *record.job.run;
  const auto any = [](const std::vector<std::string>& list, const auto& test) {
    return list.empty() || std::ranges::any_of(list, test);
  };
  const bool must_guess = run.modules.empty() && !problem.modules.empty() && surroundings.payload;
  const auto modules = must_guess ? modules_of(*surroundings.payload) : run.modules;
  const auto is_loaded = [&](const std::string& wanted) {
    return std::ranges::any_of(modules,
                               [&](const std::string& loaded) { return names_module(wanted, loaded); });
  };
  return run.start >= problem.since.value_or(run.start) && run.start <= problem.until.value_or(run.start) &&
         any(problem.partitions, [&](const std::string& name) { return name == run.partition; }) &&
         any(problem.features,
             [&](const std::string& name) { return has_feature(name, run, surroundings.site); }) &&
         any(problem.programs,
             [&](const std::string& name) { return runs_program(name, record, surroundings.payload); }) &&
         std::ranges::all_of(problem.modules, is_loaded);
}

void apply_known_symptoms(Examination& exam) {
  const std::vector<KnownProblem>& of_site = exam.surroundings.site.problems;
  for (Lead& lead : exam.leads) {
    const auto fits = [&](const KnownProblem& problem) {
      return problem.symptom && shows(lead.finding, *problem.symptom) &&
             applies(problem, exam.patient, exam.surroundings);
    };
    const auto own = std::ranges::find_if(of_site, fits);
    const auto general = std::ranges::find_if(catalogue(), fits);
    if (own == of_site.end() && general == catalogue().end()) continue;
    const KnownProblem& problem = own != of_site.end() ? *own : *general;
    lead.finding.name = problem.name;
    lead.finding.cause += ' ' + problem.cause;
    lead.finding.remedy = problem.remedy;
    lead.finding.of_site = own != of_site.end();
  }
}

}  // namespace allot::advice
