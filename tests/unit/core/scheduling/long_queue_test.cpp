// A queue so long that a sweep of it takes many turns.
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;

class LongQueue : public testing::Test {
 protected:
  static constexpr int kShapes = 3000;

  // n1 is full, n2 has one CPU free, and every waiting job wants a whole node.
  LongQueue() {
    for (const char* name : {"n1", "n2"}) core.restore(NodeStatus{.name = name});
    first = submit(job().cpus(4).minutes(10));
    submit(job().cpus(3).minutes(10));
    for (int shape = 0; shape < kShapes; ++shape) submit(job().cpus(4).minutes(20 + shape));
  }

  JobId submit(const Ask& ask) { return core.submit(kDawn, {kAlice}, ask.request)->submission->id; }
  [[nodiscard]] bool runs(JobId id) const { return core.job(id)->state == JobState::running; }
  void turn(Instant now = kDawn) { std::ignore = core.advance(now); }
  int turns_until_idle() {
    int turns = 0;
    for (; turns == 0 || core.next_wake() <= kDawn; ++turns) turn();
    return turns;
  }

  core::Core core{{nodes(2, 4)}, Calendar::utc(), {}, JobId{1}};
  JobId first{};
};

TEST_F(LongQueue, IsSweptInSlicesAndToItsEnd) {
  const JobId last = submit(job().minutes(5));
  turn();
  EXPECT_FALSE(runs(last));
  EXPECT_GT(turns_until_idle(), 1);
  EXPECT_TRUE(runs(last));
}

TEST_F(LongQueue, AnEndingInMidSweepStartsTheNextJobInTheSameTurn) {
  turn();
  ASSERT_LE(core.next_wake(), kDawn);
  core.hear(kDawn, {"n1", report::RunEnded{{first}, kDawn}});
  turn();
  EXPECT_TRUE(runs(JobId{3}));
}

TEST_F(LongQueue, WhileThePlannerRestsANewJobStartsAtOnceAndDelaysNoBookedOne) {
  turns_until_idle();
  const JobId too_long = submit(job().minutes(100'000));
  const JobId fits = submit(job().minutes(5));
  turn();
  EXPECT_FALSE(runs(too_long));
  EXPECT_TRUE(runs(fits));
  const Instant rested = *core.next_wake();
  EXPECT_TRUE(kDawn < rested && rested < kDawn + 1s);
  EXPECT_TRUE(core.advance(rested).plan);
}

}  // namespace
}  // namespace allot::test
