// The site's commands on a node, and processes that will not die.
#include "agent/cgroup_root.h"
#include "fixture.h"
#include "host/cgroups/cgroup_mounts.h"
#include "host/process/processes.h"

namespace allot::agent {
namespace {

class Upkeep : public AgentTest {
 public:
  Upkeep() { request.files.append = true; }

  // It can call `say WORDS` to add a line to the job's output, and `await FILE`.
  [[nodiscard]] SiteCommand shell(const std::string& script) const {
    return {"/bin/sh", "-c",
            "cd " + folder +
                R"(; say() { echo "$@" >> out; }; await() { until [ -e $1 ]; do sleep 0.01; done; };)" +
                script};
  }

  [[nodiscard]] pid_t pid_in(const std::string& name) const {
    await([&] { return host::read_small(folder + '/' + name).ends_with('\n'); });
    return std::stoi(host::read_small(folder + '/' + name));
  }

  static bool lives(pid_t pid) { return !host::name_living({pid}).empty(); }

  // Returns once the supervisor has had all that was sent to it before.
  void catch_up() const {
    auto sstat = attach(self.user);
    next<session::Attached>(sstat);
    ASSERT_TRUE(sstat.send(session::ToSupervisor{session::QueryUsage{}}));
    next<session::UsageReport>(sstat);
  }

