#include <gtest/gtest.h>

#include "cli/scontrol/site/partition_settings.h"
#include "cli/scontrol/site/reservation_edit.h"

namespace allot::cli::scontrol {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;

constexpr Instant kMonday = std::chrono::sys_days{std::chrono::January / 4 / 2027};

Settings settings_of(std::string_view line) { return parse_settings(split_command(line)).value(); }

Partition partition_after(std::string_view line, Partition partition = {}) {
  const auto applied = apply_partition_settings(settings_of(line), partition);
  EXPECT_TRUE(applied) << line;
  return partition;
}

std::string complaint_of_partition(std::string_view line) {
  Partition partition;
  const auto applied = apply_partition_settings(settings_of(line), partition);
  return applied ? "accepted" : applied.error().message;
}

Site three_nodes_in(const std::string& zone) {
  Site site{.nodes = {{.name = "login", .role = NodeRole::login}, {.name = "n1"}, {.name = "n2"}},
            .partitions = {{.name = "main", .nodes = {"n1", "n2"}}}};
  site.time_zone = zone;
  return site;
}

// Made at midnight, UTC, of kMonday.
Result<Reservation> created(std::string_view line, const std::string& zone = "UTC") {
  const auto edit = read_reservation_settings(settings_of(line), Occasion::creation, kMonday);
  ALLOT_TRY(edit);
  return new_reservation("r", *edit, three_nodes_in(zone), kMonday);
}

Result<Reservation> updated(const Reservation& reservation, Window occurrence, std::string_view line) {
  wire::ClusterState cluster{.site = three_nodes_in("UTC"), .reservations = {{"r", occurrence}}};
  cluster.site.reservations = {reservation};
  const auto edit = read_reservation_settings(settings_of(line), Occasion::update, kMonday);
  ALLOT_TRY(edit);
  return edited_reservation("r", *edit, cluster, kMonday);
}

testing::AssertionResult says(std::string_view message, std::string_view part) {
  if (message.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "got: " << message;
}

testing::AssertionResult says(const Result<Reservation>& result, std::string_view part) {
  return says(result ? "accepted" : result.error().message, part);
}

TEST(PartitionSettings, ListsAreReplacedOrEdited) {
  const Partition before{.nodes = {"n1", "n2"}, .allow_groups = {"a"}};
  EXPECT_EQ(partition_after("Nodes=n[3-4]", before).nodes, (Names{"n3", "n4"}));
  EXPECT_EQ(partition_after("Nodes+=n[2-3] Nodes-=n1", before).nodes, (Names{"n2", "n3"}));
  EXPECT_EQ(partition_after("Nodes=+n[5,7],-n2", before).nodes, (Names{"n1", "n5", "n7"}));
  EXPECT_EQ(partition_after("allowgroups=all", before).allow_groups, Names{});
}

TEST(PartitionSettings, EitherLimitOnMemoryReplacesBothUnlessTheyComeTogether) {
  const Partition both = partition_after("MaxMemPerCPU=5120 MaxMemPerNode=100000");
  EXPECT_EQ(both.max_memory_per_cpu_mib, 5120U);
  EXPECT_EQ(both.max_memory_per_node_mib, 100'000U);
  EXPECT_EQ(partition_after("MaxMemPerNode=9", both).max_memory_per_cpu_mib, std::nullopt);
  EXPECT_EQ(partition_after("MaxTime=9", both).max_memory_per_cpu_mib, 5120U);
}

TEST(PartitionSettings, WhatCouldBeMisreadIsRefusedWithTheFix) {
  EXPECT_TRUE(says(complaint_of_partition("MaxMemPerCPU=5G"), "no unit: 5120"));
  EXPECT_TRUE(says(complaint_of_partition("MaxTime=0"), "or UNLIMITED"));
  EXPECT_TRUE(says(complaint_of_partition("PreemptMode=SUSPEND"), "does not suspend"));
  EXPECT_TRUE(says(complaint_of_partition("OverSubscribe=FORCE:2"), "one CPU to two jobs"));
}

TEST(PartitionSettings, AKeyThatAllotLacksIsTakenOnlyAtItsOneValue) {
  EXPECT_EQ(complaint_of_partition("Hidden=no RootOnly=NO"), "accepted");
  EXPECT_TRUE(says(complaint_of_partition("Hidden=YES"), "has Hidden=NO"));
}

TEST(BillingWeights, MemoryIsWeighedByItsUnitAndReadsBackTheSame) {
  const auto weights = parse_billing_weights("cpu=1, Mem=0.25g,gres/gpu:a100=8,license/matlab=.5").value();
  EXPECT_DOUBLE_EQ(weights.at(1).each * 1024, 0.25);
  const std::string text = billing_weights_text(weights);
  EXPECT_EQ(text, "CPU=1.0,Mem=0.25G,GRES/gpu:a100=8.0,License/matlab=0.5");
  EXPECT_EQ(billing_weights_text(parse_billing_weights(text).value()), text);
  for (const char* bad : {"CPU", "CPU=", "CPU=-1", "CPU=1G", "CPU=inf", "Mem=1X", "billing=1", "Energy=1"})
    EXPECT_FALSE(parse_billing_weights(bad)) << bad;
}

TEST(NewReservation, AllMeansTheComputeNodesAndACountIsLeftToTheCluster) {
  EXPECT_EQ(created("Start=now Duration=5 Accounts=a Nodes=all")->nodes, (Names{"n1", "n2"}));
  const Reservation counted = created("Start=now Duration=5 Accounts=a NodeCnt=1").value();
  EXPECT_EQ(counted.nodes, Names{});
  EXPECT_EQ(counted.node_count, 1U);
  EXPECT_EQ(counted.partition, "main");
}

TEST(NewReservation, RepeatsByTheSitesClock) {
  const auto hours = [](const std::string& zone) {
    return created("Start=now+3hours Duration=12:00:00 Accounts=a Nodes=n1 Flags=WEEKLY", zone)
        ->weekly.value();
  };
  const WeeklyHours berlin = hours("Europe/Berlin");
  EXPECT_EQ(std::tuple(berlin.days, berlin.from, berlin.until), std::tuple(0b000'0001, 4h, 16h));
  const WeeklyHours new_york = hours("America/New_York");  // still Sunday there, and it lasts past midnight
  EXPECT_EQ(std::tuple(new_york.days, new_york.from, new_york.until), std::tuple(0b100'0000, 22h, 10h));
}

TEST(NewReservation, WhatAllotLacksIsRefused) {
  const std::string good = "Start=now Duration=5 Accounts=a Nodes=n1 ";
  EXPECT_TRUE(says(created(good + "CoreCnt=4"), "whole nodes only"));
  EXPECT_TRUE(says(created(good + "Flags=FLEX"), "no flag FLEX"));
  EXPECT_TRUE(says(created(good + "Flags=DAILY,WEEKLY"), "give one of"));
  EXPECT_TRUE(says(created(good + "Flags=WEEKLY Duration=2-0"), "at most 24 hours"));
  EXPECT_TRUE(says(created(good + "Accounts=b"), "given twice"));
  EXPECT_TRUE(says(created(good + "Users=-root"), "Denying access"));
}

TEST(EditedReservation, OneThatIsUnderWayKeepsItsStart) {
  const Window window{kMonday - 1h, kMonday + 1h};
  const Reservation before{
      .name = "r", .nodes = {"n1"}, .start = window.start, .end = window.end, .accounts = {"a"}};
  EXPECT_EQ(updated(before, window, "Duration+=30")->end, kMonday + 90min);
  EXPECT_EQ(updated(before, window, "Duration=UNLIMITED")->end, std::nullopt);
  EXPECT_EQ(updated(before, window, "EndTime=now")->end, kMonday);
  EXPECT_TRUE(says(updated(before, window, "StartTime=now+1day"), "already started"));
  EXPECT_TRUE(says(updated(before, window, "Accounts-=a"), "lacks users"));
}

TEST(EditedReservation, OneThatNoLongerRepeatsKeepsItsNextOccurrence) {
  const Reservation daily =
      created("Start=now+20hours Duration=8:00:00 Accounts=a Nodes=n1 Flags=DAILY").value();
  const Window next{kMonday + 44h, kMonday + 52h};
  const Reservation once = updated(daily, next, "Flags-=DAILY").value();
  EXPECT_FALSE(once.weekly);
  EXPECT_EQ(once.start, next.start);
  EXPECT_EQ(once.end, next.end);
}

}  // namespace
}  // namespace allot::cli::scontrol
