// What follows from a job's life, besides its record: mail, and another run with more memory.
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using enum MailType;
using Occasions = std::vector<MailType>;

Ask mailing(std::string types) {
  return job().minutes(100).with([&](JobRequest& request) { request.labels.mail_types = std::move(types); });
}

Occasions occasions(const TestCluster& cluster) {
  Occasions all;
  for (const Letter& letter : cluster.letters()) all.push_back(letter.occasion);
  return all;
}

Occasions after(const std::string& types, const std::function<void(TestCluster&, JobId)>& fate) {
  TestCluster cluster{nodes(1, 4)};
  fate(cluster, cluster.submit(mailing(types)));
  return occasions(cluster);
}

TEST(Letters, OneTellsOfEachEnding) {
  const auto succeeds = [](TestCluster& cluster, JobId id) { cluster.finish(id); };
  const auto fails = [](TestCluster& cluster, JobId id) { cluster.finish(id, {1}); };
  const auto is_cancelled = [](TestCluster& cluster, JobId id) { cluster.change({id}, change::Cancel{}); };
  const auto times_out = [](TestCluster& cluster, JobId /*id*/) { cluster.pass(2h); };
  EXPECT_EQ(after("BEGIN,END,FAIL", succeeds), (Occasions{begin, end}));
  EXPECT_EQ(after("END,FAIL", fails), Occasions{fail});
  EXPECT_EQ(after("END", fails), Occasions{fail});
  EXPECT_EQ(after("FAIL", succeeds), Occasions{});
  EXPECT_EQ(after("FAIL", is_cancelled), Occasions{});
  EXPECT_EQ(after("END", is_cancelled), Occasions{end});
  EXPECT_EQ(after("FAIL,TIME_LIMIT", times_out), Occasions{time_limit});
  EXPECT_EQ(after("", fails), Occasions{});
}

TEST(Letters, RemindersComeOnTimeAndOnceAcrossARestart) {
  TestCluster cluster{nodes(1, 4)};
  cluster.submit(mailing("TIME_LIMIT_50,TIME_LIMIT_90"));
  cluster.pass(50min - 1s);
  EXPECT_EQ(occasions(cluster), Occasions{});
  cluster.pass(1s);
  EXPECT_EQ(occasions(cluster), Occasions{time_limit_50});
  cluster.restart();
  cluster.pass(40min);
  EXPECT_EQ(occasions(cluster), (Occasions{time_limit_50, time_limit_90}));
}

TEST(Letters, ARequeueIsNoEndAndAFailedDependencyIsToldOnce) {
  TestCluster cluster{nodes(1, 4)};
  const JobId first = cluster.submit(mailing("END,REQUEUE"));
  cluster.submit(mailing("INVALID_DEPEND").after(Condition::Kind::after_not_ok, first));
  cluster.change({first}, change::Requeue{});
  cluster.finish(first);
  cluster.restart();
  EXPECT_EQ(occasions(cluster), (Occasions{requeue, end, invalid_depend}));
}

TEST(Letters, AnArrayIsOneJobUnlessItAsksOtherwise) {
  const auto run_array = [](const std::string& types) {
    TestCluster cluster{nodes(1, 2)};
    const JobId array = cluster.submit(mailing(types).array(1, 3));
    for (const std::uint32_t task : {1, 2, 3}) cluster.finish(cluster.task(array, task), {task == 2 ? 7 : 0});
    return cluster.letters();
  };
  const auto letters = run_array("BEGIN,END");
  ASSERT_EQ(letters.size(), 2U);
  EXPECT_TRUE(letters[1].whole_array && letters[1].occasion == fail &&
              letters[1].job->outcome->exit.code == 7);
  EXPECT_EQ(run_array("ARRAY_TASKS,BEGIN,END").size(), 6U);
}

Ask retrying(std::uint64_t cap_mib) {
  return job().with([&](JobRequest& request) { request.retry_memory_mib = cap_mib; });
}

std::vector<std::uint64_t> memories_until_it_stops(const Ask& ask) {
  TestCluster cluster{nodes(1, 4)};
  const JobId id = cluster.submit(ask);
  std::vector<std::uint64_t> memories;
  while (cluster.state(id) == JobState::running && memories.size() < 10) {
    memories.push_back(totals(cluster.record(id).run->placement).memory_mib);
    cluster.finish(id, {137}, Ending::out_of_memory);
    cluster.restart();
  }
  EXPECT_EQ(cluster.state(id), JobState::out_of_memory);
  return memories;
}

TEST(MoreMemory, DoublesUpToTheCapOrToWhatTheNodesHave) {
  using Memories = std::vector<std::uint64_t>;
  EXPECT_EQ(memories_until_it_stops(retrying(1500).memory(300)), (Memories{300, 600, 1200, 1500}));
  EXPECT_EQ(memories_until_it_stops(retrying(64'000).memory(1500)), (Memories{1500, 3000, 4000}));
  EXPECT_EQ(memories_until_it_stops(retrying(3000).cpus(2)), (Memories{2000, 3000}));
  EXPECT_EQ(memories_until_it_stops(job().memory(300)), Memories{300});
}

TEST(MoreMemory, IsOnlyForWantOfMemoryAndKeepsDependentsWaiting) {
  TestCluster cluster{nodes(1, 4)};
  const JobId id = cluster.submit(retrying(2000).memory(300));
  const JobId next = cluster.submit(job().after(Condition::Kind::after_ok, id));
  const Step step = cluster.start_step(id, {}).value();
  cluster.hear({"n1", report::StepEnded{step.run, step.id, cluster.now(), Ending::out_of_memory, {0, 9}}});
  cluster.finish(id, {1});
  EXPECT_EQ(cluster.record(id).request().resources.memory->mib, 600U);
  EXPECT_EQ(cluster.reason(next), Cause::dependency);
  cluster.finish(id, {1});
  EXPECT_EQ(cluster.state(id), JobState::failed);
}

}  // namespace
}  // namespace allot::test
