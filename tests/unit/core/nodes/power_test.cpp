// Power saving, with its defaults: off after 10 idle minutes, 30 s to go off, and 2 minutes to boot.
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;

Site saving(Site site) {
  site.power.off = {"/off"};
  site.power.on = {"/on"};
  return site;
}

void let_idle_nodes_sleep(TestCluster& cluster) {
  cluster.pass(10min);
  cluster.end_errands();
  cluster.pass(30s);
}

Names being_woken(const TestCluster& cluster) {
  Names names;
  for (const core::Errand& errand : cluster.errands()) {
    if (errand.kind == ErrandKind::power_on)
      names.insert(names.end(), errand.nodes.begin(), errand.nodes.end());
  }
  return names;
}

NodeChange told(const std::string& node, NodeAction action) { return {.nodes = {node}, .action = action}; }

TEST(PowerSaving, TheControllersOwnHostStaysOn) {
  Site site = saving(nodes(2, 1));
  site.controller_node = "n1";
  TestCluster cluster{site};
  cluster.reconfigure(saving(nodes(2, 1)));
  EXPECT_EQ(cluster.change(told("n1", NodeAction::power_down)), Cause::node_state);
  EXPECT_FALSE(cluster.change({.nodes = {"n1", "n2"}, .action = NodeAction::power_down_force}));
  let_idle_nodes_sleep(cluster);
  EXPECT_EQ(cluster.status("n1").power, Power::on);
  EXPECT_EQ(cluster.status("n2").power, Power::off);
}

TEST(PowerSaving, IdleNodesAreSwitchedOffTogetherAndTheirSilenceIsNoFailure) {
  Site site = saving(nodes(5, 1));
  site.power.keep_on = {"n5"};
  site.nodes.push_back({.name = "login", .role = NodeRole::login});
  TestCluster cluster{site};
  cluster.submit(job());
  cluster.set_node("n4", Availability::drained);
  cluster.pass(599s);
  EXPECT_TRUE(cluster.errands().empty());
  cluster.pass(1s);
  ASSERT_EQ(cluster.errands().size(), 1U);
  EXPECT_EQ(cluster.errands()[0].command, (Names{"/off", "n[2-3]"}));
  cluster.end_errands();
  EXPECT_EQ(cluster.status("n2").power, Power::going_off);
  cluster.pass(24h);
  cluster.restart();
  cluster.pass(24h);
  EXPECT_EQ(cluster.status("n2").power, Power::off);
  EXPECT_EQ(cluster.status("n2").availability, Availability::up);
}

TEST(PowerSaving, IdlenessCountsFromTheLastJob) {
  TestCluster cluster{saving(nodes(1, 1))};
  cluster.pass(9min);
  cluster.finish(cluster.submit(job()));
  cluster.pass(9min);
  EXPECT_TRUE(cluster.errands().empty());
  cluster.pass(1min);
  EXPECT_EQ(cluster.errands().size(), 1U);
}

TEST(PowerSaving, AJobsTimeBeginsWhenAllItsNodesAreUp) {
  TestCluster cluster{saving(nodes(2, 1))};
  let_idle_nodes_sleep(cluster);
  const JobId id = cluster.submit(job().nodes(2).minutes(1));
  EXPECT_EQ(being_woken(cluster), (Names{"n1", "n2"}));
  cluster.end_errands();
  cluster.boot("n1");
  cluster.pass(100s);
  EXPECT_TRUE(cluster.record(id).configuring());
  EXPECT_TRUE(cluster.machine("n1").runs.empty());
  EXPECT_EQ(cluster.start_step(id, {}).error().cause, Cause::step_must_wait);
  cluster.boot("n2");
  EXPECT_EQ(cluster.record(id).due(), cluster.now() + 1min);
  EXPECT_EQ(cluster.machine("n1").runs.size(), 1U);
  cluster.introduce(kAlice, "alice");
  EXPECT_EQ(cluster.share("root").usage, 0);
}

TEST(PowerSaving, AwakeNodesArePreferredAndNoMoreAreWokenThanNeeded) {
  Site site = saving(nodes(6, 2));
  site.power.keep_on = {"n5", "n6"};
  TestCluster cluster{site};
  let_idle_nodes_sleep(cluster);
  const JobId small = cluster.submit(job());
  EXPECT_EQ(cluster.nodes_of(small), Names{"n5"});
  cluster.finish(small);
  EXPECT_EQ(cluster.nodes_of(cluster.submit(job().nodes(3).cpus(2))), (Names{"n1", "n5", "n6"}));
  cluster.submit(job().array(1, 3));
  EXPECT_EQ(being_woken(cluster), (Names{"n1", "n2", "n3"}));
}

