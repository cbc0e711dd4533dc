// The stated limits that would take the real programs too long to reach. tests/faults has the others.
#include <cstdlib>

#include "test_cluster.h"

namespace allot::test {
namespace {

class Limits : public testing::Test {
 protected:
  Limits() { core.restore(NodeStatus{.name = "n1"}); }

  Result<core::Accepted, Refusal> submit(const Ask& ask) { return core.submit(kDawn, {kAlice}, ask.request); }
  void cancel(JobId id) { std::ignore = core.change(kDawn, kAlice, {.jobs = {{id}}}, change::Cancel{}); }
  void turn() { std::ignore = core.advance(kDawn); }

  core::Core core{{nodes(1, 1)}, Calendar::utc(), {}, JobId{1}};
};

TEST_F(Limits, StepsOfAJob) {
  const JobId id = submit(job())->submission->id;
  turn();
  for (std::uint32_t made = 0; made < 100'000; ++made) {
    const auto step = core.create_step(kDawn, kAlice, id, {}, 0);
    ASSERT_TRUE(step) << made;
    core.hear(kDawn, Report{"n1", report::StepEnded{step->run, step->id, kDawn}});
    turn();
  }
  const auto refused = core.create_step(kDawn, kAlice, id, {}, 0);
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error(),
            (Rejection{Cause::over_limit, Outlook::never, 100'001, 100'000, "steps of a job"}));
}

TEST_F(Limits, UnfinishedJobs) {
  if (std::getenv("ALLOT_TEST_DEAR_LIMITS") == nullptr)
    GTEST_SKIP() << "takes gigabytes; see `make test-limits`";
  const Ask ask = job();
  for (std::size_t count = 1; count <= 2'000'000; ++count) {
    ASSERT_TRUE(submit(ask)) << count;
    if (count % 1000 == 0) turn();
  }
  const auto refused = submit(ask);
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error().rejections.front().allowed, 2'000'000);
  cancel(JobId{2});
  EXPECT_TRUE(submit(ask));
}

TEST_F(Limits, FinishedJobsThatAreListed) {
  for (int count = 0; count < 20'001; ++count) cancel(submit(job())->submission->id);
  turn();
  EXPECT_EQ(core.job(JobId{1}), nullptr);
  EXPECT_NE(core.job(JobId{2}), nullptr);
  std::ignore = core.advance(kDawn + Seconds{299});
  EXPECT_NE(core.job(JobId{2}), nullptr);
  std::ignore = core.advance(kDawn + Seconds{300});
  EXPECT_EQ(core.job(JobId{20'001}), nullptr);
}

TEST_F(Limits, WaitingJobsWithAForecast) {
  for (int count = 0; count < 2100; ++count) ASSERT_TRUE(submit(job().minutes(1 + count)));
  turn();
  const std::size_t forecasts = core.foresee(kDawn).starts.size();
  EXPECT_GE(forecasts, 1000);
  EXPECT_LE(forecasts, 2000);
}

}  // namespace
}  // namespace allot::test
