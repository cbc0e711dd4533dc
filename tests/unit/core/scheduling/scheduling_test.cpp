// What is admitted, and when and where it starts.
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using enum JobState;

TEST(Admission, AJobThatCanNeverRunGetsTheLimitAndTheNearestRequest) {
  TestCluster cluster{nodes(2, 8)};
  const Refusal refusal = cluster.refused(job().cpus(12).memory(20'000));
  ASSERT_EQ(refusal.rejections.size(), 2U);
  for (const Rejection& rejection : refusal.rejections) {
    EXPECT_EQ(rejection.outlook, Outlook::never);
    EXPECT_EQ(rejection.allowed, rejection.cause == Cause::cpus_per_task ? 8U : 8000U);
  }
  EXPECT_TRUE(cluster.saved().empty());
  EXPECT_EQ(cluster.state(cluster.submit({*refusal.nearest})), running);
}

TEST(Admission, NamesWhatIsUnknownAndWhatExists) {
  TestCluster cluster{nodes(1, 1)};
  const Refusal refusal = cluster.refused(job().with([](auto& r) { r.partitions = {"gpu"}; }));
  EXPECT_EQ(refusal.rejections[0].cause, Cause::unknown_partition);
  EXPECT_EQ(refusal.choices, std::vector<std::string>{"main"});
  EXPECT_EQ(cluster.refused(job().nodes(2)).rejections[0].cause, Cause::node_count);
}

TEST(Admission, OnlyAnAdministratorMayJumpTheQueue) {
  TestCluster cluster{nodes(1, 1)};
  const Ask pushy = job().with([](auto& r) { r.nice = -100; });
  EXPECT_EQ(cluster.refused(pushy).rejections[0].cause, Cause::access_denied);
  const JobId first = cluster.submit(job());
  const JobId second = cluster.submit(job());
  const JobId urgent = cluster.submit(pushy, UserId::root);
  cluster.finish(first);
  EXPECT_EQ(cluster.state(urgent), running);
  EXPECT_EQ(cluster.state(second), pending);
}

TEST(Scheduling, JobsShareANodeByCpusAndMemory) {
  TestCluster cluster{nodes(1, 8)};
  const JobId first = cluster.submit(job().cpus(2).memory(3000));
  const JobId second = cluster.submit(job().cpus(2).memory(3000));
  const JobId third = cluster.submit(job().cpus(1).memory(3000));
  EXPECT_EQ(cluster.record(first).run->placement[0].cpus.to_string(), "0-1");
  EXPECT_EQ(cluster.record(second).run->placement[0].cpus.to_string(), "2-3");
  EXPECT_EQ(cluster.reason(third), Cause::resources);
  cluster.finish(first);
  EXPECT_EQ(cluster.state(third), running);
}

TEST(Scheduling, JobsGetWholeCores) {
  Site site = nodes(1, 2);
  site.nodes[0].threads_per_core = 2;
  site.nodes[0].memory_mib = 4000;
  TestCluster cluster{site};
  EXPECT_EQ(cluster.record(cluster.submit(job())).run->placement[0].cpus.to_string(), "0-1");
  EXPECT_EQ(cluster.record(cluster.submit(job())).run->placement[0].cpus.to_string(), "2-3");
  EXPECT_EQ(cluster.state(cluster.submit(job())), pending);
}

TEST(Scheduling, TheFirstWaitsForResourcesAndTheRestForPriority) {
  TestCluster cluster{nodes(1, 4)};
  cluster.submit(job().cpus(4).minutes(10));
  const JobId next = cluster.submit(job().cpus(4).minutes(20));
  const JobId last = cluster.submit(job().cpus(4).minutes(20));
  EXPECT_EQ(cluster.reason(next), Cause::resources);
  EXPECT_EQ(cluster.reason(last), Cause::priority);
  EXPECT_EQ(cluster.forecast(next)->start, kDawn + 10min);
  EXPECT_EQ(cluster.forecast(last)->start, kDawn + 30min);
}

TEST(Backfill, FillsAGapOnlyWithWhatEndsInTime) {
  TestCluster cluster{nodes(1, 4)};
  const JobId first = cluster.submit(job().cpus(2).minutes(60));
  const JobId wide = cluster.submit(job().cpus(4).minutes(60));
  cluster.pass(10min);
  const JobId too_long = cluster.submit(job().minutes(51));
  const JobId endless = cluster.submit(job());
  const JobId short_enough = cluster.submit(job().minutes(50));
  EXPECT_EQ(cluster.in_state(running), (std::vector{first, short_enough}));
  cluster.pass(51min);
  EXPECT_EQ(cluster.in_state(running), std::vector{wide});
  EXPECT_EQ(cluster.in_state(pending), (std::vector{too_long, endless}));
}

TEST(Backfill, LowersTheLimitAsFarAsTimeMinAllows) {
  TestCluster cluster{nodes(1, 2)};
  cluster.submit(job().minutes(30));
  cluster.submit(job().cpus(2).minutes(30));
  const JobId elastic = cluster.submit(job().minutes(120).with([](auto& r) { r.time_min = 10min; }));
  EXPECT_EQ(cluster.record(elastic).time_limit(), 30min);
}

TEST(Scheduling, AWideJobSpansNodesAndHoldsEachUntilItReports) {
  TestCluster cluster{nodes(3, 4)};
  cluster.prompt_nodes = false;
  const JobId wide = cluster.submit(job().tasks(12));
  const JobId late = cluster.submit(job().cpus(4));
  EXPECT_EQ(totals(cluster.record(wide).run->placement).nodes, 3U);
  cluster.hear({"n1", report::RunEnded{{wide}, cluster.now()}});
  EXPECT_TRUE(cluster.record(wide).completing());
  EXPECT_EQ(cluster.state(wide), completed);
  EXPECT_EQ(cluster.record(late).run->placement[0].node, "n1");
}

TEST(Scheduling, GpusAreHandedOutByModel) {
  Site site = nodes(1, 8);
  site.nodes[0].gpus = {"v100", "a100", "a100"};
  TestCluster cluster{site};
  const auto with_gpus = [](std::uint32_t count, const char* model) {
    return job().with([&](auto& r) { r.resources.gpus = GpuRequest{.count = count, .model = model}; });
  };
  EXPECT_EQ(cluster.refused(with_gpus(2, "v100")).rejections[0].cause, Cause::gpus);
  EXPECT_EQ(cluster.record(cluster.submit(with_gpus(2, "a100"))).run->placement[0].gpus.to_string(), "1-2");
  EXPECT_EQ(cluster.record(cluster.submit(with_gpus(1, ""))).run->placement[0].gpus.to_string(), "0");
  EXPECT_EQ(cluster.reason(cluster.submit(with_gpus(1, ""))), Cause::resources);
}

TEST(Scheduling, AJobThatNeedsADrainedNodeHoldsNobodyUp) {
  TestCluster cluster{nodes(2, 1)};
  cluster.set_node("n2", Availability::drained);
  const JobId wide = cluster.submit(job().nodes(2));
  const JobId small = cluster.submit(job());
  EXPECT_EQ(cluster.reason(wide), Cause::nodes_unavailable);
  cluster.finish(small);
  cluster.set_node("n2", Availability::up);
  EXPECT_EQ(cluster.state(wide), running);
}

TEST(Scheduling, BeginTimesAndDeadlinesAreKeptToTheMillisecond) {
  TestCluster cluster{nodes(1, 1)};
  const JobId later = cluster.submit(job().with([](auto& r) { r.begin = kDawn + 5min; }));
  cluster.pass(5min - 1ms);
  EXPECT_EQ(cluster.reason(later), Cause::begin_time);
  cluster.pass(1ms);
  EXPECT_EQ(cluster.state(later), running);

  const JobId hurried = cluster.submit(job().minutes(10).with([](auto& r) { r.deadline = kDawn + 20min; }));
  cluster.pass(5min);
  EXPECT_EQ(cluster.state(hurried), pending);
  cluster.pass(1ms);
  EXPECT_EQ(cluster.state(hurried), deadline);
}

TEST(Arrays, AMillionTasksAreOneRecordUntilTheyStart) {
  TestCluster cluster{nodes(1, 4)};
  const JobId array = cluster.submit(job().array(0, 999'999));
  EXPECT_EQ(cluster.saved().size(), 5U);
  EXPECT_EQ(cluster.record(array).array->tasks.to_string(), "4-999999");
  EXPECT_FALSE(cluster.change({array}, change::Cancel{}));
  EXPECT_EQ(cluster.in_state(cancelled).size(), 5U);
}

TEST(Arrays, AThrottleLimitsTheArrayAndNobodyElse) {
  TestCluster cluster{nodes(1, 8)};
  const JobId array = cluster.submit(job().array(1, 6, 2));
  EXPECT_EQ(cluster.reason(array), Cause::array_throttle);
  EXPECT_EQ(cluster.state(cluster.submit(job())), running);
  cluster.finish(cluster.task(array, 1));
  EXPECT_EQ(cluster.record(array).array->tasks.to_string(), "4-6");
  EXPECT_FALSE(cluster.change({array}, change::Update{.array_throttle = 4}));
  EXPECT_EQ(cluster.record(array).array->tasks.to_string(), "6");
}

TEST(Arrays, SomeTasksCanBeHeldOrCancelledAlone) {
  TestCluster cluster{nodes(1, 1)};
  const JobId array = cluster.submit(job().array(0, 4));
  EXPECT_FALSE(cluster.change({array, IndexSet::range(1, 1)}, change::PutOnHold{}));
  EXPECT_FALSE(cluster.change({array, IndexSet::range(2, 3)}, change::Cancel{}));
  cluster.finish(cluster.task(array, 0));
  EXPECT_EQ(cluster.reason(cluster.task(array, 1)), Cause::held_by_user);
  EXPECT_EQ(cluster.state(cluster.task(array, 3)), cancelled);
  EXPECT_EQ(cluster.task(array, 4), array);
  EXPECT_EQ(cluster.state(array), running);
}

TEST(Backfill, JobsWithNoLimitDoNotPassOneThatWaitsForAnother) {
  TestCluster cluster{nodes(1, 4)};
  const JobId blocker = cluster.submit(job().cpus(4));
  const JobId first = cluster.submit(job());
  cluster.submit(job().cpus(4));
  const JobId later = cluster.submit(job());
  cluster.finish(blocker);
  EXPECT_EQ(cluster.state(first), running);
  EXPECT_EQ(cluster.reason(later), Cause::priority);
}

TEST(Backfill, ReachesAJobBehindThousandsOfShapesThatCannotStart) {
  core::Core core{{nodes(2, 1)}, Calendar::utc(), {}, JobId{1}};
  JobId last{};
  for (int minutes = 1; minutes <= 2500; ++minutes) {
    const auto where = [&](JobRequest& r) { r.resources.required_nodes = {minutes < 2500 ? "n2" : "n1"}; };
    last = core.submit(kDawn, {kAlice}, job().minutes(minutes).with(where).request).value().submission->id;
  }
  core.hear(kDawn, {"n1", report::Hello{"boot"}});
  do {
    std::ignore = core.advance(kDawn);
  } while (core.next_wake() == kDawn);
  EXPECT_EQ(core.job(last)->state, running);
}

}  // namespace
}  // namespace allot::test
