// The controller with its real threads and store, and a node that the test speaks for.
#include "controller/controller.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "base/os/fd.h"
#include "controller/mailbox.h"
#include "model/hosts/rules.h"
#include "wire/monitor.h"

namespace allot::controller {
namespace {

using namespace std::chrono_literals;
namespace call = wire::call;

constexpr UserId kAlice{1000};
constexpr UserId kBob{1001};

template <class Item>
Item next_from(Mailbox<Item>& mailbox) {
  return mailbox.take(1, wall_clock() + 60s)->at(0);
}

struct Answer final : wire::ReplySink {
  void finish(const wire::Reply& reply) override { replies.post(reply); }
  void send_part(const wire::Reply& reply, std::function<void()> then) override {
    replies.post(reply);
    then();
  }
  Mailbox<wire::Reply> replies;
};

struct FakeNode final : wire::OrderSink {
  void describe(std::vector<wire::NodeState>& /*nodes*/) override {}
  void send(std::vector<Order> orders) override {
    for (Order& order : orders) {
      if (auto* launch = std::get_if<order::Launch>(&order.body)) launches.post(std::move(*launch));
    }
  }
  Mailbox<order::Launch> launches;
};

// While it lasts, no file of this process can be written.
class FullDisk {
 public:
  FullDisk() {
    std::signal(SIGXFSZ, SIG_IGN);
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit none{0, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &none);
  }
  ~FullDisk() { ::setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

class ControllerTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(::mkdtemp(folder.data()), nullptr);
    restart();
  }
  void TearDown() override {
    controller.reset();
    std::filesystem::remove_all(folder);
  }

  void restart(std::vector<RunId> on_node = {}, bool with_hello = true) {
    controller.reset();
    store.reset();
    store = store::Store::open(folder + "/allot.db").value();
    controller = Controller::open(*store, site, [] {}).value();
    if (with_hello) controller->send({"n1", report::Hello{"boot", std::move(on_node)}});
    ASSERT_TRUE(controller->start(node, {}));
  }

  std::shared_ptr<Answer> begin(wire::Call call, UserId caller = kAlice) {
    auto answer = std::make_shared<Answer>();
    controller->call({caller}, std::move(call), answer);
    return answer;
  }
  template <class Expected>
  Expected ask(wire::Call call, UserId caller = kAlice) {
    return std::get<Expected>(next_from(begin(std::move(call), caller)->replies));
  }

  static call::Submit batch(std::uint64_t token = 0) {
    return {token,
            {.name = "job", .work_dir = "/", .labels = {.submit_line = "sbatch --wrap secret"}},
            {"#!/bin/sh\n"}};
  }
  JobId submit(call::Submit what = batch()) { return ask<wire::Submitted>(std::move(what)).job; }
  void report_end(JobId id, int code) {
    controller->send({"n1", report::RunEnded{{id}, wall_clock(), Ending::exited, {code}}});
  }
  Job settled(JobId id) { return ask<wire::JobReached>(call::AwaitJob{id}).job; }
  std::vector<wire::QueueRow> queue(UserId caller = kAlice) {
    return ask<wire::QueueRows>(call::QueryQueue{}, caller).rows;
  }

  template <class Expected>
  Expected monitor(wire::monitor::Query query) {
    const call::Monitor question{std::make_shared<const wire::monitor::Query>(std::move(query))};
    return std::get<Expected>(ask<wire::Monitored>(question).answer->body);
  }
  std::vector<HistoryPoint> history_of(const std::string& name) {
    return monitor<HistorySeries>({wire::monitor::AskHistory{name}}).points;
  }

