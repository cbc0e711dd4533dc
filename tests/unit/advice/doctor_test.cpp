// What needs a record, samples or other jobs. test_doctor_logs.py has what a log shows by itself.
#include "advice/doctor/doctor.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "advice/doctor/catalogue.h"
#include "advice/doctor/logs/transcript.h"
#include "advice/secrets.h"
#include "base/text/strings.h"
#include "model/hosts/rules.h"
#include "runs.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using advice::Health;
using Names = std::vector<std::string>;

struct Visit {
  advice::Surroundings surroundings{.now = kStart + 1h};

  [[nodiscard]] advice::Diagnosis of(HistoryRow row, const std::string& log = "working\n") const {
    return advice::Doctor{surroundings}.examine(
        {.record = std::move(row), .logs = {{"/w/log", log.size(), kStart, log}}});
  }
  [[nodiscard]] Names names(HistoryRow row, const std::string& log = "working\n") const {
    Names found;
    for (const advice::Finding& each : of(std::move(row), log).findings) found.push_back(each.name);
    return found;
  }
};

HistoryRow edited(HistoryRow row, const std::function<void(JobRequest&)>& edit) {
  auto submission = std::make_shared<Submission>(*row.job.submission);
  edit(submission->request);
  row.job.submission = std::move(submission);
  return row;
}

MadeUp failed(int code = 1) { return {.state = JobState::failed, .exit = {code}}; }
MadeUp timed_out() {
  return {.state = JobState::timeout, .exit = {0, 15}, .seconds = 120, .limit_minutes = 2};
}

TEST(Doctor, NeverAdvisesMoreThanThePartitionGives) {
  Visit visit;
  Site& site = visit.surroundings.site;
  site.nodes = {{.name = "n1", .memory_mib = 1500}};
  site.partitions = {{.name = "main", .nodes = {"n1"}, .max_time = 3min}};
  const auto remedy = [&](const MadeUp& run) { return visit.of(run.row()).findings.at(0).remedy; };
  EXPECT_TRUE(remedy({.state = JobState::out_of_memory})
                  .starts_with("Ask for all that a node can give, with --mem=1500M"));
  EXPECT_TRUE(remedy({.state = JobState::out_of_memory, .limit_mib = 1500}).starts_with("It had all"));
  EXPECT_TRUE(remedy(timed_out()).starts_with("Raise the limit, as with --time=0:03:00"));
  site.partitions[0].max_time = 2min;
  EXPECT_TRUE(remedy(timed_out()).starts_with("Its partition allows no more"));
}

TEST(Catalogue, NamesOnlyItsOwnProblemsAsConsequences) {
  for (const KnownProblem& problem : advice::catalogue()) {
    for (const std::string& name : problem.explains)
      EXPECT_NE(named(advice::catalogue(), name), nullptr) << problem.name << ": " << name;
  }
}

TEST(Doctor, MemoryThatClimbsToTheKillIsALeakAndMemoryThatLevelsOffIsNot) {
  MadeUp run{
      .state = JobState::out_of_memory, .exit = {137}, .mib = [](int time) { return 100 + (9 * time); }};
  EXPECT_EQ(Visit{}.names(run.row()), Names{"memory-leak"});
  EXPECT_EQ(Visit{}.of(run.row()).findings[0].remedy.find("--mem="), std::string::npos);
  run.mib = [](int time) { return time < 100 ? std::min(700, 30 * time) : 1000; };
  EXPECT_EQ(Visit{}.names(run.row()), Names{"out-of-memory"});
  EXPECT_NE(Visit{}.of(run.row()).findings[0].remedy.find("--mem=2000M"), std::string::npos);
}

TEST(Doctor, AKillIsBlamedOnMemoryOnlyIfThePeakAgrees) {
  MadeUp run = failed(137);
  EXPECT_NE(Visit{}.of(run.row()).findings[0].cause.find("sender is unknown"), std::string::npos);
  run.mib = [](int) { return 990; };
  EXPECT_NE(Visit{}.of(run.row()).findings[0].cause.find("out of memory"), std::string::npos);
}

