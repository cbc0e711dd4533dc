// Launches that do not reach their node in time, and clocks that disagree.
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;

JobId submit_unheard(TestCluster& cluster, Ask ask) {
  cluster.cut_off("n1", false);
  const JobId id = cluster.submit(ask.with([](auto& r) { r.requeue = false; }));
  cluster.cut_off("n1");
  return id;
}

TEST(LostLaunch, IsSentAgainIfLittleTimeHasPassed) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = submit_unheard(cluster, job().minutes(10));
  cluster.pass(59s);
  cluster.reconnect("n1");
  EXPECT_EQ(cluster.machine("n1").runs, (std::set{RunId{id, 0}}));
}

TEST(LostLaunch, CostsTheJobNoneOfItsTimeLimitAndItsOwnerNothing) {
  for (const Minutes away : {9min, 60min}) {
    TestCluster cluster{nodes(1, 1)};
    const JobId id = submit_unheard(cluster, job().minutes(10));
    cluster.pass(away);
    cluster.reconnect("n1");
    EXPECT_EQ(cluster.machine("n1").runs, (std::set{RunId{id, 1}}));
    EXPECT_EQ(cluster.record(id).due(), cluster.now() + 10min);
    EXPECT_EQ(cluster.attempts().at({id, 0})->elapsed(cluster.now()), 0s);
  }
}

TEST(LostLaunch, DoesNotBringBackACancelledJob) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = submit_unheard(cluster, job().minutes(10));
  cluster.change({id}, change::Cancel{});
  cluster.pass(1h);
  cluster.reconnect("n1");
  EXPECT_EQ(cluster.state(id), JobState::cancelled);
}

TEST(LostLaunch, DoesNotBringBackAJobThatWasCancelledAfterItsTimeWasUp) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = submit_unheard(cluster, job().minutes(10));
  cluster.pass(1h);
  cluster.change({id}, change::Cancel{});
  cluster.reconnect("n1");
  EXPECT_EQ(cluster.state(id), JobState::cancelled);
  EXPECT_TRUE(cluster.machine("n1").runs.empty());
}

TEST(LostLaunch, NorDoesGivingUpTheNodeOfSuchAJob) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = cluster.submit(job().minutes(10));
  cluster.cut_off("n1");
  cluster.pass(1h);
  cluster.change({id}, change::Cancel{});
  cluster.set_node("n1", Availability::down);
  EXPECT_EQ(cluster.state(id), JobState::cancelled);
}

// Reports pile up like this while nothing can be committed.
TEST(LostLaunch, IsNotSentToANodeThatHasRebootedSinceItAskedForIt) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = submit_unheard(cluster, job());
  cluster.core().hear(cluster.now(), Report{"n1", report::Hello{"boot 1"}});
  cluster.core().hear(cluster.now(), Report{"n1", report::Silent{}});
  cluster.boot("n1");
  EXPECT_EQ(cluster.state(id), JobState::node_fail);
  EXPECT_TRUE(cluster.machine("n1").runs.empty());
}

TEST(SlowClock, APreemptedJobIsRequeuedThoughItsNodeSaysThatItStoppedEarly) {
  Site site = nodes(1, 1);
  site.qos = {{.name = "normal", .preempts = {"low"}}, {.name = "low", .grace = 60s}};
  TestCluster cluster{site};
  const JobId victim = cluster.submit(job().qos("low"));
  cluster.submit(job());
  cluster.pass(60s);
  cluster.hear({"n1", report::RunEnded{{victim}, cluster.now() - 2s, Ending::stopped, {.signal = 15}}});
  EXPECT_EQ(cluster.attempts().at({victim, 0})->state, JobState::preempted);
  EXPECT_EQ(cluster.state(victim), JobState::pending);
}

}  // namespace
}  // namespace allot::test
