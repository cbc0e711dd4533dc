// Nodes that fall silent, report faults, fail jobs, and reboot.
#include "model/limits.h"
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;

constexpr UserId kCarol{1002};

Site with_fence(Site site) {
  site.failure.fence = {"/fence", "--off"};
  return site;
}

Site with_upkeep(Site site) {
  site.upkeep = {.health_check = {"/check"}, .reboot = {"/reboot"}};
  return site;
}

Ask on(const std::string& node) {
  return job().with([&](auto& r) { r.resources.required_nodes = {node}; });
}

template <class Body>
std::size_t sent(const TestCluster& cluster, const std::string& node) {
  std::size_t count = 0;
  for (const Order& order : cluster.orders())
    count += order.node == node && std::holds_alternative<Body>(order.body) ? 1 : 0;
  return count;
}

TEST(Silence, StopsNewWorkAtOnceAndSetsTheNodeDownInTime) {
  TestCluster cluster{nodes(2, 1)};
  cluster.cut_off("n1");
  EXPECT_EQ(cluster.nodes_of(cluster.submit(job())), Names{"n2"});
  const JobId waiting = cluster.submit(job());
  cluster.pass(299s);
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
  cluster.pass(1s);
  EXPECT_EQ(cluster.status("n1").availability, Availability::down);
  EXPECT_EQ(cluster.status("n1").reason, "Not responding");
  cluster.reconnect("n1");
  EXPECT_EQ(cluster.nodes_of(waiting), Names{"n1"});
}

TEST(Silence, AJobKeepsItsPlaceAndCarriesOnWhenTheNodeIsBack) {
  TestCluster cluster{nodes(2, 1)};
  const JobId id = cluster.submit(job());
  cluster.cut_off("n1");
  cluster.pass(24h);
  EXPECT_EQ(cluster.state(id), JobState::running);
  EXPECT_EQ(cluster.record(id).run->lost_nodes, Names{"n1"});
  cluster.reconnect("n1");
  EXPECT_EQ(cluster.record(id).run->lost_nodes, Names{});
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
  cluster.finish(id);
  EXPECT_EQ(cluster.state(id), JobState::completed);
  EXPECT_EQ(cluster.record(id).attempt, 0U);
}

TEST(Silence, ALaunchThatWasLostWithTheLinkIsSentAgain) {
  TestCluster cluster{nodes(1, 1)};
  cluster.cut_off("n1", false);
  const JobId id = cluster.submit(job());
  EXPECT_TRUE(cluster.machine("n1").runs.empty());
  cluster.reconnect("n1");
  EXPECT_TRUE(cluster.machine("n1").runs.contains({id}));
}

TEST(Silence, ANodeThatComesBackRebootedHasItsJobsRequeued) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = cluster.submit(job().minutes(10));
  cluster.cut_power("n1");
  cluster.pass(1h);
  cluster.boot("n1");
  EXPECT_EQ(cluster.record(id).run_id(), (RunId{id, 1}));
  EXPECT_EQ(cluster.state(id), JobState::running);
}

TEST(Silence, TheControllersOwnAbsenceIsNotHeldAgainstANode) {
  TestCluster cluster{with_fence(nodes(1, 1))};
  cluster.submit(job());
  cluster.cut_off("n1");
  cluster.pass(299s);
  cluster.restart(24h);
  cluster.pass(299s);
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
  EXPECT_TRUE(cluster.errands().empty());
  cluster.pass(1s);
  EXPECT_EQ(cluster.errands().size(), 1U);
}

TEST(Silence, ReturningDoesNotUndoAnAdministratorsDrain) {
  TestCluster cluster{nodes(1, 1)};
  cluster.set_node("n1", Availability::drained);
  cluster.cut_off("n1");
  cluster.pass(1h);
  EXPECT_EQ(cluster.status("n1").reason, "test");
  cluster.reconnect("n1");
  EXPECT_EQ(cluster.status("n1").availability, Availability::drained);
}

