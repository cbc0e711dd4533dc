// Which `module` commands of a script can be known, and what is said of one that fails.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "advice/doctor/doctor.h"
#include "advice/modules/mend.h"
#include "advice/modules/script.h"
#include "base/text/strings.h"
#include "runs.h"

namespace allot::advice {
namespace {

using Names = std::vector<std::string>;

std::string known_of(const std::string& lines) {
  Names known;
  for (const ModuleCommand& each : certain_module_commands("#!/bin/bash\n" + lines))
    known.push_back(std::to_string(each.line) + ':' + join(each.words(), " "));
  return join(known, "; ");
}

TEST(ModuleCommands, AreFoundAsTheShellWouldRunThem) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"module --force purge >/dev/null 2>&1 && ml a 'b/1' # c\n", "2:--force purge; 2:load a b/1"},
      {"module add \\\n  a \\\n  b; module list\nml -gcc c\nml\nml av", "2:load a b; 5:load -gcc c"},
      {"module load a || exit 1\nml unload a", "2:load a; 3:unload a"},
      {"cat <<-'END' >f\nmodule load x\n\tEND\nmodule load a", "5:load a"},
      {"echo 'it\nmodule load x' \"$(date)\" ${#a} $((1 << 2))\nmodule load a", "4:load a"},
      {"if true; then echo; fi\ncase $a in x) b;; (y) c;; esac\nf() { g; }\nmodule load a", "5:load a"},
      {"source venv/bin/activate\n[ -d x ] || exit\nmodule load a", "4:load a"}};
  for (const auto& [lines, known] : cases) EXPECT_EQ(known_of(lines), known) << lines;
}

TEST(ModuleCommands, NothingIsKnownAfterWhatCannotBe) {
  for (const std::string line : {"module load $X",
                                 "module load \"a/${V}\"",
                                 "module load `cat list`",
                                 "module load a*",
                                 "module use ~/mine",
                                 "ml use /x",
                                 "module restore",
                                 "if [ $X ]; then module load x; fi",
                                 "[ $X ] && module load x",
                                 "[ $X ] &&\nmodule load x",
                                 "module load x || module load y",
                                 "for a in b; do\nml x\ndone",
                                 "f() {\nml x\n}",
                                 "function f {\nml x\n}",
                                 "(ml x)",
                                 "ml x | cat",
                                 "case $X in\na) ml x;;\nesac",
                                 "source setup.sh",
                                 ". ~/.bashrc",
                                 "eval \"$X\"",
                                 "export MODULEPATH=/x",
                                 "X=1 module load x",
                                 "time ml x",
                                 "module() { :; }",
                                 "exit",
                                 "module load /tmp/x.lua",
                                 "module load a/../../x",
                                 "module --latest load x"})
    EXPECT_EQ(known_of("ml a\n" + line + "\nml b\n"), "2:load a") << line;
  EXPECT_TRUE(certain_module_commands("#!/usr/bin/python3\nml = 3\nml a\n").empty());
}

TEST(ModuleCommands, AnyTextGivesOnlyNamesThatStayInTheTrees) {
  const Names pieces{"ml ", "module ", "load ", "a",  "/", "..", "\n", ";", "'", "\"", "$",   "(", ")",
                     "{ ",  "} ",      "<<",    "2>", "&", "|",  "\\", "#", "`", " ",  "if ", "fi"};
  EXPECT_TRUE(rc::check([&] {
    const std::string script =
        "#!/bin/sh\n" + join(*rc::gen::container<Names>(rc::gen::elementOf(pieces)), "");
    for (const ModuleCommand& command : certain_module_commands(script)) {
      for (const std::string& name : command.names)
        RC_ASSERT(!name.starts_with('/') && name.find("..") == std::string::npos);
    }
  }));
}