  std::optional<std::string> complaint() { return inbox.await<report::Health>().complaint; }
};

TEST_F(Upkeep, ThePrologAndTheEpilogEncloseTheJob) {
  upkeep.prolog = shell("say $SLURM_SCRIPT_CONTEXT $SLURM_JOB_ID $SLURMD_NODENAME $SLURM_JOB_UID");
  upkeep.epilog = shell("say $SLURM_SCRIPT_CONTEXT $SLURM_JOB_EXIT_CODE $SLURM_JOB_EXIT_CODE2");
  launch("echo job; exit 3");
  const auto ended = await_end();
  EXPECT_EQ(output(), "prolog_slurmd 1 n1 " + std::to_string(::geteuid()) + "\njob\nepilog_slurmd 768 3:0\n");
  EXPECT_EQ(std::tie(ended.ending, ended.exit.code, ended.drain_reason), std::tuple(Ending::exited, 3, ""));
}

TEST_F(Upkeep, ThePrologGetsNeitherTheJobsEnvironmentNorTheDaemonsNorTheJobsCgroup) {
  context.environment = {"PATH=/users/own:/usr/bin", "LD_PRELOAD=/users/own.so", "SLURM_JOB_USER=forged"};
  request.labels.comment = "$(say ran)";
  upkeep.prolog = shell("env > env; cat /proc/self/cgroup > cgroup");
  launch("true");
  await_end();
  const std::string variables = host::read_small(folder + "/env");
  for (const char* absent : {"/users/own", "forged", "LD_", "STAND_IN"})
    EXPECT_EQ(variables.find(absent), std::string::npos) << variables;
  EXPECT_NE(variables.find("SLURM_JOB_COMMENT=$(say ran)\n"), std::string::npos) << variables;
  EXPECT_EQ(host::read_small(folder + "/cgroup"), host::read_small("/proc/self/cgroup"));
}

TEST_F(Upkeep, AFileNameThatIsTooLongFailsTheJobAndNotTheProlog) {
  request.name = std::string(1000, 'a');
  for (int count = 0; count < 1000; ++count) request.files.output += "%x";
  upkeep.prolog = upkeep.epilog = {"/bin/true"};
  launch("true");
  const auto ended = await_end();
  EXPECT_EQ(std::tie(ended.ending, ended.drain_reason), std::tuple(Ending::launch_failed, ""));
}

TEST_F(Upkeep, AFailedPrologStartsNothingAndAsksForADrain) {
  upkeep.prolog = shell(R"(yes | head -100000; printf 'no\033|scratch\n\n' >&2; exit 2)");
  upkeep.epilog = shell("say epilog; exit 1");
  launch("echo job");
  const auto ended = await_end();
  EXPECT_EQ(ended.ending, Ending::node_fault);
  EXPECT_EQ(ended.drain_reason, "prolog exited with status 2: no?/scratch");
  EXPECT_EQ(output(), "epilog\n");
}

TEST_F(Upkeep, AMissingEpilogAsksForADrainAndLeavesTheJobItsEnding) {
  upkeep.epilog = {"/no/epilog"};
  launch("true");
  const auto ended = await_end();
  EXPECT_TRUE(ended.ending == Ending::exited && ended.exit.ok());
  EXPECT_EQ(ended.drain_reason, "epilog exited with status 127: /no/epilog: No such file or directory");
}

TEST_F(Upkeep, ACommandThatTakesTooLongIsKilledWithItsGroup) {
  upkeep.command_timeout = 1s;
  upkeep.prolog = shell("sleep 1000 & echo $! > child; echo mounting; wait");
  launch("true");
  EXPECT_EQ(await_end().drain_reason, "prolog took over 1 s: mounting");
  await([&] { return !lives(pid_in("child")); });
}

TEST_F(Upkeep, ADaemonThatThePrologStartsIsNotTheJobs) {
  upkeep.prolog = shell("sleep 1000 & echo $! > daemon");
  upkeep.epilog = shell("grep -q '(sleep) [RSD]' /proc/$(cat daemon)/stat && kill $(cat daemon)");
  launch("true");
  EXPECT_EQ(await_end().drain_reason, "");
}

TEST_F(Upkeep, BothGoOnWithoutTheAgent) {
  upkeep.prolog = shell("say prolog; await first");
  upkeep.epilog = shell("say epilog; await second; say done");
  launch("echo job");
  await_output("prolog");
  agent.reset();
  write("first", "");
  await_output("epilog");
  start_agent();
  const Instant job_is_over = wall_clock();
  write("second", "");
  EXPECT_LE(await_end().time, job_is_over);
  EXPECT_EQ(output(), "prolog\njob\nepilog\ndone\n");
}

TEST_F(Upkeep, AHolderAndItsStepWaitForTheProlog) {
  request.kind = JobKind::attended;
  upkeep.prolog = shell("await go; say prolog");
  launch("");
  auto holder = attach(self.user);
  next<session::Attached>(holder);
  ASSERT_TRUE(holder.send(session::ToSupervisor{session::Hold{}}));
  grant_step();
  const auto srun = start_step("echo task >> out");
  catch_up();
  write("go", "");
  EXPECT_TRUE(inbox.await<report::StepEnded>().exit.ok());
  EXPECT_EQ(output(), "prolog\ntask\n");
  ASSERT_TRUE(holder.send(session::ToSupervisor{session::Finish{}}));
  EXPECT_EQ(await_end().ending, Ending::exited);
}

TEST_F(Upkeep, AWaitingSrunHearsThatThePrologFailed) {
  request.kind = JobKind::detached;
  upkeep.prolog = shell("await go; echo no disk; exit 1");
  launch("");
  grant_step();
  auto srun = start_step("echo task >> out");
  catch_up();
  write("go", "");
  EXPECT_EQ(next<session::Notice>(srun).line, "slurmstepd-n1: error: prolog exited with status 1: no disk");
  EXPECT_EQ(next<session::StepFinished>(srun).ending, Ending::launch_failed);
  EXPECT_EQ(await_end().ending, Ending::node_fault);
}

TEST_F(Upkeep, ACancelEndsTheStepsAtOnceAndLetsThePrologFinish) {
  upkeep.prolog = shell("await go; say prolog");
  upkeep.epilog = shell("say epilog");
  launch("echo job");
  grant_step();
  auto srun = start_step("echo task >> out");
  catch_up();
  order(order::Control{.stop = StopReason::cancelled});
  EXPECT_EQ(next<session::StepFinished>(srun).ending, Ending::stopped);
  write("go", "");
  EXPECT_EQ(await_end().ending, Ending::stopped);
  EXPECT_EQ(output(), "prolog\nepilog\n");
}

TEST_F(Upkeep, ThePrologOfACancelledJobIsKilledAfterTheGraceAndNotBlamed) {
  upkeep.prolog = shell("echo $$ > prolog; await never");
  launch("echo job", {}, 0s);
  const pid_t prolog = pid_in("prolog");
  order(order::Control{.stop = StopReason::cancelled});
  const auto ended = await_end();
  EXPECT_EQ(std::tie(ended.ending, ended.drain_reason), std::tuple(Ending::stopped, ""));
  EXPECT_FALSE(lives(prolog));
  EXPECT_EQ(output(), "");
}

TEST_F(Upkeep, TheAgentRunsTheEpilogOfASupervisorThatVanished) {
  upkeep.prolog = shell("echo $PPID > supervisor");
  upkeep.epilog = shell("echo job $SLURM_JOB_ID; exit 1");
  launch("echo $$ > script; exec sleep 1000");
  const pid_t script = pid_in("script");
  agent.reset();
  const pid_t supervisor = pid_in("supervisor");
  ::kill(supervisor, SIGKILL);
  await([&] { return !lives(supervisor); });
  start_agent();
  const auto ended = await_end();
  EXPECT_EQ(ended.ending, Ending::lost);
  EXPECT_EQ(ended.drain_reason, "epilog exited with status 1: job 1");
  EXPECT_FALSE(lives(script));
}

TEST_F(Upkeep, TheHealthCheckIsReportedWhenItChangesAndAfterEachBrief) {
  write("fault", "disk is full\n");
  upkeep.health_check = shell("! cat fault 2> /dev/null");
  order(order::Brief{upkeep});
  EXPECT_EQ(complaint(), "health check exited with status 1: disk is full");
  upkeep.health_interval = 1s;
  order(order::Brief{upkeep});
  EXPECT_EQ(complaint(), "health check exited with status 1: disk is full");
  std::filesystem::remove(folder + "/fault");
  EXPECT_EQ(complaint(), std::nullopt);
  write("fault", "fan\n");
  EXPECT_EQ(complaint(), "health check exited with status 1: fan");
  order(order::Brief{});
  EXPECT_EQ(complaint(), std::nullopt);
}

TEST_F(Upkeep, RebootsOnlyAMachineThatHasNotRestartedSince) {
  agent.reset();
  const std::string boot_id = start_agent().boot_id;
  order(order::Brief{{.reboot = shell("say stale")}});
  order(order::Reboot{"an earlier boot"});
  order(order::Brief{{.reboot = shell("say reboot $SLURMD_NODENAME")}});
  order(order::Reboot{boot_id});
  await_output("\n");
  EXPECT_EQ(output(), "reboot n1\n");
}

// A process in a frozen cgroup of version 1 does not die until it is thawed.
class Frozen : public Upkeep {
 public:
  void SetUp() override {
    const auto own = host::locate_cgroup("freezer", host::read_small("/proc/self/cgroup"),
                                         host::read_small("/proc/self/mountinfo"));
    std::error_code error;
    if (own) freezer_ = own->path + "/allot-test." + std::to_string(::getpid());
    if (!own || !std::filesystem::create_directory(freezer_, error)) GTEST_SKIP() << "there is no freezer";
    upkeep.unkillable_after = 1s;
    upkeep.prolog = shell("echo $PPID > supervisor");
    launch("sleep 1000 & echo $! > stuck; wait", {}, 0s);
    stuck = pid_in("stuck");
    await([&] { return host::name_living({stuck}).ends_with("(sleep)"); });
    ASSERT_TRUE(host::write_small(freezer_ + "/cgroup.procs", std::to_string(stuck)));
    ASSERT_TRUE(host::write_small(freezer_ + "/freezer.state", "FROZEN"));
    await([&] { return host::read_small(freezer_ + "/freezer.state") == "FROZEN\n"; });
  }

