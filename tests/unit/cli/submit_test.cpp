// The options of sbatch, srun and salloc, and a script's directives.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <set>

#include "base/text/strings.h"
#include "cli/sbatch/directives.h"
#include "cli/sbatch/script.h"
#include "cli/submit/request.h"
#include "cli/submit/table/table.h"

namespace allot::cli::submit {
namespace {

using Lines = std::vector<std::string>;

Result<Options, Mistake> typed(std::string_view line, Program program = Program::sbatch) {
  std::vector<Word> words;
  for (const std::string_view word : split(line, ' ')) words.push_back({std::string(word)});
  Options options{.program = program};
  ALLOT_TRY(apply_environment(options));
  ALLOT_TRY(apply_words(options, words, Origin::command_line));
  ALLOT_TRY(settle(options));
  return options;
}

Result<Options, Mistake> from_header(const std::string& header) {
  const auto directives = sbatch::read_directives("job.sh", "#!/bin/sh\n" + header);
  ALLOT_TRY(directives);
  Options options{.warnings = directives->warnings};
  ALLOT_TRY(apply_words(options, directives->sbatch, Origin::directive));
  ALLOT_TRY(sbatch::apply_foreign(options, *directives));
  ALLOT_TRY(settle(options));
  return options;
}

std::string advice(const Result<Options, Mistake>& result) {
  return result ? "accepted" : result.error().lines.back();
}

class Variable {
 public:
  Variable(const char* name, const char* value) : name_(name) { ::setenv(name, value, 1); }
  ~Variable() { ::unsetenv(name_); }