  Site site{.name = "test",
            .nodes = {{.name = "n1", .memory_mib = 1000}},
            .partitions = {{"main", {"n1"}, {}, 1000}}};
  std::string folder = testing::TempDir() + "allot-controller-XXXXXX";
  FakeNode node;
  std::unique_ptr<store::Store> store;
  std::unique_ptr<Controller> controller;
};

TEST_F(ControllerTest, AnAcknowledgedJobIsInTheQueueAndTheHistory) {
  submit();
  const JobId second = submit();
  EXPECT_EQ(next_from(node.launches).payload->script, "#!/bin/sh\n");
  EXPECT_EQ(queue().at(1).job.wait->cause, Cause::resources);
  EXPECT_EQ(ask<wire::HistoryRows>(HistoryQuery{}).rows.at(1).job.id, second);
  EXPECT_EQ(ask<wire::ClusterState>(call::QueryCluster{}).nodes.at(0).allocated_cpus, 1U);
}

TEST_F(ControllerTest, TheNodesHaveAHistoryFromTheFirstQuestion) {
  EXPECT_EQ(history_of("n1").back().nodes_up, 100U);
  EXPECT_EQ(history_of("").back().memory_mib, 1000U);
  const wire::monitor::Query stranger{wire::monitor::AskHistory{"n9"}};
  EXPECT_EQ(ask<Refusal>(call::Monitor{std::make_shared<const wire::monitor::Query>(stranger)})
                .rejections.at(0)
                .cause,
            Cause::unknown_node);
}

TEST_F(ControllerTest, OnAFullDiskTheHistoryAndTheStatisticsStillAnswer) {
  const FullDisk full;
  std::ignore = ask<Refusal>(batch());
  EXPECT_EQ(history_of("n1").back().memory_mib, 1000U);
  const Diagnostics counts = monitor<wire::monitor::Metrics>({wire::monitor::AskMetrics{}}).since_start;
  EXPECT_GE(counts.failed_commits, 1U);
  EXPECT_EQ(counts.jobs_submitted, 0U);
}

TEST_F(ControllerTest, ARepeatedSubmissionIsOneJob) {
  const auto first = begin(batch(42));
  const JobId id = submit(batch(42));
  EXPECT_EQ(std::get<wire::Submitted>(next_from(first->replies)).job, id);
  restart({{id}});
  EXPECT_EQ(submit(batch(42)), id);
  EXPECT_EQ(queue().size(), 1U);
}

TEST_F(ControllerTest, ALaunchThatTheNodeNeverGotIsSentAgain) {
  const JobId id = submit();
  EXPECT_EQ(next_from(node.launches).job.id, id);
  restart();
  EXPECT_EQ(next_from(node.launches).job.run_id(), RunId{id});
}

TEST_F(ControllerTest, OthersSeeNeitherScriptNorCommandLine) {
  const JobId id = submit();
  EXPECT_EQ(ask<Refusal>(call::QueryPayload{id}, kBob).rejections[0].cause, Cause::access_denied);
  EXPECT_EQ(queue(kBob).at(0).job.request().labels.submit_line, "");
  EXPECT_EQ(ask<wire::HistoryRows>(HistoryQuery{}, kBob).rows.at(0).job.request().labels.submit_line, "");
  EXPECT_EQ(queue().at(0).job.request().labels.submit_line, "sbatch --wrap secret");
  EXPECT_EQ(ask<Payload>(call::QueryPayload{id}).script, "#!/bin/sh\n");
  EXPECT_EQ(ask<Refusal>(call::Shutdown{}).rejections[0].cause, Cause::access_denied);
}

TEST_F(ControllerTest, AUserSeesOnlyTheirOwnOffences) {
  site.nodes.push_back({.name = "login", .role = NodeRole::login});
  site.host_rules = std::make_shared<const HostRules>(HostRules{.guard = LoginGuard{.block_after = 1}});
  restart();
  const Offence offence{.user = kAlice, .time = wall_clock(), .serial = 1, .throttled = true};
  controller->send({"login", report::Offended{std::make_shared<const Offence>(offence)}});
  submit();  // which is answered after that report is stored
  const auto entries_for = [&](UserId reader) {
    const auto count = [](const NodeStatus& status) {
      return status.guard->offences.size() + status.guard->blocks.size();
    };
    return std::pair{count(ask<wire::ClusterState>(call::QueryCluster{}, reader).nodes.at(1).status),
                     count(ask<wire::SnapshotPart>(call::QuerySnapshot{false}, reader).head->nodes.at(1))};
  };
  EXPECT_EQ(entries_for(kBob), std::pair(0UL, 0UL));
  EXPECT_EQ(entries_for(kAlice), std::pair(2UL, 2UL));
  EXPECT_EQ(entries_for(UserId::root), std::pair(2UL, 2UL));
}

TEST_F(ControllerTest, ADependencyOnAJobThatIsOnlyHistoryIsJudgedByItsEnding) {
  site.min_job_age = 0s;
  restart();
  const JobId old = submit();
  report_end(old, 3);
  EXPECT_EQ(settled(old).outcome->exit.code, 3);
  call::Submit dependent = batch();
  dependent.request.dependency = {{{Condition::Kind::after_ok, old}}};
  submit(dependent);
  ASSERT_EQ(queue().size(), 1U);
  EXPECT_EQ(queue().at(0).job.wait->cause, Cause::dependency_failed);
}

TEST_F(ControllerTest, AnAllocationWhoseCommandLeftIsCancelled) {
  submit();
  call::Submit allocation = batch();
  allocation.request.kind = JobKind::attended;
  const JobId id = submit(allocation);
  controller->hang_up(begin(call::AwaitJob{id, call::AwaitJob::Until::started}));
  EXPECT_EQ(settled(id).state, JobState::cancelled);
}

TEST_F(ControllerTest, AWaitingStepStartsWhenTheOneBeforeEnds) {
  const JobId id = submit();
  const Step first = ask<wire::StepCreated>(call::CreateStep{1, id}).step;
  const auto second = begin(call::CreateStep{2, id, {}, true});
  EXPECT_EQ(ask<Refusal>(call::CreateStep{3, id}).rejections[0].cause, Cause::step_must_wait);
  controller->send({"n1", report::StepEnded{first.run, first.id, wall_clock()}});
  EXPECT_EQ(std::get<wire::StepCreated>(next_from(second->replies)).step.id, StepId{1});
}

TEST_F(ControllerTest, LongAnswersComeInParts) {
  for (int count = 0; count < 300; ++count) submit();
  const auto answer = begin(call::QueryQueue{});
  const auto first = std::get<wire::QueueRows>(next_from(answer->replies));
  const auto second = std::get<wire::QueueRows>(next_from(answer->replies));
  EXPECT_TRUE(!first.last && second.last);
  EXPECT_EQ(first.rows.size() + second.rows.size(), 300U);
}

TEST_F(ControllerTest, AFullDiskAcknowledgesNothingAndLosesNoEnding) {
  const JobId running = submit();
  std::optional<FullDisk> full{std::in_place};
  report_end(running, 5);
  const Refusal refusal = ask<Refusal>(batch());
  const auto meanwhile = queue();
  full.reset();
  EXPECT_EQ(refusal.rejections[0].cause, Cause::unavailable);
  ASSERT_EQ(meanwhile.size(), 1U);
  EXPECT_EQ(meanwhile[0].job.state, JobState::running);

  EXPECT_EQ(settled(running).outcome->exit.code, 5);
  EXPECT_EQ(queue().size(), 1U);
  EXPECT_EQ(submit(), JobId{2});
}

class NodeLifeTest : public ControllerTest {
 protected:
  // It notes that it has begun, and succeeds once the file "go" exists.
  SiteCommand gated(const std::string& name) {
    return {"/bin/sh", "-c", "cd \"$0\" && echo \"$2\" >>$1 && until test -e go; do sleep 0.01; done", folder,
            name};
  }
  std::string calls_of(const std::string& name) { return read_file(folder + '/' + name, 1000).value_or(""); }
  void open_gate() { std::filesystem::create_directory(folder + "/go"); }

