#include <gtest/gtest.h>

#include "overview/ledger.h"
#include "overview/shares.h"

namespace allot::overview {
namespace {

using namespace std::chrono_literals;

constexpr UserId kAnn{1000};
constexpr Instant kMidnight = std::chrono::sys_days{std::chrono::year{2030} / 3 / 31};

JobPtr run_of(std::uint32_t id, Window window, std::uint64_t peak_mib = 1) {
  const Submission submission{.id = JobId{id}, .owner = {kAnn}, .request = {.account = "physics"}};
  return std::make_shared<const Job>(Job{.id = JobId{id},
                                         .submission = std::make_shared<const Submission>(submission),
                                         .state = JobState::completed,
                                         .run = Run{.start = window.start,
                                                    .placement = {{"n1", 1, IndexSet::range(0, 1), 1000}},
                                                    .usage = {.peak_memory_bytes = peak_mib << 20}},
                                         .outcome = Outcome{window.end}});
}

TEST(Ledger, BillsEachDayOfTheSitesClock) {
  const Calendar berlin = *Calendar::of("Europe/Berlin");  // that day has 23 hours there
  Ledger ledger;
  ledger.enter(run_of(1, {kMidnight - 3h, kMidnight + 25h}), berlin);
  ledger.enter(run_of(2, {kMidnight - 1001h, kMidnight - 1000h}), berlin);
  const Billing billing = ledger.billing(kAnn, {}, berlin, kMidnight + 26h);
  std::vector<double> expected(27);
  expected.insert(expected.end(), {2 * 2, 2 * 23, 2 * 3});
  EXPECT_EQ(billing.own_hours, expected);
  EXPECT_EQ(billing.accounts.at(0).hours, expected);
}

TEST(Ledger, AJobThatNeededItsMemoryWastedLittle) {
  Ledger ledger;
  ledger.enter(run_of(1, {kMidnight - 10h, kMidnight}, 900), Calendar::utc());
  ledger.enter(run_of(2, {kMidnight - 4h, kMidnight}, 500), Calendar::utc());
  ledger.enter(run_of(3, {kMidnight - 300h, kMidnight - 200h}), Calendar::utc());
  const auto waste = ledger.waste({[](UserId) { return "ann"; }}, kMidnight);
  ASSERT_EQ(waste.size(), 2);
  EXPECT_EQ(waste[0].job.id, "2");
  EXPECT_NEAR(waste[0].hours, 4, 1e-9);
  EXPECT_NEAR(waste[1].hours, 2, 1e-9);
}

TEST(Shares, ALargeTreeKeepsItsAccountsAndTheUsersBranch) {
  std::vector<ShareRow> rows{{.account = "root", .usage = 7200}};
  for (const char* account : {"biology", "physics"}) {
    rows.push_back({.account = account, .depth = 1, .shares = *account == 'p' ? 3U : 1U, .usage = 3600});
    for (int user = 0; user < 200; ++user)
      rows.push_back({.account = account, .user = *account + std::to_string(user), .depth = 2, .shares = 1});
  }
  const auto lines = share_lines(rows, "p150");
  ASSERT_EQ(lines.size(), 4);
  EXPECT_EQ(lines[2].usage, 0.5);
  EXPECT_TRUE(lines[3].mine);
  EXPECT_DOUBLE_EQ(lines[3].share, 0.75 / 200);
}

}  // namespace
}  // namespace allot::overview
