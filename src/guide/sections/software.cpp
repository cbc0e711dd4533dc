// Finding programs and running them, and what to do when they fail.
#include <fmt/core.h>

#include "advice/secrets.h"
#include "base/text/strings.h"
#include "guide/sections/sections.h"

namespace allot::guide {
namespace {

constexpr std::size_t kMostTexts = 3;  // of one problem

Text nodes_of(const ModuleTree& tree) {
  return joined(
      {tree.features.empty() ? Text{} : say("those with the feature {}", {some_of(tree.features, " or ")}),
       tree.nodes.empty() ? Text{} : hosts_text(tree.nodes)},
      ", and ");
}

Text mpi_text(const Survey& survey) {
  // Which of them a Slurm offers is not read.
  if (!survey.scheduler.is_allot())
    return say(
        "In the script, start an MPI program with `mpirun ./program`, or with `srun`; `srun --mpi=list` "
        "shows what that "
        "offers.");
  const MpiSupport usual = survey.site().mpi;
  const auto launcher = [&](MpiSupport needed, const char* option) {
    return usual == needed || usual == MpiSupport::both ? code("srun ./program")
                                                        : say("`srun {} ./program`", {option});
  };
  const Text lead =
      say("In the script, start an MPI program with `mpirun ./program`, which finds the job's nodes by "
          "itself, or with");
  if (usual == MpiSupport::both) return say("{} `srun ./program`.", {lead});
  return say("{} {} for Open MPI and {} for MPICH and MVAPICH.",
             {lead, launcher(MpiSupport::pmix, "--mpi=pmix"), launcher(MpiSupport::pmi2, "--mpi=pmi2")});
}

// The guide may be read by anybody, so it has only the values that are known to be harmless.
void add_variables(Section& section, const Names& variables) {
  if (variables.empty()) return;
  section.add("Every job gets these variables, unless you have set them yourself:");
  Bullets list;
  for (std::size_t at = 0; at < std::min(variables.size(), kMostRows); ++at) {
    const std::string& variable = variables[at];
    const bool is_harmless = advice::Censor{{variable}, ""}.environment() == variable + '\n';
    list.items.push_back(code(is_harmless ? variable : cut(variable, '=').first));
  }
  if (variables.size() > kMostRows)
    list.items.emplace_back(fmt::format("and {} more", variables.size() - kMostRows));
  section.add(std::move(list));
}

const char* symptom_text(Symptom symptom) {
  switch (symptom) {
    case Symptom::out_of_memory: return "The job runs out of memory";
    case Symptom::leak: return "The job's memory keeps growing";
    case Symptom::time_limit: return "The job runs into its time limit";
    case Symptom::hang: return "The job hangs";
    case Symptom::idle_cpus: return "The job leaves its CPUs idle";
    case Symptom::idle_gpus: break;
  }
  return "The job leaves its GPUs idle";
}

Text sign_of(const KnownProblem& problem) {
  if (problem.symptom) return symptom_text(*problem.symptom);
  if (problem.texts.empty()) return say("`allot doctor` reports {}", {name(problem.name)});
  Texts lines;
  for (std::size_t at = 0; at < std::min(problem.texts.size(), kMostTexts); ++at)
    lines.push_back(code(problem.texts[at]));
  return say("The log says {}", {series(lines, " or ")});
}

Text scope_of(const Survey& survey, const KnownProblem& problem) {
  const auto part = [](const char* pattern, const Names& names, const char* last) {
    return names.empty() ? Text{} : say(pattern, {some_of(names, last)});
  };
  const bool is_to_come = problem.since > survey.now;
  return joined({part("in partition {}", problem.partitions, " or "),
                 part("on nodes with the feature {}", problem.features, " or "),
                 part("for {}", problem.programs, " or "), part("with {}", problem.modules, " and "),
                 is_to_come ? "from " + moment_text(survey.calendar().local(*problem.since)) : "",
                 problem.until ? "until " + survey.until_text(*problem.until) : ""},
                ", ");
}

void add_problem(Section& section, const Survey& survey, const KnownProblem& problem) {
  const auto labelled_as = [](const char* label, const Text& text) {
    return text.empty() ? text : say("{}: {}", {label, text});
  };
  const Text scope = scope_of(survey, problem);
  section.blocks.emplace_back(Subheading{sign_of(problem)});
  section.add(Bullets{{scope.empty() ? scope : say("Where: {}.", {scope}),
                       problem.gravity == Gravity::harmless ? "It is harmless." : "",
                       labelled_as("Why", with_code(problem.cause)),
                       labelled_as("What to do", with_code(problem.remedy))}});
}

}  // namespace

Section modules(const Survey& survey, Examples& /*examples*/) {
  Section section{"Software modules"};
  const auto& all = survey.hosts().modules;
  if (!all) return section;
  section.add(
      say("Software comes as modules, which a script loads before it starts its program. `module avail` "
          "hides those built with a toolchain (a compiler, MPI and libraries) until that is loaded."));
  section.add(Table{{"To", "Type"},
                    {{"List every program", code("allot modules")},
                     {"See how to load one, and where it exists", code("allot modules NAME")},
                     {"Load it", code("module load NAME")},
                     {"See what is loaded", code("module list")},
                     {"Add modules of your own", code("module use ~/modules")}}});
  if (all->trees.size() < 2) return section;
  section.add(
      say("Each type of CPU has a tree of modules of its own, and a job gets that of its node. A program may "
          "be missing from a tree; `allot check job.sh` tells you, and gives the `--constraint` to add."));
  Table trees{{"Tree", "Nodes"}};
  for (const ModuleTree& each : all->trees) trees.rows.push_back({name(each.name), nodes_of(each)});
  section.add(std::move(trees));
  return section;
}

Section parallel_programs(const Survey& survey, Examples& examples) {
  Section section{"Running programs"};
  section.add(
      say("More CPUs help only a program that is written to use them. Run it at two or three sizes, and "
          "`allot fit` shows how well it scales."));
  examples.show(section, "For a program with threads, such as OpenMP",
                examples.sbatch({.edit = [](JobRequest& request) { request.resources.cpus_per_task = 4; }}));
  examples.show(section, "For an MPI program on several nodes", examples.sbatch(on_two_nodes()));
  section.add(mpi_text(survey));
  examples.show(section, say("For many similar runs, each with its own `$SLURM_ARRAY_TASK_ID`"),
                examples.sbatch(as_array()));

  section.add(
      say("A program may hold back its output until it ends. Under `srun --unbuffered` it appears at once."));
  const MailPolicy& mail = survey.site().mail;
  if (mail.enabled && (!mail.sendmail.empty() || !mail.from.empty() || !mail.domain.empty()))
    section.add(say("For a mail when a job ends, add `--mail-type=END --mail-user=ADDRESS`."));
  add_variables(section, survey.site().variables);
  return section;
}

Section known_problems(const Survey& survey, Examples& /*examples*/) {
  Section section{"Known problems"};
  std::vector<const KnownProblem*> current;
  for (const KnownProblem& each : survey.site().problems) {
    if (survey.now < each.until.value_or(Instant::max())) current.push_back(&each);
  }
  if (current.empty()) return section;
  section.add(
      say("`allot doctor JOB` recognises these{}, and many common mistakes.",
          {current.size() > kMostRows ? fmt::format(" and {} more", current.size() - kMostRows) : ""}));
  current.resize(std::min(current.size(), kMostRows));
  for (const KnownProblem* each : current) add_problem(section, survey, *each);
  return section;
}

Section help(const Survey& survey, Examples& /*examples*/) {
  Section section{has_staff(survey) ? "Whom to ask" : "Help"};
  section.add(
      say("If a job fails, hangs or is slow, type `allot doctor JOB` first. It reads the job's log and what "
          "the job used, and says what to change. `man sbatch` has every option, and `man squeue` every "
          "reason for a wait."));
  if (const auto keep = survey.site().keep_history)
    section.add(say("`sacct` and `allot doctor` know a job for {} after its end.", {length_text(*keep)}));
  if (!has_staff(survey)) return section;
  section.blocks.emplace_back(Listing{
      say("If that does not help, ask {}. Send the job's number, its log and its script, which this packs "
          "into one archive:",
          {support_text(survey)}),
      {"allot report JOB"}});
  return section;
}

}  // namespace allot::guide