TEST(GivingUp, RequeuesOrFailsTheJobsAndKillsThemIfTheyTurnUp) {
  TestCluster cluster{nodes(2, 2)};
  const JobId again = cluster.submit(job());
  const JobId once = cluster.submit(job().with([](auto& r) { r.requeue = false; }));
  cluster.cut_off("n1");
  cluster.set_node("n1", Availability::down);
  EXPECT_EQ(cluster.nodes_of(again), Names{"n2"});
  EXPECT_EQ(cluster.state(once), JobState::node_fail);
  EXPECT_TRUE(cluster.record(once).settled());

  cluster.prompt_nodes = false;
  cluster.set_node("n1", Availability::up);
  const JobId next = cluster.submit(on("n1"));
  cluster.reconnect("n1");
  EXPECT_TRUE(std::get<order::Control>(cluster.orders().back().body).kill_at_once);
  cluster.hear({"n1", report::RunEnded{{once}, cluster.now(), Ending::stopped}});
  EXPECT_EQ(cluster.state(next), JobState::pending);
  cluster.hear({"n1", report::RunEnded{{again}, cluster.now(), Ending::stopped}});
  EXPECT_EQ(cluster.state(next), JobState::running);
  EXPECT_EQ(cluster.state(again), JobState::running);
}

TEST(GivingUp, FreesACompletingJobWithoutMovingItsEnd) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = cluster.submit(job());
  cluster.cut_off("n1");
  cluster.pass(1min);
  cluster.change({id}, change::Cancel{});
  cluster.pass(1h);
  EXPECT_TRUE(cluster.record(id).completing());
  cluster.set_node("n1", Availability::down);
  EXPECT_TRUE(cluster.record(id).settled());
  EXPECT_EQ(cluster.state(id), JobState::cancelled);
  EXPECT_EQ(cluster.record(id).elapsed(cluster.now()), 1min);
}

TEST(GivingUp, AJobWhoseNodeWasLostBeforeItsLimitIsRequeued) {
  TestCluster cluster{nodes(2, 1)};
  const JobId id = cluster.submit(job().minutes(2));
  cluster.cut_power("n1");
  cluster.pass(1h);
  cluster.set_node("n1", Availability::down);
  EXPECT_EQ(cluster.nodes_of(id), Names{"n2"});
}

TEST(GivingUp, AWideJobIsRerunOnlyOnceItsOtherNodesAreClear) {
  TestCluster cluster{nodes(4, 1)};
  const JobId id = cluster.submit(job().nodes(2));
  cluster.prompt_nodes = false;
  cluster.cut_power("n2");
  cluster.set_node("n2", Availability::down);
  EXPECT_EQ(cluster.record(id).run->busy_nodes, Names{"n1"});
  cluster.finish(id, {}, Ending::stopped);
  EXPECT_EQ(cluster.nodes_of(id), (Names{"n1", "n3"}));
}

TEST(GivingUp, ANodeThatAnswersIsWaitedFor) {
  TestCluster cluster{nodes(2, 1)};
  const JobId id = cluster.submit(job());
  cluster.prompt_nodes = false;
  cluster.set_node("n1", Availability::down);
  cluster.set_node("n1", Availability::down);
  EXPECT_TRUE(cluster.record(id).completing());
}

TEST(Fence, IsTriedUntilItSucceedsAndOnlyThenAreJobsRerun) {
  TestCluster cluster{with_fence(nodes(3, 1))};
  const JobId id = cluster.submit(job());
  cluster.cut_off("n1");
  cluster.cut_off("n3");  // which has no job
  cluster.pass(300s);
  ASSERT_EQ(cluster.errands().size(), 1U);
  EXPECT_EQ(cluster.errands()[0].command, (Names{"/fence", "--off", "n1"}));
  EXPECT_TRUE(cluster.record(id).run->fencing);
  cluster.end_errands(false);
  cluster.pass(29s);
  EXPECT_TRUE(cluster.errands().empty());
  cluster.pass(1s);
  EXPECT_EQ(cluster.nodes_of(id), Names{"n1"});
  cluster.end_errands();
  EXPECT_EQ(cluster.nodes_of(id), Names{"n2"});
  EXPECT_EQ(cluster.status("n1").reason, "Not responding; fenced");
  cluster.boot("n1");
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
}

TEST(Fence, ANodeThatReturnsWhileItRunsGetsNoWorkUntilItHasEnded) {
  TestCluster cluster{with_fence(nodes(1, 2))};
  const JobId first = cluster.submit(job());
  cluster.cut_off("n1");
  cluster.pass(300s);
  cluster.reconnect("n1");
  const JobId second = cluster.submit(job());
  EXPECT_EQ(cluster.state(second), JobState::pending);
  cluster.end_errands(false);
  EXPECT_EQ(cluster.state(second), JobState::running);
  EXPECT_EQ(cluster.record(first).attempt, 0U);
}