TEST(PowerSaving, NothingIsWokenForAJobThatAnAwakeNodeWillBeFreeForFirst) {
  Site site = saving(nodes(2, 1));
  site.power.keep_on = {"n2"};
  TestCluster cluster{site};
  let_idle_nodes_sleep(cluster);
  cluster.submit(job().minutes(1));
  const JobId next = cluster.submit(job().minutes(60));
  EXPECT_EQ(cluster.forecast(next)->nodes, Names{"n2"});
  EXPECT_EQ(being_woken(cluster), Names{});
  EXPECT_TRUE(cluster.record(cluster.submit(job().minutes(60))).configuring());
}

TEST(PowerSaving, ForecastsAllowForTheBoot) {
  TestCluster cluster{saving(nodes(1, 1))};
  cluster.pass(10min);
  cluster.end_errands();
  const JobId first = cluster.submit(job().minutes(10));
  EXPECT_EQ(cluster.forecast(first)->start, cluster.now() + 150s);
  cluster.pass(30s);
  EXPECT_TRUE(cluster.record(first).configuring());
  EXPECT_EQ(cluster.forecast(cluster.submit(job()))->start, cluster.now() + 12min);
}

TEST(PowerSaving, ANodeIsWokenInTimeForAPlannedJobAndKeptOnForIt) {
  Site site = saving(nodes(2, 1));
  site.power.idle_time = 10s;
  TestCluster cluster{site};
  const JobId first = cluster.submit(job().minutes(60));
  const Instant free_at = cluster.now() + 60min;
  const JobId wide = cluster.submit(job().nodes(2));
  let_idle_nodes_sleep(cluster);
  cluster.pass(free_at - 121s - cluster.now());
  EXPECT_EQ(being_woken(cluster), Names{});
  cluster.pass(1s);
  EXPECT_EQ(being_woken(cluster), Names{"n2"});
  cluster.end_errands();
  cluster.boot("n2");
  cluster.pass(119s);
  cluster.finish(first);
  EXPECT_EQ(cluster.machine("n2").runs, std::set<RunId>{{wide}});
}

TEST(PowerSaving, AJobIsBackfilledOnlyIfItsBootFitsToo) {
  TestCluster cluster{saving(nodes(2, 1))};
  cluster.submit(job().minutes(60));
  let_idle_nodes_sleep(cluster);
  cluster.submit(job().nodes(2));  // planned for 49.5 minutes from now
  EXPECT_EQ(cluster.state(cluster.submit(job().minutes(48))), JobState::pending);
  EXPECT_TRUE(cluster.record(cluster.submit(job().minutes(47))).configuring());
}

TEST(PowerSaving, AJobDoesNotBootItsWayIntoAMaintenance) {
  TestCluster cluster{saving(nodes(1, 1))};
  let_idle_nodes_sleep(cluster);
  Reservation repair{.name = "repair"};
  repair.nodes = {"n1"};
  repair.start = cluster.now() + 30min;
  repair.end = cluster.now() + 90min;
  repair.maintenance = true;
  repair.users = {"root"};
  ASSERT_FALSE(cluster.amend({repair}));
  EXPECT_EQ(cluster.state(cluster.submit(job().minutes(29))), JobState::pending);

  const JobId late = cluster.submit(job().minutes(27));
  EXPECT_TRUE(cluster.record(late).configuring());
  cluster.end_errands();
  cluster.pass(5min);
  cluster.boot("n1");
  EXPECT_EQ(cluster.reason(late), Cause::maintenance);
}

TEST(PowerSaving, ANodeThatDoesNotBootIsMarkedAndItsJobGoesElsewhere) {
  TestCluster cluster{saving(nodes(3, 1))};
  let_idle_nodes_sleep(cluster);
  const JobId id = cluster.submit(job().with([](auto& r) { r.requeue = false; }));
  cluster.end_errands(false);
  EXPECT_EQ(cluster.status("n1").reason, "ResumeProgram failed");
  cluster.end_errands();
  cluster.pass(10min);
  EXPECT_EQ(cluster.status("n2").reason, "ResumeTimeout reached");
  cluster.end_errands();
  cluster.boot("n3");
  EXPECT_EQ(cluster.machine("n3").runs, std::set<RunId>{{id}});
  cluster.boot("n2");
  EXPECT_EQ(cluster.status("n2").availability, Availability::up);
}

