#include "store/node_history.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "base/os/fd.h"

namespace allot::store {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

constexpr Instant kMidnight{days{20'000}};

// With figures as large as a large node's.
HistoryPoint busy(std::uint64_t allocated_cpus) {
  return {.nodes_up = 100,
          .cpus = 25'600,
          .allocated_cpus = allocated_cpus,
          .gpus = 800,
          .allocated_gpus = 800,
          .memory_mib = 3'000'000,
          .allocated_memory_mib = 2'500'000,
          .load = 25'000,
          .busy_cpus = 25'000,
          .busy_gpus = 750,
          .available_memory_mib = 500'000,
          .received_bytes_per_s = 10'000'000'000,
          .sent_bytes_per_s = 10'000'000'000};
}

class NodeHistoryTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(::mkdtemp(folder.data()), nullptr);
    reopen();
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  [[nodiscard]] std::string path() const { return folder + "/history.db"; }
  void reopen() {
    history.reset();
    history = NodeHistory::open(path()).value();
  }

  void run(Seconds span, const HistoryPoint& point, Seconds step = 10s, const std::string& node = "n1") {
    for (const Instant end = now + span; now < end; now += step)
      ASSERT_TRUE(history->record(now, {{node, point}}));
  }
  std::vector<HistoryPoint> last(Seconds span, const std::string& node = "n1") {
    return history->read(node, now - span, now).value().points;
  }
  [[nodiscard]] int rows() const {
    return SQLite::Database{path()}.execAndGet("SELECT count(*) FROM points").getInt();
  }

  std::string folder = testing::TempDir() + "allot-history-XXXXXX";
  std::unique_ptr<NodeHistory> history;
  Instant now = kMidnight;
};

void expect_seamless(const std::vector<HistoryPoint>& points) {
  for (std::size_t at = 1; at < points.size(); ++at)
    ASSERT_EQ(points[at].time, points[at - 1].time + points[at - 1].period) << at;
}

TEST_F(NodeHistoryTest, AYoungHistoryAnswersAnySpanInItsFinestPoints) {
  now -= 1min;
  run(2min, busy(700));
  for (const Seconds span : std::initializer_list<Seconds>{1h, days{1}, days{365}}) {
    ASSERT_EQ(last(span).size(), 12U);
    EXPECT_EQ(last(span).front().period, 10s);
    EXPECT_EQ(last(span).front().allocated_cpus, 700U);
  }
  EXPECT_EQ(history->read("n1", Instant::min(), now)->points.size(), 12U);
  EXPECT_TRUE(history->read("n1", Instant::max(), now)->points.empty());
  EXPECT_TRUE(last(1h, "n2").empty());
}

TEST_F(NodeHistoryTest, OlderPointsAreMeansOfWhatWasMeasured) {
  run(20s, {.allocated_cpus = 600, .load = 90});
  run(40s, {.allocated_cpus = 0});
  run(2h + 30s, {.allocated_cpus = 100});
  const auto points = last(3h);
  EXPECT_EQ(points.front().time, kMidnight);
  EXPECT_EQ(points.front().period, 1min);
  EXPECT_EQ(points.front().allocated_cpus, 200U);
  EXPECT_EQ(points.front().load, 90U);
  EXPECT_FALSE(points.at(1).load);
  EXPECT_EQ(points.back().time, now - 10s);
  expect_seamless(points);
  EXPECT_EQ(last(1h).front().period, 10s);
}

TEST_F(NodeHistoryTest, TimeAwayIsAGapAndWhatCameBeforeIsThinnedAllTheSame) {
  run(1min, busy(700));
  run(10s, busy(0));
  now += days{20};
  reopen();
  run(10s, busy(300));
  const auto points = last(days{30});
  ASSERT_EQ(points.size(), 2U);
  EXPECT_EQ(points[0].period, 2h);
  EXPECT_EQ(points[0].allocated_cpus, 600U);  // by samples, and not the mean of two minutes' means
  EXPECT_EQ(points[1].allocated_cpus, 300U);
}

TEST_F(NodeHistoryTest, ItsSizeAndItsAnswersAreBounded) {
  // Each tier in turn gets all the points that it can hold.
  std::for_each(kHistoryTiers.rbegin(), kHistoryTiers.rend(),
                [&](Seconds period) { run(period * (kPointsPerTier + 10), busy(25'600), period); });
  EXPECT_GT(rows(), 6 * (kPointsPerTier - 1));
  EXPECT_LE(rows(), 6 * kPointsPerTier + 1);
  for (const Seconds span : std::initializer_list<Seconds>{1h, 6h, days{1}, days{7}, days{30}, days{9000}}) {
    const auto points = last(span);
    EXPECT_GE(points.size(), 288U);
    EXPECT_LE(points.size(), 410U);
    expect_seamless(points);
  }
  history.reset();
  EXPECT_LT(std::filesystem::file_size(path()), 300U << 10);
}

TEST_F(NodeHistoryTest, ANodeThatHasLeftAgesOut) {
  run(1h, busy(1), 1min, "old");
  run(days{300}, busy(1), days{1});
  EXPECT_EQ(last(days{365}, "old").size(), 1U);
  run(days{80}, busy(1), days{1});
  EXPECT_EQ(SQLite::Database{path()}.execAndGet("SELECT count(*) FROM points WHERE node = 'old'").getInt(),
            0);
}

TEST_F(NodeHistoryTest, AClockThatIsSetBackLosesNothing) {
  run(10min, busy(700));
  now -= days{5000};
  run(2h, busy(300));
  EXPECT_EQ(last(2h).front().allocated_cpus, 300U);
  EXPECT_EQ(last(2h).back().allocated_cpus, 300U);
  now = kMidnight + 10min;
  run(10s, busy(700));
  EXPECT_EQ(last(1h).size(), 61U);
}

TEST_F(NodeHistoryTest, ANewerFileIsRefusedUntouched) {
  history.reset();
  SQLite::Database{path(), SQLite::OPEN_READWRITE}.exec("PRAGMA user_version = 2");
  const std::string before = read_file(path(), 1 << 20).value();
  const auto opened = NodeHistory::open(path());
  ASSERT_FALSE(opened);
  EXPECT_NE(opened.error().message.find("a newer allot"), std::string::npos);
  EXPECT_NE(opened.error().system_code, EBADMSG);
  EXPECT_EQ(read_file(path(), 1 << 20).value(), before);
}

TEST_F(NodeHistoryTest, DamageIsToldFromOtherFaults) {
  run(10s, busy(1));
  SQLite::Database{path(), SQLite::OPEN_READWRITE}.exec("UPDATE points SET record = x'ffffff'");
  EXPECT_EQ(history->read("n1", kMidnight, now).error().system_code, EBADMSG);
  history.reset();
  std::ofstream{path()} << std::string(4096, 'x');
  EXPECT_EQ(NodeHistory::open(path()).error().system_code, EBADMSG);
}

}  // namespace
}  // namespace allot::store
