// What sets the scheduling policies apart.
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using enum JobState;
using enum SchedulingPolicy;

constexpr UserId kCarol{1002};

Site under(SchedulingPolicy policy, Site site) {
  site.policy = policy;
  return site;
}

// Gives the user a past of such jobs. Requires: they start at once.
void practise(TestCluster& cluster, UserId user, const Ask& ask, Millis length, int times = 5) {
  for (; times > 0; --times) {
    const JobId id = cluster.submit(ask, user);
    cluster.pass(length);
    cluster.finish(id);
  }
}

TEST(Policies, FirstComeFirstServedLetsNobodyPassInThatPartition) {
  Site site = under(fcfs, nodes(2, 4));
  site.partitions[0].nodes = {"n1"};
  site.partitions.push_back({.name = "other", .nodes = {"n2"}});
  TestCluster cluster{site};
  const JobId first = cluster.submit(job().cpus(3).minutes(60));
  const JobId wide = cluster.submit(job().cpus(3).minutes(60));
  const JobId small = cluster.submit(job().minutes(1));
  EXPECT_EQ(cluster.reason(small), Cause::priority);
  EXPECT_EQ(cluster.likely(small)->start, kDawn + 1h);
  EXPECT_EQ(cluster.state(cluster.submit(job().in("main").in("other").minutes(1))), running);
  cluster.finish(first);
  EXPECT_EQ(cluster.state(wide), running);
  EXPECT_EQ(cluster.state(small), running);
}

TEST(Policies, EasyProtectsOnlyTheFirstJobAndConservativeAll) {
  for (const SchedulingPolicy policy : {easy, conservative, backfill}) {
    TestCluster cluster{under(policy, nodes(1, 4))};
    cluster.submit(job().cpus(3).minutes(10));
    cluster.submit(job().cpus(2).minutes(10));
    cluster.submit(job().cpus(4).minutes(10));
    EXPECT_EQ(cluster.state(cluster.submit(job().minutes(60))), policy == easy ? running : pending);
  }
}

TEST(Policies, ConservativeNeverMovesABookingLaterAndStartsItWhenItIsDue) {
  TestCluster cluster{under(conservative, nodes(1, 4))};
  const JobId long_one = cluster.submit(job().cpus(2).minutes(100));
  cluster.submit(job().cpus(2).minutes(20));
  const JobId wide = cluster.submit(job().cpus(4).minutes(50));
  const JobId filler = cluster.submit(job().cpus(2).minutes(70));
  ASSERT_EQ(cluster.forecast(filler)->start, kDawn + 20min);
  cluster.pass(10min);
  cluster.finish(long_one);
  // A plan made afresh would start the wide job at 20 minutes, and the filler at 70.
  EXPECT_EQ(cluster.state(filler), running);
  cluster.pass(3h);
  EXPECT_LE(cluster.record(wide).run->start, kDawn + 100min + 1s);
}

TEST(Predictive, AJobThatIsLikelyShortFillsAGapThatItsLimitDoesNot) {
  for (const SchedulingPolicy policy : {easy, predictive}) {
    TestCluster cluster{under(policy, nodes(1, 4))};
    practise(cluster, kBob, job().minutes(600), 2min);
    cluster.restart();
    cluster.submit(job().cpus(3).minutes(60));
    cluster.submit(job().cpus(4).minutes(5));
    EXPECT_EQ(cluster.state(cluster.submit(job().minutes(600), kCarol)), pending);
    EXPECT_EQ(cluster.state(cluster.submit(job().minutes(600), kBob)),
              policy == predictive ? running : pending);
  }
}