  NodeStatus status() { return ask<wire::ClusterState>(call::QueryCluster{}).nodes.at(0).status; }
  static void wait_until(const std::function<bool()>& holds) {
    for (const Instant end = wall_clock() + 60s; !holds(); std::this_thread::sleep_for(5ms))
      ASSERT_LT(wall_clock(), end);
  }
  void save_power() {
    site.power = {.off = gated("off"), .on = gated("on"), .off_time = 0s};
    restart();
    ask<wire::Done>(call::ChangeNodes{{.nodes = {"n1"}, .action = NodeAction::power_down}}, UserId::root);
  }
};

TEST_F(NodeLifeTest, AFenceThatARestartCutShortIsRunAgain) {
  site.failure = {.node_timeout = 0s, .fence = gated("fence")};
  restart();
  const JobId id = submit();
  controller->send({"n1", report::Silent{}});
  wait_until([&] { return calls_of("fence") == "n1\n"; });
  restart({}, false);
  wait_until([&] { return calls_of("fence") == "n1\nn1\n"; });
  EXPECT_EQ(queue().at(0).job.run->lost_nodes.size(), 1U);
  open_gate();
  wait_until([&] { return queue().at(0).job.run_id() == RunId{id, 1}; });
  restart({}, false);
  EXPECT_EQ(status().reason, "Not responding; fenced");
}

TEST_F(NodeLifeTest, ARestartLosesNoChangeOfPower) {
  save_power();
  wait_until([&] { return calls_of("off") == "n1\n"; });
  restart({}, false);
  wait_until([&] { return calls_of("off") == "n1\nn1\n"; });
  open_gate();
  wait_until([&] { return status().power == Power::off; });
  restart({}, false);
  const JobId id = submit();
  wait_until([&] { return calls_of("on") == "n1\n"; });
  restart({}, false);
  EXPECT_TRUE(queue().at(0).job.configuring());
  restart();
  EXPECT_EQ(next_from(node.launches).job.run_id(), RunId{id});
}

TEST_F(NodeLifeTest, AnAllocationIsGrantedOnlyOnceItsNodeIsUp) {
  open_gate();
  save_power();
  wait_until([&] { return status().power == Power::off; });
  call::Submit allocation = batch();
  allocation.request.kind = JobKind::attended;
  const auto abandoned = ask<wire::Submitted>(allocation);
  EXPECT_FALSE(abandoned.started);
  controller->hang_up(begin(call::AwaitJob{abandoned.job, call::AwaitJob::Until::started}));
  EXPECT_EQ(settled(abandoned.job).state, JobState::cancelled);
  EXPECT_EQ(ask<wire::ClusterState>(call::QueryCluster{}).nodes.at(0).allocated_cpus, 0U);

  const auto answer = begin(call::AwaitJob{submit(allocation), call::AwaitJob::Until::started});
  controller->send({"n1", report::Hello{"next boot"}});
  EXPECT_FALSE(std::get<wire::JobReached>(next_from(answer->replies)).job.configuring());
}

TEST_F(NodeLifeTest, AFailedCommitNeitherRevivesASilentNodeNorSilencesALiveOne) {
  const auto fail_a_commit = [&] {
    const FullDisk full;
    EXPECT_EQ(ask<Refusal>(batch()).rejections[0].cause, Cause::unavailable);
  };
  const auto submit_once_it_can = [&] {
    wait_until([&] { return std::holds_alternative<wire::Submitted>(next_from(begin(batch())->replies)); });
  };
  fail_a_commit();
  submit_once_it_can();
  report_end(next_from(node.launches).job.id, 0);
  controller->send({"n1", report::Silent{}});
  wait_until([&] { return status().silent_since.has_value(); });
  fail_a_commit();
  submit_once_it_can();
  EXPECT_EQ(queue().back().job.wait->cause, Cause::nodes_unavailable);
}

}  // namespace
}  // namespace allot::controller