TEST(Doctor, AJobThatWasIdleAtItsLimitHungAndABusyOneDidNot) {
  MadeUp run = timed_out();
  EXPECT_EQ(Visit{}.names(run.row()), Names{"time-limit"});
  run.busy_cpus = [](int time) { return time < 30 ? 1 : 0; };
  EXPECT_EQ(Visit{}.names(run.row()), Names{"hang"});
}

TEST(Doctor, RanksThatSpinAfterOneHasDiedAreNotGivenMoreTime) {
  const std::string death = "step 7\nsrun: error: n2: task 3: Exited with exit code 1\n";
  HistoryRow row = timed_out().row();
  row.steps = {{.state = JobState::cancelled, .end = row.job.outcome->time, .exit = {0, 15}}};
  EXPECT_EQ(Visit{}.names(row, death), Names{"dead-rank"});
  EXPECT_EQ(Visit{}.names(row, death + "step 8\nstep 9\n"), Names{"time-limit"});
}

TEST(Doctor, AnEmptyLogOfABusyJobWasBufferedAndThatOfAHungOneWasNot) {
  MadeUp run = timed_out();
  EXPECT_EQ(Visit{}.names(run.row(), ""), (Names{"time-limit", "buffered-output"}));
  run.busy_cpus = [](int) { return 0; };
  EXPECT_EQ(Visit{}.names(run.row(), ""), Names{"hang"});
}

TEST(Doctor, SeesIdleCpusAndGpusButNotAShortSerialPhase) {
  EXPECT_EQ(Visit{}.names(MadeUp{.cpus = 8}.row()), Names{"idle-cpus"});
  EXPECT_EQ(Visit{}.of(MadeUp{.cpus = 8}.row()).verdict, Health::healthy);
  EXPECT_EQ(Visit{}.names(MadeUp{.cpus = 8, .busy_cpus = [](int time) { return time < 70 ? 1 : 7.5; }}.row()),
            Names{});
  EXPECT_EQ(Visit{}.names(MadeUp{.gpus = 1}.row()), Names{"idle-gpus"});
  EXPECT_EQ(Visit{}.names(MadeUp{.gpus = 4, .busy_gpus = 0.9}.row()), Names{"idle-gpus"});
  EXPECT_EQ(Visit{}.names(MadeUp{.gpus = 2, .busy_gpus = 1.5}.row()), Names{});
}

TEST(Doctor, TellsASerialJobOfAFasterNode) {
  Visit visit;
  visit.surroundings.site.nodes = {{.name = "n1", .features = {"ib"}, .clock_mhz = 2300},
                                   {.name = "n2", .features = {"ib", "fast"}, .clock_mhz = 3100}};
  EXPECT_NE(visit.of(MadeUp{}.row()).findings.at(0).remedy.find("--constraint=fast"), std::string::npos);
  EXPECT_EQ(visit.names(MadeUp{.node = "n2"}.row()), Names{});
  EXPECT_EQ(visit.names(MadeUp{.cpus = 2, .busy_cpus = [](int) { return 2; }}.row()), Names{});
}

TEST(Doctor, BlamesANodeOnlyIfJobsFailThereAndNotElsewhere) {
  Visit visit;
  const auto others = [&](std::uint32_t users, JobState elsewhere) {
    visit.surroundings.others.clear();
    for (std::uint32_t id = 2; id < 10; ++id) {
      const MadeUp other{id, 1000 + (id / 2 % users), "sim", id % 2 == 0 ? "n1" : "n2",
                         id % 2 == 0 ? JobState::failed : elsewhere};
      visit.surroundings.others.push_back(other.row().job);
    }
    return visit.names(failed().row());
  };
  EXPECT_EQ(others(3, JobState::completed), Names{"bad-node"});
  EXPECT_EQ(others(1, JobState::completed), Names{"bad-node"});
  EXPECT_EQ(visit.names(failed().row(), "ModuleNotFoundError: x\n"), (Names{"package-missing", "bad-node"}));
  EXPECT_EQ(others(1, JobState::failed), Names{"unknown"});
}