TEST(Predictive, AJobThatOutlivesItsPredictionRunsToItsLimit) {
  TestCluster cluster{under(predictive, nodes(1, 4))};
  practise(cluster, kBob, job().minutes(600), 2min);
  const JobId surprise = cluster.submit(job().minutes(600), kBob);
  const JobId wide = cluster.submit(job().cpus(4).minutes(5));
  EXPECT_LT(cluster.forecast(wide)->start, cluster.now() + 15min);
  cluster.pass(599min);
  EXPECT_EQ(cluster.state(surprise), running);
  EXPECT_EQ(cluster.forecast(wide)->start, cluster.now() + 1min);
  cluster.pass(2min);
  EXPECT_EQ(cluster.state(surprise), timeout);
  EXPECT_EQ(cluster.state(wide), running);
}

TEST(Predictive, NoGuestIsLetUpToAReservationOnAPrediction) {
  Site site = under(predictive, nodes(1, 4));
  site.reservations = {
      {.name = "course", .nodes = {"n1"}, .start = kDawn + 2h, .end = kDawn + 3h, .users = {"x"}}};
  TestCluster cluster{site};
  practise(cluster, kBob, job().minutes(100), 6min, 4);
  const JobId guest = cluster.submit(job().minutes(100), kBob);
  EXPECT_EQ(cluster.reason(guest), Cause::nodes_reserved);
  EXPECT_EQ(cluster.likely(guest)->start, kDawn + 3h);
}

TEST(Predictive, AHigherQosStillGoesFirst) {
  Site site = under(predictive, nodes(1, 4));
  site.qos = {{.name = "normal"}, {.name = "urgent", .priority = 10}};
  TestCluster cluster{site};
  practise(cluster, kBob, job().minutes(10), 10s);
  const JobId blocker = cluster.submit(job().cpus(4).minutes(10), kCarol);
  const JobId quick = cluster.submit(job().minutes(10), kBob);
  const JobId urgent = cluster.submit(job().cpus(4).minutes(6000).qos("urgent"));
  cluster.finish(blocker);
  EXPECT_EQ(cluster.state(urgent), running);
  EXPECT_EQ(cluster.state(quick), pending);
}

// Jobs of ten minutes, with a limit of an hour, keep the cluster full for ever.
TEST(Predictive, AStreamOfShortJobsDoesNotStarveAWideOne) {
  TestCluster cluster{under(predictive, nodes(1, 4))};
  std::optional<JobId> wide;
  for (int minute = 0; minute < 300 && !(wide && cluster.record(*wide).run); ++minute) {
    for (const JobId id : cluster.in_state(running)) {
      if (cluster.record(id).elapsed(cluster.now()) >= 10min) cluster.finish(id);
    }
    if (cluster.in_state(pending).size() < 4) cluster.submit(job().minutes(60), kBob);
    if (minute == 30) wide = cluster.submit(job().cpus(4).minutes(6000));
    cluster.pass(1min);
  }
  const Job& record = cluster.record(*wide);
  ASSERT_TRUE(record.run);
  EXPECT_GT(record.run->start - *record.eligible, 30min) << "the short jobs did go first";
  EXPECT_LE(record.run->start - *record.eligible, 2h + 60min) << "the longest patience here, and one limit";
}

TEST(Predictive, OneLongJobOfThePastDoesNotRaiseEverybodysPatience) {
  core::Habits habits;
  TestCluster cluster{nodes(1, 64)};
  practise(cluster, kCarol, job(), 14 * 24h, 1);
  practise(cluster, kBob, job().cpus(64), 5min, 300);
  for (const auto& [id, ended] : cluster.saved()) habits.learn(*ended);
  EXPECT_LT(core::patience_of(habits, 0s), 2h);
}

TEST(Predictive, OnlyTheFirstOfAnUntriedBatchIsFavoured) {
  TestCluster cluster{under(predictive, nodes(1, 16))};
  const JobId blocker = cluster.submit(job().cpus(16).minutes(60), kCarol);
  const JobId wide = cluster.submit(job().cpus(15).minutes(30));
  for (int count = 0; count < 14; ++count) cluster.submit(job().minutes(1440), kBob);
  cluster.pass(59min);
  cluster.finish(blocker);
  EXPECT_EQ(cluster.state(wide), running);
  EXPECT_EQ(cluster.in_state(running).size(), 2U);
}