 private:
  const char* name_;
};

TEST(OptionTable, HasEachNameAndLetterOnceForAProgram) {
  for (const Program program : {Program::sbatch, Program::srun, Program::salloc}) {
    std::set<std::string> seen;
    for (const OptionSpec* spec : options_of(program)) {
      EXPECT_TRUE(seen.emplace(spec->name).second) << spec->name;
      EXPECT_TRUE(spec->short_name == 0 || seen.emplace(1, spec->short_name).second) << spec->name;
    }
  }
}

TEST(OptionTable, EveryIdleOptionSaysSo) {
  for (const OptionSpec& spec : idle_options()) {
    Options options;
    ASSERT_TRUE(apply(spec, options, "enforce-binding", Origin::command_line)) << spec.name;
    EXPECT_EQ(options.warnings, std::vector{Remark{"--" + std::string(spec.name) + " has no effect"}});
  }
}

TEST(OptionTable, AnyValueIsTakenOrExplained) {
  const auto pieces = rc::gen::container<Lines>(
      rc::gen::element<std::string>("", "0", "1", "4294967296", "-", ":", ",", "=", "@", "%", "[", "]", "*",
                                    "G", "gpu", "plane", "\"", "\xe2"));
  EXPECT_TRUE(rc::check([&] {
    const auto program = *rc::gen::element(Program::sbatch, Program::srun, Program::salloc);
    const std::string value = join(*rc::gen::resize(5, pieces), "");
    for (const OptionSpec* spec : options_of(program)) {
      const auto options = typed("--" + std::string(spec->name) + '=' + value, program);
      if (!options) RC_ASSERT(!options.error().lines.back().empty());
    }
  }));
}

TEST(CommandLine, StopsAtTheFirstOperand) {
  const auto options = typed("-lN2 --part main -c3 hostname -s --fqdn", Program::srun);
  EXPECT_TRUE(options->step.label);
  EXPECT_EQ(options->job.resources.min_nodes, 2U);
  EXPECT_EQ(options->job.partitions, Lines{"main"});
  EXPECT_EQ(options->command, (Lines{"hostname", "-s", "--fqdn"}));
}

TEST(CommandLine, ALetterMeansWhatItDoesForEachProgram) {
  EXPECT_TRUE(typed("-W")->batch.wait);
  EXPECT_EQ(typed("-W5", Program::srun)->step.wait, Seconds{5});
  EXPECT_TRUE(typed("-K", Program::srun)->step.kill_on_bad_exit);
  EXPECT_EQ(typed("-K", Program::salloc)->allocation.kill_command, SIGTERM);
  EXPECT_EQ(advice(typed("--pty")), "--pty is an option of srun");
}

TEST(CommandLine, ReadsSignalsAndBindings) {
  const auto warning = *typed("--signal=b:sigusr1@90")->job.warning;
  EXPECT_EQ(std::tuple(warning.signal, warning.lead, warning.batch_shell_only),
            std::tuple(SIGUSR1, Seconds{90}, true));
  EXPECT_EQ(typed("--signal=2")->job.warning->lead, Seconds{60});
  EXPECT_EQ(typed("--cpu-bind=q,map_cpu:0,2", Program::srun)->step.cpu_bind.list, "0,2");
}

TEST(CommandLine, CombinesTheOptionsForGpus) {
  using Per = GpuRequest::Per;
  EXPECT_EQ(typed("--gres=gpu")->job.resources.gpus, (GpuRequest{Per::node, 1}));
  EXPECT_EQ(typed("--gres=gpu:a100:2")->job.resources.gpus, (GpuRequest{Per::node, 2, "a100"}));
  EXPECT_EQ(typed("-G a100:3")->job.resources.gpus, (GpuRequest{Per::job, 3, "a100"}));
  EXPECT_EQ(typed("--gpus=8 --gpus-per-node=4")->job.resources.min_nodes, 2U);
  EXPECT_EQ(typed("--gpus=8 --gpus-per-task=2")->job.resources.tasks, 4U);
  EXPECT_FALSE(typed("--gres=gpu:$N --gres=none")->job.resources.gpus);
}

TEST(CommandLine, RefusesHeterogeneousJobs) {
  for (const auto& options :
       {typed("-n1 : -n2 job.sh"), typed("a : b", Program::srun), from_header("#SBATCH hetjob")}) {
    EXPECT_NE(advice(options).find("heterogeneous jobs are not supported"), std::string::npos);
  }
  EXPECT_TRUE(typed("mpirun a : b", Program::salloc));
}

TEST(InputVariables, GiveWayToTheCommandLineAndNameThemselvesWhenWrong) {
  const Variable memory("SLURM_MEM_PER_CPU", "100");
  const Variable tasks("SLURM_NTASKS", "4");
  const auto options = typed("--mem=1G", Program::srun);
  EXPECT_EQ(options->job.resources.memory, (MemoryRequest{MemoryRequest::Per::node, 1024}));
  EXPECT_EQ(options->origins.memory, Origin::command_line);
  EXPECT_EQ(options->origins.tasks, Origin::environment);
  const Variable time("SBATCH_TIMELIMIT", "soon");
  EXPECT_EQ(advice(typed("")), "the value is from the variable SBATCH_TIMELIMIT=soon");
}

TEST(ProcessContext, ANewJobForgetsTheEnclosingOne) {
  const Variable job("SLURM_JOB_ID", "3");
  const Variable binding("SLURM_CPU_BIND", "mask_cpu:0x1");
  const Variable own("SLURM_JOB_SCRIPT", "mine");
  const auto has = [](Enclosing enclosing, const std::string& variable) {
    return std::ranges::count(make_process_context({}, enclosing)->environment, variable) == 1;
  };
  EXPECT_TRUE(has(Enclosing::keep, "SLURM_JOB_ID=3"));
  EXPECT_FALSE(has(Enclosing::forget, "SLURM_JOB_ID=3"));
  EXPECT_FALSE(has(Enclosing::forget, "SLURM_CPU_BIND=mask_cpu:0x1"));
  EXPECT_TRUE(has(Enclosing::forget, "SLURM_JOB_SCRIPT=mine"));
}

TEST(Directives, RefusedSpellingsComeWithTheRightOne) {
  const std::pair<std::string, std::string> cases[] = {
      {"--workdir=/x", "write --chdir=/x"},
      {"--mem_bind=local", "write --mem-bind=local"},
      {"--Time=5", "write --time=5"},
      {"--partiton=a", "write --partition=a"},
      {"-time=5", "write --time=5"},
      {"-mem=4G", "write --mem=4G"},
      {"-n=2", "write -n 2"},
      {"--nice 10", "write --nice=10"},
      {"--nodes= 1", "write --nodes=1"},
      {"--job-name = ab", "write --job-name=ab"},
      {"--mem=4 G", "write --mem=4G"},
      {"--mem=1.5G", "write 1536M"},
      {"-t 1h", "write 1:00:00"},
      {"--mail-type=BEGIN, END", "write --mail-type=BEGIN,END"},
      {"\u2013mem=4G", "write --mem=4G"},
      {"-\u2013mem=4G", "write --mem=4G"},
      {"-t\u00a05", "write -t 5"},
      {"- J a", "write -J"},
      {"-n $N", "give it on the command line"},
  };
  for (const auto& [directive, ending] : cases) {
    const std::string said = advice(from_header("#SBATCH " + directive));
    EXPECT_TRUE(said.starts_with("line 2: ") && said.ends_with(ending)) << directive << ": " << said;
  }
}

TEST(Directives, WhatSlurmMisreadsSilentlyGetsAWarning) {
  for (const auto* header :
       {"#SBATCH -exclusive", "#SBATCH -J=ab", "#SBATCH -o $HOME/out", "#SBTACH -t 5", "  #SBATCH -t 5",
        "set -e\n#SBATCH -t 5", "#SBATCH -J\n#SBATCH --hold", "#PBS -l pmem=1gb"}) {
    EXPECT_EQ(from_header(header)->warnings.size(), 1U) << header;
  }
  for (const auto* header :
       {"##SBATCH -t 5", "# SBATCH -t 5", "#Script - runs", "cat <<END\n#SBATCH -t 5\nEND"}) {
    EXPECT_TRUE(from_header(header)->warnings.empty()) << header;
  }
}

TEST(Directives, AnyQuotedValueArrivesWhole) {
  EXPECT_TRUE(rc::check([] {
    const auto value =
        *rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::elementOf(std::string("a #'\"\\\t-=:"))));
    std::string quoted;
    for (const char c : value) quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    RC_ASSERT(from_header("#SBATCH --comment \"" + quoted + "\" # it's a note")->job.labels.comment == value);
  }));
}

