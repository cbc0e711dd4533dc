// The grace time of a preemption: who is signalled when it begins, and the stop at its end.
#include "fixture.h"

namespace allot::agent {
namespace {

// Says which signal came, takes a while over its checkpoint, and exits. It is no shell, so it can catch a
// signal that was ignored when it started.
constexpr std::string_view kProgram = R"(
import os, signal, sys, time
def save(number, frame):
    os.write(1, b"got %d\n" % number)
    time.sleep(0.6)
    os.write(1, b"saved\n")
    sys.exit(0)
for number in signal.SIGINT, signal.SIGUSR1, signal.SIGTERM:
    signal.signal(number, save)
os.write(1, b"ready\n")
while True:
    time.sleep(0.05)
)";

class GraceTest : public AgentTest {
 public:
  GraceTest() {
    request.files.append = true;
    write("train.py", std::string(kProgram));
  }

  void begin_grace(Millis length = 1h) const { order(order::Control{.grace_until = wall_clock() + length}); }

  report::RunEnded preempt(const std::string& script) {
    launch(script);
    await_output("ready");
    begin_grace();
    return await_end();
  }

  // The script tells of any signal that reaches it.
  wire::Connection start_program_as_step() {
    launch("for s in INT USR1 TERM; do trap \"echo script $s\" $s; done; echo script; " + until_file("end"));
    await_output("script\n");
    grant_step();
    auto srun = start_step("exec python3 train.py >> out");
    await_output("ready");
    return srun;
  }

  void end_script() {
    write("end", "");
    await_end();
  }

  static std::string until_file(const std::string& name) {
    return "until [ -e " + name + " ]; do sleep 0.05; done";
  }
};

class CheckpointTest : public GraceTest, public testing::WithParamInterface<std::tuple<int, const char*>> {};

TEST_P(CheckpointTest, IsWrittenWhole) {
  const auto& [signal, script] = GetParam();
  request.warning = Warning{signal};
  EXPECT_EQ(preempt(script).ending, Ending::exited);
  EXPECT_EQ(output(), "ready\ngot " + std::to_string(signal) + "\nsaved\n");
}

INSTANTIATE_TEST_SUITE_P(HoweverTheScriptStartsItsProgram, CheckpointTest,
                         testing::Combine(testing::Values(SIGINT, SIGUSR1),
                                          testing::Values("python3 train.py; true", "exec python3 train.py",
                                                          "python3 train.py & wait",
                                                          "python3 train.py | tee log",
                                                          "sh -c 'python3 train.py; true'; true",
                                                          "exec sh -c 'python3 train.py & wait'")));

TEST_F(GraceTest, LetsTheScriptGoOnAfterTheCheckpoint) {
  request.warning = Warning{SIGUSR1};
  EXPECT_TRUE(preempt("python3 train.py; echo copied").exit.ok());
  EXPECT_EQ(output(), "ready\ngot 10\nsaved\ncopied\n");
}

TEST_F(GraceTest, ReachesTheScriptsOwnTrap) {
  request.warning = Warning{SIGINT};
  EXPECT_EQ(preempt("trap 'exit 7' INT; sh -c 'echo ready; exec sleep 1000' & wait").exit.code, 7);
}

TEST_F(GraceTest, DoesNotLetAScriptGoOnWhoseProgramDiesOfIt) {
  request.warning = Warning{SIGUSR1};
  EXPECT_EQ(preempt("sh -c 'echo ready; exec sleep 1000'; echo next").exit.signal, SIGUSR1);
  EXPECT_EQ(output(), "ready\n");
}

TEST_F(GraceTest, SignalsOnlyTheShellWithB) {
  request.warning = Warning{SIGUSR1, 60s, true};
  EXPECT_EQ(preempt("trap 'kill $!; wait; exit 7' USR1; python3 train.py & wait").exit.code, 7);
  EXPECT_EQ(output(), "ready\ngot 15\nsaved\n");
}

TEST_F(GraceTest, SignalsOnlyTheStepIfThereIsOne) {
  request.warning = Warning{SIGINT};
  const auto srun = start_program_as_step();
  begin_grace();
  EXPECT_TRUE(inbox.await<report::StepEnded>().exit.ok());
  end_script();
  EXPECT_EQ(output(), "script\nready\ngot 2\nsaved\n");
}

TEST_F(GraceTest, SendsStepsSigtermIfNoSignalWasAskedFor) {
  const auto srun = start_program_as_step();
  begin_grace();
  inbox.await<report::StepEnded>();
  end_script();
  EXPECT_EQ(output(), "script\nready\ngot 15\nsaved\n");
}

TEST_F(GraceTest, EndsOnTimeWithoutTheDaemon) {
  launch("exec python3 train.py");
  await_output("ready");
  const Instant end = wall_clock() + 300ms;
  order(order::Control{.grace_until = end});
  agent.reset();
  await_output(" DUE TO PREEMPTION ***\ngot 15\nsaved\n");
  EXPECT_TRUE(output().starts_with("ready\nslurmstepd-n1: error: *** JOB 1 ON n1 CANCELLED AT 2"))
      << output();
  start_agent();
  const auto ended = await_end();
  EXPECT_EQ(ended.ending, Ending::stopped);
  EXPECT_GE(ended.time, end);
}

TEST_F(GraceTest, SignalsOnceEvenAcrossARestart) {
  request.warning = Warning{SIGUSR1, 60s, true};
  launch("trap 'echo warned' USR1; trap 'exit 7' USR2; echo ready; " + until_file("end"));
  await_output("ready");
  const order::Control grace{.grace_until = wall_clock() + 1h};
  order(grace);
  await_output("warned");
  agent.reset();
  start_agent();
  launch("", grace);
  order(grace);
  order(change::Signal{SIGUSR2, SignalScope::batch_shell});
  EXPECT_EQ(await_end().exit.code, 7);
  EXPECT_EQ(output(), "ready\nwarned\n");
}

TEST_F(GraceTest, StopsAProgramThatOutlivesItsScriptAndTheGrace) {
  request.warning = Warning{SIGUSR1};
  launch("trap exit USR1; (trap : USR1; echo ready; while :; do sleep 0.05; done) & wait");
  await_output("ready");
  begin_grace(1s);
  EXPECT_EQ(await_end().ending, Ending::stopped);
  EXPECT_NE(output().find("DUE TO PREEMPTION"), std::string::npos);
}

}  // namespace
}  // namespace allot::agent
