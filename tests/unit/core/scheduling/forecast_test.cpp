// When waiting jobs are said to start, and the record of how that turned out.
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;

// Alice's jobs take the whole node for ten minutes of the hundred that they ask for.
const Ask& usual() {
  static const Ask ask = job().cpus(4).minutes(100);
  return ask;
}

void learn_the_usual(TestCluster& cluster) {
  for (int times = 0; times < 8; ++times) {
    const JobId id = cluster.submit(usual());
    cluster.pass(10min);
    cluster.finish(id);
  }
}

double minutes_until(const TestCluster& cluster, Instant time) {
  return std::chrono::duration<double, Minutes::period>{time - cluster.now()}.count();
}

TEST(Forecasts, WithNothingLearntTheyGoByLimitsAndReachPastTheBookedJobs) {
  TestCluster cluster{nodes(1, 4)};
  cluster.submit(usual());
  for (int place = 1; place <= 20; ++place)
    EXPECT_EQ(cluster.likely(cluster.submit(usual()))->start, kDawn + (place * 100min));
  EXPECT_EQ(cluster.core().try_out(kDawn, kBob, usual().request)->forecast.start, kDawn + (21 * 100min));
}

TEST(Forecasts, TheyGoByHowLongSuchJobsReallyRun) {
  TestCluster cluster{nodes(1, 4)};
  learn_the_usual(cluster);
  cluster.submit(usual());
  cluster.submit(job().cpus(4).minutes(100).array(1, 3));
  const JobId last = cluster.submit(job().minutes(200), kBob);
  const Forecast forecast = *cluster.likely(last);
  EXPECT_NEAR(minutes_until(cluster, forecast.start), 40, 1);
  EXPECT_LT(forecast.range->start, forecast.start);
  EXPECT_GT(forecast.range->end, forecast.start);
  EXPECT_EQ(cluster.core().try_out(cluster.now(), kBob, job().minutes(200).request)->forecast.start,
            forecast.start);
}

TEST(Forecasts, AJobThatHasOutlastedAllLikeItIsExpectedToReachItsLimit) {
  TestCluster cluster{nodes(1, 4)};
  learn_the_usual(cluster);
  cluster.submit(usual());
  const JobId next = cluster.submit(job(), kBob);
  cluster.pass(30min);
  EXPECT_EQ(cluster.likely(next)->start, cluster.now() + 70min);
}

TEST(Forecasts, FreeCpusOnSeveralNodesAreNoRoomForAJobOfOne) {
  TestCluster cluster{nodes(2, 4)};
  learn_the_usual(cluster);
  for (const int minutes : {50, 70}) cluster.submit(job().cpus(3).minutes(minutes), kBob);
  EXPECT_EQ(cluster.likely(cluster.submit(job().cpus(2).minutes(100)))->start, cluster.now() + 50min);
}

TEST(Forecasts, AJobThatNothingIsPlannedForHasNone) {
  TestCluster cluster{nodes(1, 4)};
  cluster.set_node("n1", Availability::drained);
  EXPECT_FALSE(cluster.likely(cluster.submit(job())));
}

// Every job takes a tenth of its limit, and comes from a user with no past.
TEST(Forecasts, TheRecordOutlastsARestartAndSetsTheRange) {
  TestCluster cluster{nodes(1, 4)};
  JobId runs = cluster.submit(job().cpus(4).minutes(1000));
  const auto next_job = [&](std::uint32_t user) {
    return cluster.submit(job().cpus(4).minutes(1000), UserId{user});
  };
  for (std::uint32_t user = 2000; user < 2040; ++user) {
    const JobId waits = next_job(user);
    ASSERT_EQ(cluster.likely(waits)->start, cluster.now() + 1000min);
    cluster.pass(100min);
    cluster.finish(std::exchange(runs, waits));
  }
  cluster.restart();
  const ForecastAccuracy accuracy = cluster.core().census().forecasts;
  EXPECT_NEAR(accuracy.trials, 40, 2);
  EXPECT_EQ(accuracy.median_error, 900min);
  EXPECT_NEAR(minutes_until(cluster, cluster.likely(next_job(3000))->range->start), 100, 1);
}

}  // namespace
}  // namespace allot::test