TEST(Fence, OnlyAFewRunAtOnce) {
  TestCluster cluster{with_fence(nodes(10, 1))};
  cluster.submit(job().array(1, 10));
  for (int node = 1; node <= 10; ++node) cluster.cut_off("n" + std::to_string(node));
  cluster.pass(400s);
  EXPECT_EQ(cluster.errands().size(), core::kFencesAtOnce);
  cluster.end_errands();
  cluster.pass(1s);
  EXPECT_EQ(cluster.errands().size(), 10 - core::kFencesAtOnce);
}

TEST(Upkeep, NodesAreBriefedAfterEachHelloAndWhenItChanges) {
  TestCluster cluster{nodes(1, 1)};
  EXPECT_EQ(sent<order::Brief>(cluster, "n1"), 1U);
  cluster.reconfigure(nodes(1, 1));
  EXPECT_EQ(sent<order::Brief>(cluster, "n1"), 1U);
  cluster.reconfigure(with_upkeep(nodes(1, 1)));
  EXPECT_EQ(std::get<order::Brief>(cluster.orders().back().body).upkeep.reboot, Names{"/reboot"});
}

TEST(Health, DrainsForAsLongAsItFailsBeneathAnAdministratorsOwnDrain) {
  TestCluster cluster{with_upkeep(nodes(1, 1))};
  cluster.hear({"n1", report::Health{"disk full"}});
  const JobId id = cluster.submit(job());
  EXPECT_EQ(cluster.status("n1").reason, "disk full");
  cluster.hear({"n1", report::Health{}});
  EXPECT_EQ(cluster.state(id), JobState::running);

  cluster.set_node("n1", Availability::drained);
  cluster.hear({"n1", report::Health{"disk full"}});
  EXPECT_EQ(cluster.status("n1").reason, "test");
  cluster.hear({"n1", report::Health{}});
  EXPECT_EQ(cluster.status("n1").availability, Availability::drained);
}

TEST(Health, IsAskedForAgainAfterAResumeAndForgottenWithTheCheck) {
  TestCluster cluster{with_upkeep(nodes(1, 1))};
  cluster.hear({"n1", report::Health{"disk full"}});
  cluster.set_node("n1", Availability::up);
  EXPECT_EQ(sent<order::Brief>(cluster, "n1"), 2U);
  cluster.hear({"n1", report::Health{"disk full"}});
  cluster.reconfigure(nodes(1, 1));
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
}

TEST(Faults, ProcessesThatDoNotDieDrainTheNodeAndCanBeGivenUp) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = cluster.submit(job());
  cluster.prompt_nodes = false;
  cluster.change({id}, change::Cancel{});
  cluster.hear({"n1", report::Unkillable{{id}, "4711 (a.out)"}});
  EXPECT_EQ(cluster.status("n1").reason, "Kill task failed: job 1 left 4711 (a.out)");
  cluster.set_node("n1", Availability::down);
  EXPECT_TRUE(cluster.record(id).settled());
  cluster.set_node("n1", Availability::up);
  EXPECT_EQ(cluster.state(cluster.submit(job())), JobState::pending);
}

TEST(Faults, AJobWhosePrologFailsEverywhereIsHeld) {
  TestCluster cluster{nodes(5, 1)};
  const JobId id = cluster.submit(job());
  for (std::uint32_t tries = 0; tries < limits::kFailedPrologs; ++tries) {
    cluster.hear({cluster.nodes_of(id)[0], report::RunEnded{.run = cluster.record(id).run_id(),
                                                            .ending = Ending::node_fault,
                                                            .drain_reason = "prolog failed"}});
  }
  EXPECT_EQ(cluster.reason(id), Cause::held_by_user);
  cluster.pass(1h);
  EXPECT_EQ(cluster.status("n3").reason, "prolog failed");
  cluster.change({id}, change::Release{});
  EXPECT_EQ(cluster.nodes_of(id), Names{"n4"});
  EXPECT_EQ(cluster.record(id).failed_prologs, 0U);
}

TEST(Faults, AFailedEpilogDrainsTheNodeOnceAndLeavesTheJobsResult) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = cluster.submit(job());
  const Report report{"n1", report::RunEnded{.run = {id}, .drain_reason = "epilog failed"}};
  cluster.hear(report);
  EXPECT_EQ(cluster.state(id), JobState::completed);
  EXPECT_EQ(cluster.status("n1").availability, Availability::drained);
  cluster.set_node("n1", Availability::up);
  cluster.hear(report);
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
}

