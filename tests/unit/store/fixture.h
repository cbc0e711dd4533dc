// A store in a temporary folder, and jobs to put in it.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>

#include "store/history.h"
#include "store/sql.h"
#include "store/store.h"

namespace allot::store {

using namespace std::chrono_literals;

inline constexpr UserId kAlice{1000};
inline constexpr UserId kBob{1001};
inline constexpr Instant kDawn{std::chrono::hours{24 * 365 * 56}};

class StoreTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(::mkdtemp(folder.data()), nullptr);
    reopen();
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  [[nodiscard]] std::string path() const { return folder + "/allot.db"; }
  void reopen() {
    store.reset();
    store = Store::open(path()).value();
  }

  Job submit(std::uint32_t id, UserId owner, Instant time, Payload payload = {}, std::uint64_t token = 0) {
    Job job{.id = JobId{id}};
    job.submission = std::make_shared<Submission>(
        Submission{job.id, {owner}, time, {.name = "job", .partitions = {"main"}, .account = "lab"}});
    EXPECT_TRUE(store->commit({{job.submission, token, std::move(payload)}}, journal_of({job})));
    return job;
  }

  static Journal journal_of(const std::vector<Job>& jobs) {
    Journal journal;
    for (const Job& job : jobs) {
      journal.jobs[job.run_id()] = std::make_shared<Job>(job);
      journal.events.push_back({job.outcome ? job.outcome->time : job.submission->time, job.run_id()});
    }
    return journal;
  }

  Job ran(Job job, Instant start, Instant end, JobState state) {
    job.state = state;
    job.run = Run{.start = start};
    job.outcome = Outcome{end};
    EXPECT_TRUE(store->commit({}, journal_of({job})));
    return job;
  }

  // As "ID" or, for a later attempt, "ID#ATTEMPT".
  std::string found_by(const HistoryQuery& query) const {
    const auto history = History::open(path()).value();
    const auto rows = history->read(query, history->candidates(query).value()).value();
    std::string ids;
    for (const HistoryRow& row : rows) {
      ids += (ids.empty() ? "" : " ") + std::to_string(number(row.job.id));
      if (row.job.attempt > 0) ids += '#' + std::to_string(row.job.attempt);
    }
    return ids;
  }

  [[nodiscard]] std::int64_t count(const char* query) const {
    return Sql{path(), SQLite::OPEN_READONLY}.number(query).value_or(-1);
  }

  using Run = allot::Run;  // testing::Test has a Run of its own
  std::string folder = testing::TempDir() + "allot-store-XXXXXX";
  std::unique_ptr<Store> store;
};

}  // namespace allot::store