TEST(Doctor, KeepsTheExceptionsOfAnArrayApart) {
  std::vector<HistoryRow> tasks;
  for (const std::uint32_t task : {1, 2, 3})
    tasks.push_back(MadeUp{.id = task, .state = JobState::failed, .exit = {1}, .task = task}.row());
  const auto with_log = [](const HistoryRow& row, std::size_t /*window_bytes*/) {
    const std::string log = std::string("Traceback (most recent call last):\n") +
                            (row.job.id == JobId{2} ? "OSError: x" : "KeyError: x");
    return advice::Patient{.record = row, .logs = {{"/w/log", log.size(), kStart, log}}};
  };
  const Visit visit;
  const auto findings = advice::Doctor{visit.surroundings}.examine(tasks, with_log).findings;
  EXPECT_EQ(findings.at(0).tasks.to_string() + ' ' + findings.at(1).tasks.to_string(), "1,3 2");
}

TEST(Censor, TakesOutPasswordsAndLeavesPlainWords) {
  const advice::Censor censor{{"DB_PASSWORD=hunter"}, "SORT_KEY=sample MAX_TOKENS=100000 API_KEY=abc123def"};
  EXPECT_EQ(censor("sample 100000 hunter abc123def"), "sample 100000 [left-out] [left-out]");
  EXPECT_EQ(censor("mysql -h db -pSesame; curl -s -u bob:Sesame x; wandb login 0a1b; mkdir -p out"),
            "mysql -h db -p[left-out] curl -s -u bob:[left-out] x; wandb login [left-out] mkdir -p out");
}

TEST(Doctor, AnEarlierAttemptsLinesDoNotCount) {
  HistoryRow row = edited(MadeUp{}.row(), [](JobRequest& request) { request.files.append = true; });
  const std::string log =
      "a.sh: line 3: foo: command not found\nslurmstepd: error: *** JOB 1 ON n1 CANCELLED AT 1 DUE TO "
      "PREEMPTION ***\n";
  EXPECT_EQ(Visit{}.names(row, log), Names{"command-not-found"});
  row.job.attempt = 1;
  EXPECT_EQ(Visit{}.names(row, log), Names{});
}

TEST(Doctor, APathThatOnlyThisHostHasIsNotMountedOnTheNode) {
  Visit visit;
  const std::string log = "cat: /project/in.dat: No such file or directory\n";
  EXPECT_EQ(visit.names(failed().row(), log), Names{"file-missing"});
  visit.surroundings.had_path = [](const std::string& path, Instant) { return path == "/project/in.dat"; };
  EXPECT_EQ(visit.names(failed().row(), log), Names{"folder-not-on-node"});
}

TEST(Doctor, APathOnAFileSystemThatTheNodeLacksIsSaidToBeSo) {
  Visit visit;
  HostRules rules{.file_systems = {{.name = "project", .path = "/project", .nodes = {"login"}},
                                   {.name = "home", .path = "/home", .nodes = {"login", "n1"}}}};
  visit.surroundings.site.host_rules = std::make_shared<const HostRules>(rules);
  for (const char* log :
       {"cat: /project/in.dat: No such file or directory\n", "sh: 1: cd: can't cd to /project\n"})
    EXPECT_EQ(visit.names(failed().row(), log), Names{"folder-not-on-node"}) << log;
  EXPECT_EQ(visit.names(failed().row(), "cat: /home/in.dat: No such file or directory\n"),
            Names{"file-missing"});

  rules.rehearsed = true;
  visit.surroundings.site.host_rules = std::make_shared<const HostRules>(rules);
  EXPECT_EQ(visit.names(failed().row(), "cat: /project/in.dat: No such file or directory\n"),
            Names{"file-missing"});
}