  void TearDown() override {
    if (stuck == 0) return;
    thaw();
    if (HasFailure()) order(order::Control{.stop = StopReason::cancelled});
    await([&] { return ::rmdir(freezer_.c_str()) == 0; });
  }

  void thaw() const { std::ignore = host::write_small(freezer_ + "/freezer.state", "THAWED"); }
  void expect_report() {
    EXPECT_EQ(inbox.await<report::Unkillable>().processes, std::to_string(stuck) + " (sleep)");
  }

  pid_t stuck = 0;

 private:
  std::string freezer_;
};

TEST_F(Frozen, AProcessThatOutlivesSigkillIsReportedAfterEachHello) {
  const Instant stopped = wall_clock();
  order(order::Control{.stop = StopReason::cancelled});
  expect_report();
  EXPECT_GE(wall_clock(), stopped + 1s);
  order(order::Enlist{});
  expect_report();
  agent.reset();
  start_agent();
  expect_report();
  thaw();
  EXPECT_EQ(await_end().ending, Ending::stopped);
}

TEST_F(Frozen, SoIsOneThatAVanishedSupervisorLeft) {
  ::kill(pid_in("supervisor"), SIGKILL);
  expect_report();
  thaw();
  EXPECT_EQ(await_end().ending, Ending::lost);
}

}  // namespace
}  // namespace allot::agent
