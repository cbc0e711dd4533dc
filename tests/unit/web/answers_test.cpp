#include "web/answers.h"

#include <gtest/gtest.h>

namespace allot::web {
namespace {

// Answers on a clock of its own, whose tasks run only when they are told to.
class Bench {
 public:
  explicit Bench(bool rationed = false) : answers(rationed, [this] { return now; }) {}

  // Each response is the number of those made so far.
  void ask(Millis cost, const std::string& key = "key") {
    const auto make = [this, cost] {
      now += cost;
      return response_of(std::to_string(++made));
    };
    answers.get({key, Seconds{1}, poster(), make}, [this](const Response& response) {
      heard += response.status == Status::ok ? *response.body : "!";
    });
  }

  Answers::Post poster() {
    return [this](std::function<void()> task) {
      tasks_.push_back(std::move(task));
      return true;
    };
  }

  [[nodiscard]] std::size_t waiting() const { return tasks_.size(); }

  void work() {
    for (const auto& task : std::exchange(tasks_, {})) task();
  }

  void ask_and_work(Millis cost, const std::string& key = "key") {
    ask(cost, key);
    work();
  }

  Clock::time_point now;
  Answers answers;
  int made = 0;
  std::string heard;

 private:
  std::vector<std::function<void()>> tasks_;
};

constexpr Millis kCheap{1};
constexpr Millis kDear{500};

TEST(Answers, OneIsMadeForAllWhoAskMeanwhile) {
  Bench bench;
  bench.ask(kCheap);
  bench.ask_and_work(kCheap);
  bench.ask_and_work(kCheap);
  EXPECT_EQ(bench.heard, "111");
  bench.now += Seconds{1};
  bench.ask_and_work(kCheap);
  EXPECT_EQ(bench.heard, "1112");
}

TEST(Answers, ADearOneLivesLongAndIsServedWhileTheNextIsMade) {
  Bench bench;
  bench.ask_and_work(kDear);
  bench.now += Seconds{1};
  bench.ask_and_work(kDear);
  bench.now += (kDear * Answers::kRest) - Seconds{1};
  bench.ask_and_work(kDear);
  EXPECT_EQ(bench.made, 2);
  bench.now += Seconds{1};
  bench.ask_and_work(kDear);
  EXPECT_EQ(bench.heard, "1222");
  EXPECT_EQ(bench.made, 3);
  bench.now += std::chrono::hours{1};
  bench.ask_and_work(kDear);
  EXPECT_EQ(bench.heard, "12224");
}

TEST(Answers, ABasicOneOutlastsAFloodOfOthersAndLivesNoLongerThanItMay) {
  Bench bench{true};
  const auto ask_basic = [&] {
    const auto make = [&] {
      bench.now += kDear;
      return response_of("basic");
    };
    bench.answers.get({"cluster", Seconds{1}, bench.poster(), make, Seconds{10}, true},
                      [&](const Response& response) { bench.heard = *response.body; });
  };
  for (int round = 0; round < 3; ++round) {
    for (int other = 0; other < 300; ++other) bench.ask_and_work(kDear, std::to_string(other));
    ask_basic();
    EXPECT_EQ(bench.waiting(), 1U);
    bench.work();
    EXPECT_EQ(bench.heard, "basic");
    bench.now += Seconds{10};
  }
}

TEST(Answers, OneThatWasBegunBeforeAChangeIsNotKept) {
  Bench bench;
  bench.ask(kCheap);
  bench.answers.forget("k");
  bench.work();
  bench.ask_and_work(kCheap);
  EXPECT_EQ(bench.heard, "12");
}

TEST(Answers, OnlySoManyAreKept) {
  Bench bench;
  for (std::size_t key = 0; key <= Answers::kMostKept; ++key) bench.ask_and_work(kCheap, std::to_string(key));
  bench.ask_and_work(kCheap, "1");
  EXPECT_EQ(bench.made, Answers::kMostKept + 1);
  bench.ask_and_work(kCheap, "0");
  EXPECT_EQ(bench.made, Answers::kMostKept + 2);
}

TEST(Answers, ThePublicCannotKeepTheClusterBusyWithNewQuestions) {
  Bench bench{true};
  const Clock::time_point end = bench.now + Minutes{10};
  for (int key = 0; bench.now < end; ++key, bench.now += Millis{50})
    bench.ask_and_work(kDear, std::to_string(key));
  EXPECT_NE(bench.heard.find('!'), std::string::npos);
  EXPECT_GT(bench.made * kDear, Seconds{55});
  EXPECT_LT(bench.made * kDear, Seconds{70});
}

}  // namespace
}  // namespace allot::web