TEST(Doctor, ASitesProblemHoldsOnlyWithinItsLimits) {
  Visit visit;
  visit.surroundings.site.nodes = {{.name = "n1", .features = {"zen3"}}};
  visit.surroundings.payload = {
      "#!/bin/sh\nmodule load mpi/OpenMPI/4.1.1-GCC-11.2.0\n./Solver\n", {}, {{"LOADEDMODULES=FFTW/3.3"}}};
  const auto holds = [&](KnownProblem problem) {
    problem.name = "ours";
    problem.texts = {"flux is (negative)"};
    visit.surroundings.site.problems = {std::move(problem)};
    return visit.names(failed().row(), "3: flux is (negative)\n") == Names{"ours"};
  };
  EXPECT_TRUE(holds({.partitions = {"gpu", "main"},
                     .features = {"zen3"},
                     .programs = {"solver"},
                     .modules = {"gcc/11.2.0", "OpenMPI", "FFTW"}}));
  EXPECT_FALSE(holds({.partitions = {"gpu"}}));
  EXPECT_FALSE(holds({.features = {"zen2"}}));
  EXPECT_FALSE(holds({.programs = {"mardyn"}}));
  EXPECT_FALSE(holds({.modules = {"OpenMPI/4.1.1", "GCC/11.2"}}));
  EXPECT_FALSE(holds({.until = kStart - 1h}));
  EXPECT_FALSE(holds({.since = kStart + 1h}));
}

TEST(Doctor, GroupsAnArrayByFirstCause) {
  std::vector<HistoryRow> tasks;
  for (std::uint32_t task = 0; task < 10; ++task) {
    MadeUp run = task < 3 ? failed(139) : MadeUp{};
    if (task == 9) run.state = JobState::out_of_memory;
    run.id = 2 + task;
    run.task = task;
    tasks.push_back(run.row());
  }
  const advice::Surroundings surroundings;
  const auto diagnosis = advice::Doctor{surroundings}.examine(
      tasks, [](const HistoryRow& row, std::size_t) { return advice::Patient{row}; });
  EXPECT_EQ(diagnosis.summary, "Of the 10 tasks of array 1, 4 failed and 6 completed.");
  ASSERT_EQ(diagnosis.findings.size(), 2U);
  EXPECT_EQ(diagnosis.findings[0].name + diagnosis.findings[0].tasks.to_string(), "segfault0-2");
  EXPECT_EQ(diagnosis.findings[1].name + diagnosis.findings[1].tasks.to_string(), "out-of-memory9");
}

TEST(Doctor, TasksShareAFileUnlessItVariesOrTheyAppend) {
  const auto with = [](const JobFiles& files) {
    return Visit{}.names(
        edited(MadeUp{.task = 3}.row(), [&](JobRequest& request) { request.files = files; }));
  };
  EXPECT_EQ(with({.output = "%A.out"}), Names{"shared-output"});
  EXPECT_EQ(with({.output = "%A_%a.out"}), Names{});
  EXPECT_EQ(with({.output = "all.out", .append = true}), Names{});
}

TEST(Doctor, NoByteOfALogReachesTheFindingsAsAControlCharacter) {
  const advice::Surroundings surroundings;
  const advice::Doctor doctor{surroundings};
  EXPECT_TRUE(rc::check([&](const std::string& before, const std::string& after) {
    const std::string log = before + "\x1b[31mfoo\x1b]0;x\x07\x9b: command not found" + after;
    const auto diagnosis =
        doctor.examine({.exit = ExitStatus{1}, .logs = {{"\x1b[2J", log.size(), kStart, log}}});
    RC_ASSERT(diagnosis.verdict == Health::failed && !diagnosis.findings.empty());
    for (const std::string& quote : diagnosis.findings[0].quotes)
      RC_ASSERT(quote == printable(quote) && quote == advice::plain_text(quote));
  }));
}

}  // namespace
}  // namespace allot::test
