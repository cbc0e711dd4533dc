#include "store/store.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "fixture.h"

namespace allot::store {
namespace {

TEST_F(StoreTest, KeepsAJobWholeAndPrivate) {
  const Payload payload{std::string{"#!/bin/sh\n\0\xff", 12}, {"a", ""}, {{"A=1"}, 077}};
  submit(7, kAlice, kDawn, payload, ~0ULL);
  reopen();
  EXPECT_EQ(store->next_id().value(), JobId{8});
  EXPECT_EQ(store->job(JobId{7}).value()->request().account, "lab");
  const Payload stored = store->payload(JobId{7}).value();
  EXPECT_EQ(stored.script, payload.script);
  EXPECT_EQ(stored.arguments, payload.arguments);
  EXPECT_EQ(stored.context.environment, payload.context.environment);
  EXPECT_EQ(store->submitted_with(kAlice, ~0ULL).value(), JobId{7});
  EXPECT_EQ(store->submitted_with(kBob, ~0ULL).value(), std::nullopt);
  for (const auto& file : std::filesystem::directory_iterator{folder}) {
    EXPECT_EQ(file.status().permissions(), std::filesystem::perms{0600}) << file;
  }
}

TEST_F(StoreTest, StoresIdenticalScriptsAndEnvironmentsOnce) {
  for (std::uint32_t id = 1; id <= 5; ++id)
    submit(id, kAlice, kDawn, {"script", {std::to_string(id)}, {{"A=1"}}});
  EXPECT_EQ(Sql(path(), SQLite::OPEN_READONLY).number("SELECT count(*) FROM blobs"), 2);
}

TEST_F(StoreTest, AFailedCommitChangesNothing) {
  const Job first = submit(1, kAlice, kDawn);
  const auto second = std::make_shared<Submission>(Submission{JobId{2}, {kAlice}});
  EXPECT_FALSE(store->commit({{second, 5}, {first.submission}}, {}));
  EXPECT_EQ(store->submitted_with(kAlice, 5).value(), std::nullopt);
  EXPECT_TRUE(store->commit({{second, 5}}, {}));
}

TEST_F(StoreTest, RefusesANewerFormatAndOtherFiles) {
  store.reset();
  Sql{path(), SQLite::OPEN_READWRITE}.run("PRAGMA user_version = 999");
  EXPECT_NE(Store::open(path()).error().message.find("a newer allot"), std::string::npos);

  Sql{folder + "/other", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE}.run("CREATE TABLE t (x)");
  EXPECT_NE(Store::open(folder + "/other").error().message.find("another program"), std::string::npos);
  std::ofstream{folder + "/text"} << std::string(4096, 'x');
  EXPECT_FALSE(Store::open(folder + "/text"));
  EXPECT_EQ(std::filesystem::file_size(folder + "/text"), 4096U);
}

TEST_F(StoreTest, OnlyLiveAndRecentSubmissionsAreActive) {
  ran(submit(1, kAlice, kDawn), kDawn, kDawn + 1h, JobState::completed);
  ran(submit(2, kAlice, kDawn), kDawn, kDawn + 3h, JobState::completed);
  EXPECT_FALSE(store->has_unfinished_jobs().value());
  submit(3, kAlice, kDawn);
  EXPECT_TRUE(store->has_unfinished_jobs().value());
  EXPECT_EQ(store->submissions_active(kDawn + 2h).value(), (std::vector{JobId{2}, JobId{3}}));
}

TEST_F(StoreTest, HistoryIsFilteredByTimeStateAndUser) {
  ran(submit(1, kAlice, kDawn), kDawn + 1h, kDawn + 2h, JobState::failed);
  ran(submit(2, kBob, kDawn + 2h), kDawn + 2h, kDawn + 4h + 500ms, JobState::completed);
  submit(3, kAlice, kDawn + 5h);
  EXPECT_EQ(found_by({}), "1 2 3");
  EXPECT_EQ(found_by({.since = kDawn + 3h}), "2 3");
  EXPECT_EQ(found_by({.since = kDawn + 3h, .until = kDawn + 4h}), "2");
  EXPECT_EQ(found_by({.filter = {.users = {kAlice, kAlice}}}), "1 3");
  EXPECT_EQ(found_by({.filter = {.states = {JobState::pending}}, .until = kDawn + 30min}), "1");
  EXPECT_EQ(found_by({.filter = {.states = {JobState::running}}, .until = kDawn + 30min}), "");
  EXPECT_EQ(found_by({.filter = {.states = {JobState::completed}}, .until = kDawn + 3h}), "");
  EXPECT_EQ(found_by({.filter = {.states = {JobState::completed}}, .until = kDawn + 4h}), "2");
}

TEST_F(StoreTest, AWindowFindsJobsOfEveryLengthOfStay) {
  std::mt19937_64 dice{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): tests are seeded
  std::vector<Job> jobs;
  Millis stay{1};
  for (std::uint32_t id = 1; id <= 39; ++id) {
    if (id % 3 == 0) stay *= 10;
    const Instant submitted = kDawn - Millis{dice() % (stay.count() * 2)};
    jobs.push_back(ran(submit(id, id % 2 == 0 ? kAlice : kBob, submitted), submitted,
                       submitted + stay + Millis{id % 3} - 1ms, JobState::completed));
  }
  for (const Job& edge : jobs) {
    const Instant time = std::chrono::floor<Seconds>(edge.submission->time);
    std::string all;
    std::string alices;
    for (const Job& job : jobs) {
      if (job.outcome->time < time || job.submission->time >= time + 1s) continue;
      all += (all.empty() ? "" : " ") + std::to_string(number(job.id));
      if (job.user() == kAlice) alices += (alices.empty() ? "" : " ") + std::to_string(number(job.id));
    }
    EXPECT_EQ(found_by({.since = time, .until = time}), all);
    EXPECT_EQ(found_by({.filter = {.users = {kAlice}}, .since = time, .until = time}), alices);
  }
}

TEST_F(StoreTest, TheLatestOfAWindowAreThoseThatEndedLast) {
  ran(submit(1, kAlice, kDawn), kDawn, kDawn + 900h, JobState::completed);
  ran(submit(2, kAlice, kDawn), kDawn, kDawn + 1h, JobState::completed);
  ran(submit(3, kAlice, kDawn), kDawn, kDawn + 2h, JobState::completed);
  ran(submit(4, kAlice, kDawn + 2h), kDawn + 2h, kDawn + 3h, JobState::completed);
  submit(5, kAlice, kDawn);
  EXPECT_EQ(found_by({.until = kDawn + 1h, .latest = 2}), "1 3");
  EXPECT_EQ(found_by({.latest = 2}), "1 4");
}

TEST_F(StoreTest, EarlierAttemptsAreShownOnlyOnRequest) {
  Job job = submit(1, kAlice, kDawn);
  ran(job, kDawn, kDawn + 1h, JobState::requeued);
  job.attempt = 1;
  ASSERT_TRUE(store->commit({}, journal_of({job})));
  EXPECT_EQ(found_by({}), "1#1");
  EXPECT_EQ(found_by({.every_attempt = true}), "1 1#1");
  std::vector<std::uint32_t> attempts;
  ASSERT_TRUE(store->for_each_job(job.id, [&](const Job& each) { attempts.push_back(each.attempt); }));
  EXPECT_EQ(attempts, std::vector<std::uint32_t>{1});
}

TEST_F(StoreTest, ATaskThatStartsDuringAnAnswerIsNotMissed) {
  Job group = submit(1, kAlice, kDawn);
  Job task = group;
  group.array = ArrayPart{IndexSet::range(1, 9)};
  task.id = JobId{2};
  task.array = ArrayPart{IndexSet::range(0, 0)};
  ASSERT_TRUE(store->commit({}, journal_of({group, task})));
  EXPECT_EQ(found_by({.filter = {.jobs = {{JobId{1}}}}}), "2 1");
  EXPECT_EQ(found_by({.filter = {.jobs = {{JobId{1}, IndexSet::range(0, 0)}}}}), "2");
  EXPECT_EQ(found_by({.filter = {.jobs = {{JobId{1}, IndexSet::range(5, 5)}}}}), "1");
  EXPECT_EQ(found_by({.filter = {.jobs = {{JobId{2}}}}}), "2");

  const auto history = History::open(path()).value();
  const auto candidates = history->candidates({}).value();
  group.array = ArrayPart{IndexSet::range(2, 9)};
  task.id = JobId{3};
  task.array = ArrayPart{IndexSet::range(1, 1)};
  ASSERT_TRUE(store->commit({}, journal_of({group, task})));
  EXPECT_EQ(history->read({}, candidates).value().back().job.array->tasks.to_string(), "1-9");
}

TEST_F(StoreTest, StepsAndSamplesComeWithTheirJob) {
  const RunId run = ran(submit(1, kAlice, kDawn), kDawn, kDawn + 1h, JobState::completed).run_id();
  Journal journal;
  journal.steps[{run, StepId{0}}] = {.run = run, .id = StepId{0}, .end = kDawn};
  journal.steps[{run, StepId::batch}] = {.run = run, .id = StepId::batch};
  journal.samples.emplace_back(run, NodeSamples{"n1", {{1s, 900ms, 4096}}});
  ASSERT_TRUE(store->commit({}, journal));
  EXPECT_EQ(store->running_steps(run).value().size(), 1U);

  const auto history = History::open(path()).value();
  const HistoryRow row = history->read({.with_samples = true}, history->candidates({}).value()).value().at(0);
  EXPECT_EQ(row.steps.at(0).id, StepId::batch);
  EXPECT_EQ(row.steps.at(1).id, StepId{0});
  EXPECT_EQ(row.samples.at(0).samples.at(0).memory_bytes, 4096U);
}

}  // namespace
}  // namespace allot::store