ModuleLibrary two_trees() {
  const std::vector<ModuleOffer> both{
      {.name = "foss", .full_name = "foss/2023a"},
      {.name = "lang/SciPy", .full_name = "lang/SciPy/1.9", .toolchain = {"foss/2022a"}, .rank = "1"},
      {.name = "lang/SciPy", .full_name = "lang/SciPy/1.11", .toolchain = {"foss/2023a"}, .rank = "2"},
      {.name = "lang/SciPy", .full_name = "lang/SciPy/1.11", .toolchain = {"icc/1", "impi/2"}, .rank = "2"},
      {.name = "numpy", .full_name = "numpy/1", .toolchain = {"foss/2023a"}, .part_of = "lang/SciPy/1.11"},
      {.name = "zlib", .full_name = "zlib/.1", .toolchain = {"foss/2023a"}, .is_hidden = true}};
  ModuleLibrary library{{{"sky", both}, {"zen", both}}};
  library.trees["sky"].push_back({.name = "GROMACS", .full_name = "GROMACS/2023.3"});
  return library;
}

std::string instead_of(const std::string& word, const ModuleCompany& company = {}) {
  const auto mend = mend_load(word, "sky", company, two_trees());
  return mend ? join(mend->instead, " ") : "nothing is wrong";
}

TEST(MendLoad, KeepsToTheToolchainThatTheJobHasOrNames) {
  EXPECT_EQ(instead_of("lang/SciPy"), "foss/2023a lang/SciPy");
  EXPECT_EQ(instead_of("lang/SciPy/1.9"), "foss/2022a lang/SciPy/1.9");
  EXPECT_EQ(instead_of("lang/SciPy", {.loaded = {"icc/1"}}), "impi/2 lang/SciPy");
  EXPECT_EQ(instead_of("lang/SciPy", {.named = {"impi"}}), "icc/1 impi/2 lang/SciPy");
  EXPECT_EQ(instead_of("lang/SciPy", {.loaded = {"foss/2022a"}}), "nothing is wrong");
  EXPECT_EQ(instead_of("zlib/.1"), "foss/2023a zlib/.1");
  EXPECT_EQ(instead_of("numpy"), "foss/2023a lang/SciPy/1.11");
}

TEST(MendLoad, CorrectsTheNameAndTheVersion) {
  EXPECT_EQ(instead_of("gromacs/2023"), "GROMACS/2023");
  EXPECT_EQ(instead_of("GROMCAS"), "GROMACS");
  EXPECT_EQ(instead_of("GROMACS/2021"), "GROMACS/2023.3");
  EXPECT_EQ(instead_of("scipy/3", {.loaded = {"foss/2022a"}}), "lang/SciPy/1.9");
  EXPECT_EQ(instead_of("Matlab"), "");
  const Mend elsewhere = mend_load("gromacs", "zen", {}, two_trees()).value();
  EXPECT_EQ(elsewhere.why,
            "there is no module gromacs; the closest is GROMACS, and it is built for sky but not for zen");
  EXPECT_EQ(elsewhere.instead, Names{});
}

TEST(Reach, IsAConstraintIfTheTreesGoByFeatureAndElseAnExclusion) {
  const Node skylake{.name = "s1", .features = {"ib", "skylake"}};
  const Node broadwell{.name = "b1", .features = {"broadwell"}};
  const Node named{.name = "z1"};
  const Modules modules{.trees = {{.name = "sky", .features = {"skylake", "broadwell", "gone"}},
                                  {.name = "zen", .nodes = {"z1"}}}};
  const std::vector nodes{&skylake, &broadwell, &named};
  EXPECT_EQ(reach_of({"sky"}, nodes, modules).option, "--constraint='broadwell|skylake'");
  EXPECT_EQ(reach_of({"zen"}, nodes, modules).option, "--exclude=s1,b1");
  EXPECT_EQ(reach_of({"sky", "zen"}, nodes, modules).option, "");
}

TEST(KnownProblem, GoesByTheRecordedModulesRatherThanTheScript) {
  Surroundings surroundings{.payload = Payload{"#!/bin/bash\nmodule load intel\nmodule load $OTHER\n"}};
  HistoryRow row = test::MadeUp{.state = JobState::failed, .exit = {1}}.row();
  row.job.run->modules = {"foss/2023a"};
  const auto holds = [&](const std::string& module) {
    surroundings.site.problems = {{.name = "ours", .texts = {"negative flux"}, .modules = {module}}};
    const Patient patient{.record = row, .logs = {{"/w/log", 14, test::kStart, "negative flux\n"}}};
    return Doctor{surroundings}.examine(patient).findings.at(0).name == "ours";
  };
  EXPECT_TRUE(holds("foss"));
  EXPECT_FALSE(holds("intel"));
}

}  // namespace
}  // namespace allot::advice
