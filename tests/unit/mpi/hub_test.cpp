#include "mpi/hub.h"

#include <gtest/gtest.h>

namespace allot::mpi {
namespace {

using Kind = Deserter::Kind;

// Three nodes with two ranks each.
class Step {
 public:
  Hub hub{
      {"w", {{"n1", IndexSet::range(0, 1)}, {"n2", IndexSet::range(2, 3)}, {"n3", IndexSet::range(4, 5)}}}};

  Result<> say(std::size_t node, const ToHub& message) { return hub.hear(node, wire::to_frame(message)); }

  void greet(std::size_t node) {
    EXPECT_TRUE(say(node, Hello{}));
    EXPECT_EQ(std::get<World>(heard_by(node).at(0)).size(), 6);
  }

  std::vector<ToServer> heard_by(std::size_t node) {
    wire::FrameReader reader{kMaxFrameBytes};
    for (std::string piece; !(piece = hub.take_for(node, 1000)).empty(); reader.feed(piece))
      EXPECT_LE(piece.size(), 1000);
    std::vector<ToServer> messages;
    while (auto message = reader.next<ToServer>().value()) messages.push_back(std::move(*message));
    return messages;
  }
};

TEST(Hub, FencesAmongSomeNodesCompleteInOrder) {
  Step step;
  for (const std::size_t node : {0, 1, 2}) step.greet(node);
  const IndexSet ranks = IndexSet::of({1, 4});
  const std::string large(20 << 20, 'b');
  ASSERT_TRUE(step.say(2, Fence{Service::pmix, ranks, large}));
  ASSERT_TRUE(step.say(2, Fence{Service::pmix, ranks, "d"}));
  ASSERT_TRUE(step.say(0, Fence{Service::pmi, ranks, "of another service"}));
  EXPECT_TRUE(step.heard_by(2).empty());
  ASSERT_TRUE(step.say(0, Fence{Service::pmix, ranks, "a"}));
  EXPECT_TRUE(std::get<Fence>(step.heard_by(0).at(0)).data == "a" + large);
  ASSERT_TRUE(step.say(0, Fence{Service::pmix, ranks, "c"}));
  EXPECT_EQ(std::get<Fence>(step.heard_by(2).at(1)).data, "cd");
  EXPECT_TRUE(step.heard_by(1).empty());
}

TEST(Hub, AFetchWaitsForTheOtherServerAndFailsIfItsNodeEnds) {
  Step step;
  step.greet(0);
  ASSERT_TRUE(step.say(0, Fetch{70, 2}));
  ASSERT_TRUE(step.say(0, Fetch{71, 5}));
  EXPECT_TRUE(step.heard_by(1).empty());
  ASSERT_TRUE(step.say(1, Hello{}));
  const Fetch passed = std::get<Fetch>(step.heard_by(1).at(1));
  EXPECT_EQ(passed.rank, 2);
  ASSERT_TRUE(step.say(1, Fetched{passed.id, "card"}));
  step.hub.node_ended(2);
  const auto answers = step.heard_by(0);
  EXPECT_EQ(std::get<Fetched>(answers.at(0)).id, 70);
  EXPECT_EQ(std::get<Fetched>(answers.at(0)).data, "card");
  EXPECT_EQ(std::get<Fetched>(answers.at(1)).id, 71);
  EXPECT_EQ(std::get<Fetched>(answers.at(1)).data, std::nullopt);
}

TEST(Hub, LimitOfAFence) {
  if (std::getenv("ALLOT_TEST_DEAR_LIMITS") == nullptr)
    GTEST_SKIP() << "takes gigabytes; see `make test-limits`";
  Step step;
  const IndexSet ranks = IndexSet::of({0, 2});
  ASSERT_TRUE(step.say(0, Fence{Service::pmix, ranks, std::string(1 << 29, 'a')}));
  const Result<> refused = step.say(1, Fence{Service::pmix, ranks, std::string((1 << 29) + 1, 'b')});
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error().message, "the ranks exchange more than 1024 MiB in one fence");
}

TEST(Hub, RefusesWhatNoServerWouldSay) {
  EXPECT_FALSE(Step{}.say(0, Fence{Service::pmix, IndexSet::range(0, 6)}));
  EXPECT_FALSE(Step{}.say(0, Fence{Service::pmix, IndexSet::range(2, 3)}));
  EXPECT_FALSE(Step{}.hub.hear(0, "\xff\xff\xff\xff"));
}

TEST(RollCall, MissesNobodyWithoutMpiOrAfterFinalizeOrAlone) {
  RollCall plain{2};
  plain.ended(0);
  RollCall finished{2};
  finished.joined(0);
  finished.joined(1);
  finished.left(0);
  finished.ended(0);
  RollCall alone{1};
  alone.joined(0);
  alone.ended(0);
  EXPECT_FALSE(plain.deserter() || finished.deserter() || alone.deserter());
}

TEST(RollCall, MissesARankThatEndedBeforeTheOthersBeganARound) {
  RollCall roll{2};
  for (const std::uint32_t rank : {0, 1}) roll.joined(rank);
  for (const std::uint32_t rank : {0, 1}) roll.left(rank);
  roll.ended(1);
  roll.joined(0);
  EXPECT_EQ(roll.deserter().value().rank, 1);
  EXPECT_EQ(roll.deserter().value().kind, Kind::before_init);
}

TEST(RollCall, BlamesADeathBeforeTheAbortThatItMayHaveCaused) {
  for (const bool aborter_exits_first : {false, true}) {
    RollCall roll{3};
    for (const std::uint32_t rank : {0, 1, 2}) roll.joined(rank);
    roll.aborted(0, 7);
    if (aborter_exits_first) roll.ended(0);
    roll.ended(2);
    roll.ended(1);
    EXPECT_EQ(roll.deserter().value().rank, aborter_exits_first ? 0 : 2);
    EXPECT_EQ(roll.deserter().value().kind, aborter_exits_first ? Kind::aborted : Kind::before_finalize);
  }
}

}  // namespace
}  // namespace allot::mpi
