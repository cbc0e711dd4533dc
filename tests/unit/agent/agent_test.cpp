// How runs start and end.
#include "fixture.h"

namespace allot::agent {
namespace {

TEST_F(AgentTest, EndsAJobAtItsDueTimeWithoutTheDaemon) {
  launch("echo ready; exec sleep 1000");
  await_output("ready");
  const Instant due = wall_clock() + 300ms;
  order(order::Control{due});
  agent.reset();
  await_output(" DUE TO TIME LIMIT ***\n");
  EXPECT_TRUE(output().starts_with("ready\nslurmstepd-n1: error: *** JOB 1 ON n1 CANCELLED AT 2"));

  EXPECT_EQ(start_agent().runs, std::vector{kRun});
  EXPECT_EQ(inbox.await<report::StepEnded>().ending, Ending::stopped);
  const auto ended = await_end();
  EXPECT_EQ(ended.ending, Ending::time_limit);
  EXPECT_EQ(ended.exit.signal, SIGTERM);
  EXPECT_GE(ended.time, due);
}

TEST_F(AgentTest, KillsWhatOutlastsTheGrace) {
  launch("trap '' TERM; echo ready; sleep 1000", {}, 1s);
  await_output("ready");
  const Instant stopped = wall_clock();
  order(order::Control{.stop = StopReason::cancelled});
  const auto ended = await_end();
  EXPECT_EQ(ended.ending, Ending::stopped);
  EXPECT_EQ(ended.exit.signal, SIGKILL);
  EXPECT_GE(ended.time, stopped + 1s);
}

TEST_F(AgentTest, GivesTheScriptsChildrenTheirGraceToo) {
  launch("(trap 'sleep 0.2; echo saved; exit' TERM; echo ready; while :; do sleep 0.1; done) & wait");
  await_output("ready");
  order(order::Control{.stop = StopReason::requeued});
  await_end();
  EXPECT_NE(output().find("DUE TO JOB REQUEUE"), std::string::npos);
  EXPECT_TRUE(output().ends_with("saved\n"));
}

TEST_F(AgentTest, WarnsTheShellBeforeTheLimit) {
  request.warning = Warning{SIGUSR1, 600s, true};
  launch("trap 'exit 4' USR1; echo ready; sleep 1000 & wait");
  await_output("ready");
  const Instant warning_time = wall_clock() + 200ms;
  order(order::Control{warning_time + 600s});
  const auto ended = await_end();
  EXPECT_EQ(ended.ending, Ending::exited);
  EXPECT_EQ(ended.exit.code, 4);
  EXPECT_GE(ended.time, warning_time);
}

TEST_F(AgentTest, StartsNothingForALaunchThatIsAlreadyStopped) {
  launch("echo ran", {.stop = StopReason::cancelled});
  EXPECT_EQ(await_end().ending, Ending::stopped);
  EXPECT_EQ(output(), "");
}

TEST_F(AgentTest, GivesTheSitesVariablesToWhoeverLacksThem) {
  site_variables = {"SCRATCH=/work", "OWN=site", "EMPTY=site", "SLURM_JOB_ID=site"};
  context.environment.insert(context.environment.end(), {"OWN=job", "EMPTY="});
  request.files.append = true;
  const std::string show = R"(echo "$SCRATCH,$OWN,$EMPTY,$SLURM_JOB_ID" >> out)";
  launch(show + "; sleep 1000");
  await_output("\n");
  context.environment.clear();
  grant_step();
  const auto srun = start_step(show);
  inbox.await<report::StepEnded>();
  EXPECT_EQ(output(), "/work,job,,1\n/work,site,site,site\n");
}

TEST_F(AgentTest, KeepsAnEndingUntilItIsToldToForget) {
  request.files.append = true;
  launch("echo ran; exit 3");
  await_end();
  agent.reset();
  start_agent();
  launch("echo ran; exit 3");
  EXPECT_EQ(await_end().exit.code, 3);
  order(order::Forget{});
  agent.reset();
  EXPECT_TRUE(start_agent().runs.empty());
  EXPECT_EQ(output(), "ran\n");
}

TEST_F(AgentTest, StopsAnAllocationWhoseHolderLeaves) {
  request.kind = JobKind::attended;
  launch("");
  auto stranger = attach(UserId{::geteuid() + 1});
  EXPECT_EQ(next<session::Failed>(stranger).message, "Access/permission denied");
  {
    auto holder = attach(self.user);
    next<session::Attached>(holder);
    ASSERT_TRUE(holder.send(session::ToSupervisor{session::Hold{}}));
  }
  EXPECT_EQ(await_end().ending, Ending::stopped);
}

TEST_F(AgentTest, RunsOnlyTheTasksThatWereGranted) {
  request.kind = JobKind::detached;
  launch("");
  auto early = start_step("true");
  next<session::Failed>(early);
  grant_step();
  auto greedy = start_step("true", 2);
  EXPECT_EQ(next<session::Notice>(greedy).line,
            "slurmstepd-n1: error: the step has 1 tasks on n1, and not 2");
  EXPECT_EQ(next<session::StepFinished>(greedy).ending, Ending::launch_failed);
}

TEST_F(AgentTest, KeepsOutputForAReaderThatComesAfterTheJobHasEnded) {
  request.kind = JobKind::detached;
  launch("");
  grant_step();
  // Writes until every buffer on the way is full, and notes how much that was.
  auto srun = start_step("dd if=/dev/zero bs=4096 oflag=nonblock");
  EXPECT_EQ(inbox.await<report::StepEnded>().exit.code, 1);
  order(order::Control{.stop = StopReason::cancelled});
  await_end();

  std::size_t bytes = 0;
  session::FromSupervisor message;
  while (!std::holds_alternative<session::StepFinished>(message)) {
    message = srun.receive<session::FromSupervisor>(kPatience).value();
    if (const auto* more = std::get_if<session::Output>(&message)) bytes += more->bytes.size();
  }
  EXPECT_NE(output().find('\n' + std::to_string(bytes) + " bytes"), std::string::npos) << output() << bytes;
}

}  // namespace
}  // namespace allot::agent