TEST(Hardware, ANodeWithTooLittleIsNotUsedUntilEitherSideIsMended) {
  Site site = nodes(1, 64);
  site.nodes[0].gpus = {"", ""};
  TestCluster cluster{site};
  cluster.machine("n1").hardware = Node{.cores_per_socket = 32, .memory_mib = 48'000, .gpus = {""}};
  cluster.reconnect("n1");
  cluster.set_node("n1", Availability::up);
  const JobId id = cluster.submit(job());
  EXPECT_EQ(cluster.state(id), JobState::pending);
  EXPECT_EQ(cluster.status("n1").reason,
            "Low CPUs (32 found, 64 declared), Low RealMemory (48000 found, 64000 declared), "
            "Low gres/gpu count (1 found, 2 declared)");
  cluster.reconfigure(nodes(1, 32));
  EXPECT_EQ(cluster.state(id), JobState::running);

  cluster.reconfigure(site);
  EXPECT_EQ(cluster.status("n1").availability, Availability::drained);
  cluster.machine("n1").hardware = Node{.cores_per_socket = 64, .memory_mib = 62'000, .gpus = {"", ""}};
  cluster.reconnect("n1");
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
}

TEST(Hardware, OnlyComputeNodesAreJudged) {
  Site site = nodes(1, 1);
  site.nodes.push_back({.name = "login", .cores_per_socket = 8, .role = NodeRole::login});
  TestCluster cluster{site};
  cluster.machine("login").hardware = Node{};
  cluster.reconnect("login");
  EXPECT_EQ(cluster.status("login").availability, Availability::up);
}

TEST(Statuses, OneFromBeforeThereWereMarksStaysAsItWas) {
  TestCluster cluster{nodes(1, 1)};
  cluster.core().restore(NodeStatus{.name = "n1", .availability = Availability::drained, .reason = "fan"});
  cluster.cut_off("n1");
  cluster.pass(1h);
  cluster.reconnect("n1");
  EXPECT_EQ(cluster.status("n1").availability, Availability::drained);
  EXPECT_EQ(cluster.status("n1").reason, "fan");
}

class Suspects : public testing::Test {
 protected:
  void run(const std::string& node, UserId user, int code, Seconds lasting = 1s) {
    const JobId id = cluster.submit(on(node), user);
    cluster.pass(lasting);
    cluster.finish(id, {code});
  }
  void run_for_all(const std::string& node, int code, Seconds lasting = 1s) {
    for (const UserId user : {kAlice, kBob, kCarol}) run(node, user, code, lasting);
  }
  bool is_drained(const std::string& node) { return cluster.status(node).availability != Availability::up; }

  TestCluster cluster{nodes(4, 1)};
};

TEST_F(Suspects, ANodeThatFailsWhatSucceedsElsewhereIsDrainedWithTheEvidence) {
  run_for_all("n2", 0);
  run_for_all("n1", 1);
  EXPECT_EQ(cluster.status("n1").reason,
            "3 jobs of 3 users failed within 30 s while like jobs succeeded elsewhere; see jobs 4,5,6");
}

TEST_F(Suspects, TheSuccessesMayComeLater) {
  run_for_all("n1", 1);
  EXPECT_FALSE(is_drained("n1"));
  run_for_all("n2", 0);
  EXPECT_TRUE(is_drained("n1"));
}

TEST_F(Suspects, OneUserAloneDrainsNothing) {
  run("n2", kAlice, 0);
  for (int count = 0; count < 20; ++count) run("n1", kAlice, 1);
  EXPECT_FALSE(is_drained("n1"));
}

TEST_F(Suspects, NorDoJobsThatFailInMostPlaces) {
  for (const char* node : {"n1", "n2", "n3"}) run_for_all(node, 1);
  run_for_all("n4", 0);
  for (const char* node : {"n1", "n2", "n3"}) EXPECT_FALSE(is_drained(node));
}

TEST_F(Suspects, NorSlowFailures) {
  run_for_all("n2", 0);
  run_for_all("n1", 1, 31s);
  EXPECT_FALSE(is_drained("n1"));
}

TEST_F(Suspects, NorJobsThatFailNowAndThenOnSoundNodes) {
  run_for_all("n2", 1);
  run_for_all("n2", 0);
  run_for_all("n1", 1);
  EXPECT_FALSE(is_drained("n1"));
}

TEST_F(Suspects, NeverMoreThanTheSitesShareAreDrained) {
  for (const char* node : {"n3", "n4"}) run_for_all(node, 0);
  for (const char* node : {"n1", "n2"}) run_for_all(node, 1);
  EXPECT_TRUE(is_drained("n1"));
  EXPECT_FALSE(is_drained("n2"));

  Site site = nodes(4, 1);
  site.failure.suspect_percent = 50;
  cluster.reconfigure(site);
  run("n2", kAlice, 1);
  EXPECT_TRUE(is_drained("n2"));
}

TEST(Reboot, IsRefusedWithoutACommandAndToUsers) {
  TestCluster cluster{nodes(1, 1)};
  const NodeChange reboot{.nodes = {"n1"}, .action = NodeAction::reboot};
  EXPECT_EQ(cluster.change(reboot), Cause::no_site_command);
  EXPECT_EQ(cluster.change(reboot, kAlice), Cause::access_denied);
}

TEST(Reboot, WaitsUntilTheNodeIsIdleAndEndsWithItsNewBootId) {
  TestCluster cluster{with_upkeep(nodes(1, 2))};
  const JobId first = cluster.submit(job());
  cluster.change({.nodes = {"n1"}, .action = NodeAction::reboot});
  const JobId second = cluster.submit(job());
  cluster.finish(first);
  EXPECT_EQ(sent<order::Reboot>(cluster, "n1"), 0U);
  const JobId third = cluster.submit(job().cpus(2));
  cluster.finish(second);
  EXPECT_EQ(cluster.status("n1").reason, "reboot requested : reboot issued");
  cluster.reconnect("n1");  // the same kernel
  EXPECT_EQ(sent<order::Reboot>(cluster, "n1"), 2U);
  cluster.cut_power("n1");
  cluster.pass(599s);
  EXPECT_EQ(cluster.status("n1").marks.size(), 1U);
  cluster.boot("n1");
  EXPECT_EQ(cluster.state(third), JobState::running);
}

TEST(Reboot, AsapDrainsAndCanBeCancelled) {
  TestCluster cluster{with_upkeep(nodes(1, 2))};
  cluster.submit(job());
  cluster.change({.nodes = {"n1"}, .action = NodeAction::reboot_asap});
  const JobId id = cluster.submit(job());
  EXPECT_EQ(cluster.reason(id), Cause::nodes_unavailable);
  cluster.change({.nodes = {"n1"}, .action = NodeAction::cancel_reboot});
  EXPECT_EQ(cluster.state(id), JobState::running);
  EXPECT_FALSE(cluster.status("n1").reboot);
}

TEST(Reboot, LeavesTheStateThatWasAskedFor) {
  TestCluster cluster{with_upkeep(nodes(4, 1))};
  for (const char* node : {"n1", "n2"}) cluster.set_node(node, Availability::drained);
  cluster.change({.nodes = {"n1"}, .action = NodeAction::reboot});
  cluster.change({.nodes = {"n2", "n4"}, .action = NodeAction::reboot_asap});
  cluster.change({{"n3"}, Availability::down, "firmware", NodeAction::reboot});
  cluster.pass(1s);
  cluster.set_node("n4", Availability::drained);
  for (const char* node : {"n1", "n2", "n3", "n4"}) cluster.boot(node);
  EXPECT_EQ(cluster.status("n1").availability, Availability::drained);
  EXPECT_EQ(cluster.status("n2").availability, Availability::up);
  EXPECT_EQ(cluster.status("n3").reason, "firmware : reboot complete");
  EXPECT_EQ(cluster.status("n4").availability, Availability::drained);
}

TEST(Reboot, TimesOutButNotWhileTheControllerIsAway) {
  TestCluster cluster{with_upkeep(nodes(1, 1))};
  cluster.change({.nodes = {"n1"}, .action = NodeAction::reboot});
  cluster.cut_power("n1");
  cluster.restart(24h);
  cluster.pass(599s);
  EXPECT_TRUE(cluster.status("n1").reboot);
  cluster.pass(1s);
  EXPECT_EQ(cluster.status("n1").reason, "reboot requested : reboot timed out");
  cluster.boot("n1");
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
}

}  // namespace
}  // namespace allot::test
