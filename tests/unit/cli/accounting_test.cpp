#include <gtest/gtest.h>

#include <random>

#include "cli/accounting/arguments.h"
#include "cli/accounting/usage_fields.h"
#include "cli/sstat/steps.h"

namespace allot::cli::accounting {
namespace {

std::string cell(Column column, std::string_view value) {
  std::string line;
  append_cell(line, {}, column, value, true);
  return line;
}

TEST(AccountingTable, EachKindOfValueOverflowsInItsOwnWay) {
  EXPECT_EQ(cell({"", 4}, "abcd"), "abcd ");
  EXPECT_EQ(cell({"", 4}, "abcde"), "abc+ ");
  EXPECT_EQ(cell({"", -4}, "ab"), "ab   ");
  EXPECT_EQ(cell({"", 4, Overflow::cut}, "2099-01"), "2099 ");
  EXPECT_EQ(cell({"", 4, Overflow::kept}, "00:00:01"), "00:00:01 ");
}

TEST(AccountingTable, TextIsNeverCutInsideACharacter) { EXPECT_EQ(cell({"", -5}, "aéééé"), "aé+  "); }

TEST(AccountingTable, AnyTextFillsExactlyItsColumnWithNoControlCharacter) {
  std::mt19937 random{1};
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 12, ' ');
    for (char& c : text) c = static_cast<char>(random());
    const int width = static_cast<int>(random() % 17) - 8;
    const std::string shown = cell({"", width}, text);
    ASSERT_EQ(shown.size(), std::abs(width) + 1);
    ASSERT_EQ(shown.find_first_of("\n\r\t\x1b"), std::string::npos);
  }
}

TEST(AccountingTable, AWidthPastTheLimitIsRefused) {
  EXPECT_EQ(parse_format({"a%-65536"})->front().width, -kMaxColumnWidth);
  EXPECT_FALSE(parse_format({"a%65537"}));
  EXPECT_FALSE(parse_format({"a%-99999999999999999999999"}));
}

TEST(AccountingAmounts, SizesKeepTheirExactValueUnlessAUnitIsChosen) {
  EXPECT_EQ(amount_text(61575168, Unit::bytes, {}), "60132K");
  EXPECT_EQ(amount_text(283996, Unit::bytes, {}), "283996");
  EXPECT_EQ(amount_text(64000, Unit::mib, {}), "62.50G");
  EXPECT_EQ(amount_text(2048, Unit::mib, {.convert = false}), "2048M");
  EXPECT_EQ(amount_text(61575168, Unit::bytes, {.fixed = Unit::gib}), "0.06G");
  EXPECT_EQ(amount_text(0, Unit::mib, {.fixed = Unit::gib}), "0");
}

TEST(AccountingAmounts, CpuTimeHasMillisecondsBelowAnHour) {
  EXPECT_EQ(cpu_time_text(Millis{0}), "00:00:00");
  EXPECT_EQ(cpu_time_text(Millis{61'005}), "01:01.005");
  EXPECT_EQ(cpu_time_text(Millis{3'600'500}), "01:00:00");
  EXPECT_EQ(cpu_time_text(Minutes{25 * 60}), "1-01:00:00");
}

TEST(AccountingArguments, AnIdMayComeAsSbatchPrintedIt) {
  const auto ids = parse_ids(unquoted_list("'12;allot', 7_3.batch"));
  ASSERT_TRUE(ids);
  EXPECT_EQ(ids->at(0).job.job, JobId{12});
  EXPECT_EQ(ids->at(1).step, StepId::batch);
}

std::string usage(const UsageRow& row, std::string_view title) {
  for (const auto& field : usage_fields()) {
    if (field.column.title == title) return field.value(row);
  }
  return "no such field";
}

constexpr Usage kUsed{Seconds{50}, Seconds{10}, 100 << 20, 6 << 20, 283996};

TEST(UsageFields, ALoneTaskHasEveryFigure) {
  const Step step{.placement = {{.node = "n1", .tasks = 1}}};
  const UsageRow row{&step, Measurement{kUsed, "n1"}};
  EXPECT_EQ(usage(row, "MinCPU"), "00:01:00");
  EXPECT_EQ(usage(row, "MaxRSSTask"), "0");
  EXPECT_EQ(usage(row, "MaxDiskWrite"), "0.27M");
  EXPECT_EQ(usage(row, "TRESUsageInTot"), "cpu=00:01:00,energy=0,fs/disk=6M,mem=100M");
}

TEST(UsageFields, SeveralTasksShareWhatWasMeasuredTogether) {
  const Step step{.placement = {{.node = "n1", .tasks = 1}, {.node = "n2", .tasks = 2}}};
  const UsageRow row{&step, Measurement{kUsed, "n2"}};
  EXPECT_EQ(usage(row, "MaxRSS"), "100M");
  EXPECT_EQ(usage(row, "MaxRSSNode"), "n2");
  EXPECT_EQ(usage(row, "AveRSS"), "50M");
  EXPECT_EQ(usage(row, "AveCPU"), "00:00:20");
  EXPECT_EQ(usage(row, "AveDiskRead"), "2M");
  for (const char* unknown : {"MinCPU", "MaxRSSTask", "MaxDiskReadNode", "MaxVMSize"}) {
    EXPECT_EQ(usage(row, unknown), "") << unknown;
  }
}

TEST(Sstat, ReadingsOfSeveralNodesAddUp) {
  const Step step{.placement = {{.node = "n1", .tasks = 1}, {.node = "n2", .tasks = 1}}};
  const sstat::Row row =
      sstat::row_of(step, {{"n1", {.peak_memory_bytes = 1 << 20}, 1 << 20}, {"n2", kUsed, 3 << 20}}, {});
  EXPECT_EQ(usage(row, "MaxRSSNode"), "n2");
  EXPECT_EQ(usage(row, "AveRSS"), "2M");
  EXPECT_EQ(usage(row, "MaxDiskWrite"), "283996");
}

}  // namespace
}  // namespace allot::cli::accounting
