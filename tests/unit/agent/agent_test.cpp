// The agent with the real supervisor, and this file as its controller. That allows time limits and grace
// periods far shorter than any that a user can ask for.
#include "agent/agent.h"

#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <mutex>
#include <thread>

#include "host/files.h"
#include "wire/connection.h"
#include "wire/session.h"

namespace allot::agent {
namespace {

namespace session = wire::session;
using namespace std::chrono_literals;

constexpr Seconds kPatience{60};
constexpr RunId kRun{JobId{1}};

class Inbox final : public wire::ReportSink {
 public:
  void send(Report report) override {
    const std::lock_guard lock{mutex_};
    reports_.push_back(std::move(report));
    arrived_.notify_all();
  }

  // Skips reports of other kinds.
  template <class Body>
  Body await() {
    std::unique_lock lock{mutex_};
    while (arrived_.wait_for(lock, kPatience, [&] { return !reports_.empty(); })) {
      const Report report = std::move(reports_.front());
      reports_.pop_front();
      if (const auto* body = std::get_if<Body>(&report.body)) return *body;
    }
    throw std::runtime_error{"the report did not come"};
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Report> reports_;
};

class AgentTest : public testing::Test {
 public:
  AgentTest() {
    folder = ::mkdtemp(folder.data());
    request.work_dir = folder;
    request.files.output = "out";
    start_agent();
  }

  ~AgentTest() override {
    if (launched_ && !ended_) {
      if (!agent) start_agent();
      order(order::Control{.stop = StopReason::cancelled, .kill_at_once = true});
      await_end();
    }
    agent.reset();
    std::filesystem::remove_all(folder);
  }

  report::Hello start_agent() {
    agent = Agent::start({folder + "/spool", ALLOT_SUPERVISOR, "/no/socket", {"n1"}}, inbox).value();
    return inbox.await<report::Hello>();
  }

  void order(decltype(Order::body) body) const { agent->send({{"n1", kRun, std::move(body)}}); }

  void launch(const std::string& script, order::Control control = {}, Seconds kill_wait = 1000s) {
    const auto submission = std::make_shared<Submission>(Submission{kRun.job, self, wall_clock(), request});
    const Job job{
        .id = kRun.job, .submission = submission, .run = allot::Run{wall_clock() - 1h, "main", placement}};
    const Payload payload{"#!/bin/bash\n" + script, {}, context};
    order(order::Launch{job, control, "test", kill_wait, std::make_shared<Payload>(payload)});
    launched_ = true;
  }

  report::RunEnded await_end() {
    ended_ = true;
    return inbox.await<report::RunEnded>();
  }

  [[nodiscard]] std::string output() const { return host::read_small(folder + "/out"); }

  static void await(const std::function<bool()>& condition) {
    for (const auto deadline = wall_clock() + kPatience; !condition(); std::this_thread::sleep_for(5ms)) {
      if (wall_clock() > deadline) throw std::runtime_error{"waited in vain"};
    }
  }

  void await_output(const char* text) const {
    await([&] { return output().find(text) != std::string::npos; });
  }

  [[nodiscard]] wire::Connection attach(UserId user) const {
    std::array<int, 2> ends{};
    ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    agent->attach({user}, {kRun, "n1"}, Fd{ends[0]});
    return wire::Connection{Fd{ends[1]}};
  }

  template <class Message>
  static Message next(wire::Connection& connection) {
    return std::get<Message>(connection.receive<session::FromSupervisor>(kPatience).value());
  }

  wire::Connection start_step(const std::string& script, std::uint32_t tasks = 1) const {
    auto srun = attach(self.user);
    next<session::Attached>(srun);
    const session::Task task{.output = {session::Route::Kind::relay},
                             .error = {session::Route::Kind::file, "out"}};
    const session::StartTasks start{StepId{0}, {"sh", "-c", script}, {tasks, task}, context, folder};
    EXPECT_TRUE(srun.send(session::ToSupervisor{start}));
    return srun;
  }

  void grant_step() { order(order::GrantStep{{.run = kRun, .placement = placement}}); }

  const Identity self{UserId{::geteuid()}, GroupId{::getegid()}};
  const Placement placement{{"n1", 1, IndexSet::range(0, 0), 500}};
  const ProcessContext context{{"PATH=/usr/bin:/bin"}};
  std::string folder = "/tmp/allot-agent-test.XXXXXX";
  JobRequest request;
  Inbox inbox;
  std::unique_ptr<Agent> agent;

 private:
  bool launched_ = false;
  bool ended_ = false;
};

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
