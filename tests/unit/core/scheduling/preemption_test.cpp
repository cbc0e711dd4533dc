// Who gives way to whom, and how.
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using enum JobState;

Site with_scavengers(Site site, Seconds grace = 0s) {
  site.qos = {{.name = "normal", .preempts = {"low"}},
              {.name = "low", .preempt_mode = PreemptMode::cancel, .grace = grace}};
  return site;
}

Ask scavenger(std::uint32_t cpus) { return job().qos("low").cpus(cpus); }

TEST(Preemption, TakesOneLargeVictimBeforeSeveralSmallOnes) {
  TestCluster cluster{with_scavengers(nodes(2, 4))};
  const JobId large = cluster.submit(scavenger(4));
  cluster.pass(1h);
  for (int count = 0; count < 4; ++count) cluster.submit(scavenger(1));
  EXPECT_EQ(cluster.state(cluster.submit(job().cpus(4))), running);
  EXPECT_EQ(cluster.in_state(preempted), std::vector{large});
}

TEST(Preemption, OfEqualVictimsTakesTheOneThatLosesLeast) {
  TestCluster cluster{with_scavengers(nodes(1, 6))};
  cluster.submit(scavenger(2));
  const JobId brief = cluster.submit(scavenger(2));
  cluster.submit(scavenger(2));
  cluster.pass(1h);
  cluster.finish(brief);
  const JobId youngest = cluster.submit(scavenger(2));
  cluster.pass(1min);
  cluster.submit(job().cpus(2));
  EXPECT_EQ(cluster.in_state(preempted), std::vector{youngest});
}

TEST(Preemption, SparesEverybodyIfThatWouldNotMakeRoom) {
  TestCluster cluster{with_scavengers(nodes(1, 4))};
  const JobId equal = cluster.submit(job().cpus(2));
  const JobId low = cluster.submit(scavenger(2));
  const JobId wide = cluster.submit(job().cpus(4));
  cluster.pass(1h);
  EXPECT_EQ(cluster.state(low), running);
  cluster.finish(equal);
  EXPECT_EQ(std::pair(cluster.state(low), cluster.state(wide)), std::pair(preempted, running));
}

TEST(Preemption, SparesEverybodyForAJobThatALimitHoldsBack) {
  Site site = with_scavengers(nodes(1, 2));
  site.qos[0].limits.per_user.running_jobs = 1;
  TestCluster cluster{site};
  cluster.submit(job());
  const JobId low = cluster.submit(scavenger(1), kBob);
  EXPECT_EQ(cluster.reason(cluster.submit(job())), Cause::policy_limit);
  EXPECT_EQ(cluster.state(low), running);
}

TEST(Preemption, WaitsForRoomThatComesWithinTheGraceTime) {
  TestCluster cluster{with_scavengers(nodes(2, 1), 5min)};
  cluster.submit(job().minutes(3));
  const JobId low = cluster.submit(scavenger(1));
  const JobId next = cluster.submit(job());
  cluster.pass(10min);
  EXPECT_EQ(cluster.in_state(running), (std::vector{low, next}));
}

TEST(Preemption, AnArraysVictimsHaveTheirGraceTimeTogether) {
  TestCluster cluster{with_scavengers(nodes(1, 8), 5min)};
  cluster.submit(scavenger(1).array(1, 8));
  cluster.submit(job().array(1, 3));
  cluster.pass(5min + 1s);
  EXPECT_EQ(cluster.in_state(preempted).size(), 3U);
  EXPECT_EQ(cluster.in_state(running).size(), 8U);
}

TEST(Preemption, GoesOnAcrossARestartAndTakesNoSecondVictim) {
  TestCluster cluster{with_scavengers(nodes(2, 1), 5min)};
  cluster.submit(scavenger(1).array(1, 2));
  const JobId next = cluster.submit(job());
  cluster.pass(2min);
  cluster.restart();
  cluster.pass(3min + 1s);
  EXPECT_EQ(cluster.state(next), running);
  cluster.pass(1h);
  EXPECT_EQ(cluster.in_state(preempted).size(), 1U);
}

TEST(Preemption, AHoldOutlastsTheRequeue) {
  Site site = with_scavengers(nodes(1, 1));
  site.qos[1].preempt_mode = PreemptMode::requeue;
  TestCluster cluster{site};
  const JobId low = cluster.submit(scavenger(1));
  cluster.change({low}, change::PutOnHold{}, UserId::root);
  cluster.finish(cluster.submit(job()));
  EXPECT_EQ(cluster.reason(low), Cause::held_by_admin);
}

TEST(Preemption, AHigherTierRequeuesALowerOnesJob) {
  Site site = nodes(1, 1);
  site.partitions[0].preempt_mode = PreemptMode::requeue;
  site.partitions.push_back({.name = "urgent", .all_nodes = true, .tier = 2});
  TestCluster cluster{site};
  const JobId first = cluster.submit(job());
  const JobId second = cluster.submit(job());
  const JobId urgent = cluster.submit(job().in("urgent"));
  EXPECT_EQ(cluster.in_state(pending), (std::vector{first, second}));
  cluster.finish(urgent);
  EXPECT_EQ(std::pair(cluster.state(first), cluster.record(first).attempt), std::pair(running, 1U));
}

}  // namespace
}  // namespace allot::test