TEST(PowerSaving, AJobThatWaitsForABootIsCancelledAtOnce) {
  TestCluster cluster{saving(nodes(1, 1))};
  let_idle_nodes_sleep(cluster);
  const JobId id = cluster.submit(job());
  EXPECT_EQ(cluster.change({id}, change::Suspend{}, UserId::root), Cause::not_running);
  cluster.change({id}, change::Cancel{});
  EXPECT_TRUE(cluster.record(id).settled());
  EXPECT_FALSE(cluster.record(id).run);
}

TEST(PowerSaving, ARestartRepeatsTheCommandAndGivesTheBootAllItsTime) {
  TestCluster cluster{saving(nodes(1, 1))};
  let_idle_nodes_sleep(cluster);
  const JobId id = cluster.submit(job().minutes(1));
  cluster.restart(24h);
  EXPECT_EQ(being_woken(cluster), Names{"n1"});
  cluster.end_errands();
  cluster.pass(599s);
  EXPECT_TRUE(cluster.record(id).configuring());
  cluster.boot("n1");
  EXPECT_EQ(cluster.machine("n1").runs, std::set<RunId>{{id}});
}

TEST(PowerSaving, AnAgentThatConnectsShowsItsNodeToBeOn) {
  TestCluster cluster{saving(nodes(1, 1))};
  cluster.pass(10min);
  cluster.reconnect("n1");  // on its way down
  EXPECT_EQ(cluster.status("n1").power, Power::going_off);
  cluster.end_errands();
  cluster.pass(30s);
  cluster.boot("n1");
  EXPECT_FALSE(cluster.record(cluster.submit(job())).configuring());
}

TEST(PowerSaving, ANodeStaysInUseIfItCannotBeSwitchedOff) {
  TestCluster cluster{saving(nodes(1, 1))};
  cluster.pass(10min);
  cluster.end_errands(false);
  EXPECT_TRUE(cluster.errands().empty());
  EXPECT_EQ(cluster.machine("n1").runs, std::set<RunId>{});
  EXPECT_FALSE(cluster.record(cluster.submit(job())).configuring());
}

TEST(PowerSaving, WithoutTheCommandsANodeThatIsOffIsMerelySilent) {
  TestCluster cluster{saving(nodes(1, 1))};
  let_idle_nodes_sleep(cluster);
  cluster.reconfigure(nodes(1, 1));
  EXPECT_EQ(cluster.reason(cluster.submit(job())), Cause::nodes_unavailable);
  EXPECT_EQ(cluster.change(told("n1", NodeAction::power_up)), Cause::no_site_command);
  cluster.pass(5min);
  EXPECT_EQ(cluster.status("n1").reason, "Not responding");
}

TEST(PowerByHand, TheThreeWaysDownDifferInWhatBecomesOfJobs) {
  TestCluster cluster{saving(nodes(3, 2))};
  const auto on = [&](const std::string& node) {
    return cluster.submit(job().with([&](auto& r) { r.resources.required_nodes = {node}; }));
  };
  on("n1");
  const JobId finishing = on("n2");
  const JobId evicted = on("n3");
  cluster.change(told("n1", NodeAction::power_down));
  cluster.change(told("n2", NodeAction::power_down_asap));
  cluster.change(told("n3", NodeAction::power_down_force));
  EXPECT_EQ(cluster.state(on("n1")), JobState::running);
  EXPECT_EQ(cluster.state(on("n2")), JobState::pending);
  EXPECT_EQ(cluster.record(evicted).attempt, 1U);
  EXPECT_EQ(cluster.status("n3").power, Power::going_off);
  cluster.finish(finishing);
  EXPECT_EQ(cluster.status("n2").power, Power::going_off);
  EXPECT_EQ(cluster.status("n2").availability, Availability::up);
}

TEST(PowerByHand, PowerUpWaitsUntilTheNodeIsOff) {
  TestCluster cluster{saving(nodes(1, 1))};
  cluster.change(told("n1", NodeAction::power_down));
  cluster.end_errands();
  cluster.change(told("n1", NodeAction::power_up));
  EXPECT_EQ(being_woken(cluster), Names{});
  cluster.pass(30s);
  EXPECT_EQ(being_woken(cluster), Names{"n1"});
}

}  // namespace
}  // namespace allot::test