TEST(Directives, AnyHeaderIsTakenOrExplained) {
  EXPECT_TRUE(rc::check([] {
    const auto pieces = *rc::gen::container<Lines>(
        rc::gen::element<std::string>("\n#SBATCH ", "\n#PBS -l ", "\n#BSUB ", " ", "-", "-J", "-n", "--", "=",
                                      ":", "+", "1", "nodes", "ppn", "\\", "'"));
    const auto options = from_header(join(pieces, ""));
    if (!options) RC_ASSERT(!options.error().lines.back().empty());
  }));
}

TEST(Directives, PbsCountsTasksOverGroupsOfNodes) {
  const auto options = from_header("#PBS -l nodes=2:ppn=4+n7:ppn=1,walltime=2:00:00 -W umask=077");
  EXPECT_EQ(options->job.resources.min_nodes, 3U);
  EXPECT_EQ(options->job.resources.tasks, 9U);
  EXPECT_EQ(options->job.resources.required_nodes, Lines{"n7"});
  EXPECT_EQ(options->job.time_limit, Minutes{120});
  EXPECT_EQ(options->umask, 077U);
}

TEST(ScriptText, IsTheSameHoweverItWasSaved) {
  EXPECT_TRUE(rc::check([] {
    std::string clean = "#!/bin/sh\n";
    std::string saved = *rc::gen::element<std::string>("", "\xef\xbb\xbf") + "#!/bin/sh\r\n";
    for (const auto& line :
         *rc::gen::container<Lines>(rc::gen::element<std::string>("", "#SBATCH -t5", "printf 'a\rb'"))) {
      clean += line + '\n';
      saved += line + *rc::gen::element<std::string>("\n", "\r\n", "\r\r\n");
    }
    RC_ASSERT(sbatch::runnable_text(saved).value() == clean);
  }));
  EXPECT_EQ(sbatch::runnable_text("#!/bin/sh\rtrue\r").value(), "#!/bin/sh\ntrue\n");
}

}  // namespace
}  // namespace allot::cli::submit
