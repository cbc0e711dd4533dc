#include "store/upkeep/pruner.h"

#include "fixture.h"

namespace allot::store {
namespace {

constexpr std::chrono::days kKeep{30};
constexpr std::chrono::years kYear{1};

class PrunerTest : public StoreTest {
 protected:
  Job finish(std::uint32_t id, Instant end, const std::string& script = "shared") {
    Job job = ran(submit(id, kAlice, end - 1h, {script}, id), end - 1h, end, JobState::completed);
    Journal journal;
    journal.steps[{job.run_id(), StepId::batch}] = {.run = job.run_id(), .id = StepId::batch, .end = end};
    journal.samples.emplace_back(job.run_id(), NodeSamples{"n1"});
    EXPECT_TRUE(store->commit({}, journal));
    return job;
  }

  // Its last task has the array's id.
  std::vector<Job> finish_array(std::uint32_t id, std::uint32_t tasks, Instant end) {
    std::vector<Job> jobs(tasks, finish(id, end));
    for (std::uint32_t task = 0; task < tasks; ++task) {
      jobs[task].id = JobId{id + ((task + 1) % tasks)};
      jobs[task].array = ArrayPart{IndexSet::range(task, task)};
    }
    EXPECT_TRUE(store->commit({}, journal_of(jobs)));
    return jobs;
  }

  Pruner begin(Instant now, Millis since_last_round = 1h) {
    return Pruner::begin(*store, kKeep, now, since_last_round).value();
  }
  void slice(Pruner& round) {
    ASSERT_TRUE(round.slice([&](JobId id) { return in_use.contains(id); }));
  }
  void prune(Instant now, Millis since_last_round = 1h) {
    for (Pruner round = begin(now, since_last_round); !round.is_done() && !HasFailure();) slice(round);
  }

  std::set<JobId> in_use;
};

TEST_F(PrunerTest, AnOldJobGoesWithAllThatIsItsAlone) {
  finish(1, kDawn, "its own");
  finish(2, kDawn);
  finish(3, kDawn + 2h);
  prune(kDawn + kKeep + 1ms);
  EXPECT_EQ(found_by({}), "3");
  EXPECT_EQ(count("SELECT count(*) FROM submissions"), 1);
  EXPECT_EQ(count("SELECT count(*) FROM steps"), 1);
  EXPECT_EQ(count("SELECT count(*) FROM samples"), 1);
  EXPECT_EQ(count("SELECT min(job) FROM events"), 3);
  EXPECT_EQ(count("SELECT count(*) FROM blobs"), 2);
  EXPECT_EQ(store->payload(JobId{3}).value().script, "shared");
}

TEST_F(PrunerTest, IdsAreNotGivenOutAgain) {
  finish(7, kDawn);
  prune(kDawn + kYear);
  store.reset();
  std::filesystem::remove(path() + Receipt::kSuffix);
  reopen();
  EXPECT_EQ(found_by({}), "");
  EXPECT_EQ(store->next_id().value(), JobId{8});
}

TEST_F(PrunerTest, WhatIsUnfinishedOrInUseStaysWithItsEvents) {
  submit(1, kAlice, kDawn);
  finish(2, kDawn);
  finish(3, kDawn);
  finish(4, kDawn + kYear);
  in_use = {JobId{2}};
  prune(kDawn + kYear);
  EXPECT_EQ(found_by({}), "1 2 4");
  EXPECT_EQ(count("SELECT count(*) FROM events WHERE job < 4"), 3);
  in_use.clear();
  prune(kDawn + kYear);
  EXPECT_EQ(found_by({}), "1 4");
}

TEST_F(PrunerTest, AnArrayStaysWholeUntilItsLastEndIsOld) {
  Job first = finish_array(1, 2000, kDawn).front();
  ran(first, kDawn, kDawn + 5h, JobState::failed);
  prune(kDawn + kKeep + 4h);
  EXPECT_EQ(count("SELECT count(*) FROM jobs"), 2000);

  std::int64_t left = 2000;
  for (Pruner round = begin(kDawn + kKeep + 6h); !round.is_done() && !HasFailure();) {
    slice(round);
    const std::int64_t before = std::exchange(left, count("SELECT count(*) FROM jobs"));
    EXPECT_LE(before - left, 500);
    EXPECT_EQ(store->job(JobId{1}).value().has_value(), left == 2000);
  }
  EXPECT_EQ(left, 0);
}

TEST_F(PrunerTest, ABlobThatIsTakenUpDuringARoundStays) {
  const std::string large(3 << 20, '#');
  finish(1, kDawn, large);
  finish(2, kDawn, "wanted again");
  Pruner round = begin(kDawn + kYear);
  slice(round);
  ASSERT_FALSE(round.is_done());
  submit(3, kAlice, kDawn + kYear, {"wanted again"});
  while (!round.is_done() && !HasFailure()) slice(round);
  EXPECT_EQ(store->payload(JobId{3}).value().script, "wanted again");
  EXPECT_EQ(count("SELECT count(*) FROM blobs"), 2);
}

TEST_F(PrunerTest, AnAnswerInHandLeavesOutWhatHasGone) {
  finish(1, kDawn);
  finish(2, kDawn + kYear);
  const auto history = History::open(path()).value();
  const auto candidates = history->candidates({}).value();
  prune(kDawn + kYear);
  EXPECT_EQ(history->read({}, candidates).value().size(), 1U);
}

TEST_F(PrunerTest, AClockThatJumpsByYearsIsBelievedOnlyGradually) {
  finish(1, kDawn);
  finish(2, kDawn + 48h);
  prune(kDawn + 49h);
  reopen();
  finish(3, kDawn + 20 * kYear);
  prune(kDawn + 20 * kYear);
  EXPECT_EQ(found_by({}), "1 2 3");
  prune(kDawn + 20 * kYear + 68h, 68h);
  EXPECT_EQ(found_by({}), "2 3");

  // It is set right again, and the job of the future holds up no other.
  finish(4, kDawn + 50h);
  prune(kDawn + kKeep + 12h);
  prune(kDawn + kKeep + 30h);
  prune(kDawn + kKeep + 51h);
  EXPECT_EQ(found_by({}), "3");
}

TEST_F(PrunerTest, TheFileStopsGrowing) {
  std::uint32_t id = 0;
  const auto pages_after = [&](int days) {
    for (int day = 0; day < days; ++day) {
      const Instant now = kDawn + std::chrono::days{++id};
      finish(id, now, std::to_string(id) + std::string(20'000, '#'));
      prune(now, 24h);
    }
    return count("PRAGMA page_count");
  };
  const std::int64_t full = pages_after(35);
  EXPECT_LE(pages_after(70), full + (full / 20));
}

}  // namespace
}  // namespace allot::store