TEST(Predictive, AnOverdueJobIsBookedThoughOthersAheadWaitForOtherNodes) {
  TestCluster cluster{under(predictive, nodes(2, 4))};
  const auto on = [](const char* node) { return [node](auto& r) { r.resources.required_nodes = {node}; }; };
  for (const char* node : {"n1", "n2"}) cluster.submit(job().minutes(6000).with(on(node)));
  cluster.submit(job().cpus(4).minutes(1).with(on("n1")));
  const JobId behind = cluster.submit(job().cpus(4).minutes(10).with(on("n2")));
  EXPECT_FALSE(cluster.forecast(behind));
  cluster.pass(4h);
  EXPECT_EQ(cluster.state(cluster.submit(job().minutes(60'000).with(on("n2")), kBob)), pending);
  EXPECT_TRUE(cluster.forecast(behind));
}

TEST(Predictive, UnderAnotherPolicyARunningJobIsPlannedToItsLimitAndStoppedThere) {
  TestCluster cluster{under(predictive, nodes(1, 4))};
  practise(cluster, kBob, job().minutes(60), 1s);
  const JobId runs = cluster.submit(job().minutes(60), kBob);
  const JobId wide = cluster.submit(job().cpus(4).minutes(5));
  cluster.reconfigure(nodes(1, 4));
  EXPECT_EQ(cluster.forecast(wide)->start, cluster.now() + 60min);
  cluster.pass(61min);
  EXPECT_EQ(cluster.state(runs), timeout);
}

TEST(Predictive, AJobThatWasJustRefusedAGapIsNotForecastForNow) {
  TestCluster cluster{under(predictive, nodes(1, 8))};
  practise(cluster, kAlice, job().cpus(4).minutes(60), 1s);
  cluster.submit(job().cpus(4).minutes(60));
  cluster.pass(5s);
  cluster.submit(job().cpus(8).minutes(1), kCarol);
  EXPECT_GT(cluster.likely(cluster.submit(job().cpus(4).minutes(30), kBob))->start, cluster.now() + 5min);
}

// Bob's and Carol's jobs all really take ten hours. Says how many of each had started after 100.
std::pair<int, int> race(const std::function<void(TestCluster&)>& prepare) {
  TestCluster cluster{under(predictive, nodes(1, 4))};
  const Ask real = job().cpus(4).minutes(600);
  practise(cluster, kCarol, real, 599min);
  practise(cluster, kBob, real, 599min);
  prepare(cluster);
  cluster.submit(real);
  for (int round = 0; round < 10; ++round) {
    cluster.pass(1min);
    for (const UserId user : {kCarol, kBob}) cluster.submit(real, user);
  }
  cluster.pass(100h);
  std::map<UserId, int> started;
  for (const JobId id : cluster.in_state(timeout)) ++started[cluster.record(id).user()];
  return {started[kBob], started[kCarol]};
}

TEST(Predictive, ShortJobsRunForShowGainLittle) {
  const auto [honest, rival] = race([](TestCluster&) {});
  EXPECT_NEAR(honest, rival, 1);
  for (const Ask& decoy : {job().minutes(1), job().minutes(600), job().cpus(4).minutes(600)}) {
    const auto [cheat, victim] = race([&](TestCluster& cluster) { practise(cluster, kBob, decoy, 5s, 8); });
    EXPECT_LE(cheat, honest + 2);
    EXPECT_GE(victim, rival - 2);
  }
}

TEST(Predictive, NarrowDecoysDoNotMakeAWideJobLookShort) {
  TestCluster cluster{under(predictive, nodes(1, 64))};
  practise(cluster, kBob, job().minutes(600), 5s, 8);
  cluster.submit(job().cpus(16).minutes(30));
  cluster.submit(job().cpus(64).minutes(1));
  EXPECT_EQ(cluster.state(cluster.submit(job().cpus(48).minutes(600), kBob)), pending);
}

}  // namespace
}  // namespace allot::test
