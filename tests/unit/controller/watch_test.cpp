#include <gtest/gtest.h>

#include "controller/watch/sample.h"
#include "model/watch/activity.h"
#include "model/watch/tally.h"

namespace allot::controller {
namespace {

HostVitals machine() {
  const HostActivity activity{.cpu_permille = 750,
                              .available_memory_mib = 1000,
                              .received_bytes_per_s = 7,
                              .gpu_permille = 400,
                              .cpus = 4,
                              .gpus = 2};
  return {.load_hundredths = 250, .activity = std::make_shared<const HostActivity>(activity)};
}

struct SampleTest : testing::Test {
  void add(HostVitals vitals, std::uint32_t allocated_cpus = 0) {
    const std::string name = "n" + std::to_string(nodes.size() + 1);
    site.nodes.push_back({.name = name, .cores_per_socket = 16, .memory_mib = 64'000, .gpus = {"a", "a"}});
    nodes.push_back({.status = {name}, .allocated_cpus = allocated_cpus, .host = std::move(vitals)});
  }
  [[nodiscard]] HistoryPoint of_node(std::size_t at) const { return sample(site, nodes, {}).at(at).point; }
  [[nodiscard]] HistoryPoint of_cluster() const { return sample(site, nodes, {}).back().point; }

  Site site;
  std::vector<wire::NodeState> nodes;
};

TEST_F(SampleTest, NodesOfOneMachineAddUpToThatMachine) {
  const HostVitals shared = machine();
  for (const std::uint32_t allocated_cpus : {2U, 0U, 1U}) add(shared, allocated_cpus);
  nodes[0].allocated_gpus = 1;
  EXPECT_EQ(of_cluster().cpus, 4800U);
  EXPECT_EQ(of_cluster().busy_cpus, 300U);
  EXPECT_EQ(of_cluster().load, 250U);
  EXPECT_EQ(of_cluster().available_memory_mib, 1000U);
  EXPECT_EQ(of_cluster().received_bytes_per_s, 7U);
  EXPECT_EQ(of_cluster().busy_gpus, 80U);
  EXPECT_EQ(of_node(0).busy_cpus, 200U);
  EXPECT_EQ(of_node(1).busy_cpus, 0U);
}

TEST_F(SampleTest, MachinesAddUpUnlessTheyAreSilentOrOffOrNoComputeNodes) {
  for (int made = 0; made < 6; ++made) add(machine());
  nodes[1].status.availability = Availability::drained;
  nodes[2].status.silent_since = Instant{};
  nodes[3].status.power = Power::off;
  site.nodes[4].role = NodeRole::login;
  const HistoryPoint cluster = of_cluster();
  EXPECT_EQ(std::tuple(cluster.nodes_up, cluster.nodes_out, cluster.nodes_off), std::tuple(200U, 200U, 100U));
  EXPECT_EQ(cluster.busy_cpus, 900U);
  EXPECT_FALSE(of_node(2).load || of_node(3).busy_cpus);
  EXPECT_EQ(of_node(4).busy_cpus, 300U);
}

TEST_F(SampleTest, AnOlderAgentStillTellsItsLoad) {
  add({.load_hundredths = 250});
  nodes[0].agent_started = Instant{};
  EXPECT_EQ(of_cluster().load, 250U);
  EXPECT_FALSE(of_cluster().busy_cpus);
}

TEST_F(SampleTest, AHostCannotClaimMoreThanItsNodeHas) {
  const HostActivity wild{Instant::max(), UINT32_MAX, UINT64_MAX, UINT64_MAX,
                          UINT64_MAX,     UINT32_MAX, UINT32_MAX, UINT32_MAX};
  const HostVitals told{.load_hundredths = UINT64_MAX,
                        .activity = std::make_shared<const HostActivity>(wild)};
  add(within_reason(told, Instant{}));
  nodes[0].allocated_gpus = 1;
  const HistoryPoint point = of_cluster();
  EXPECT_EQ(point.busy_cpus, point.cpus);
  EXPECT_EQ(point.busy_gpus, point.gpus);
  EXPECT_EQ(point.available_memory_mib, point.memory_mib);
  EXPECT_EQ(point.sent_bytes_per_s, std::uint64_t{1} << 40);
  EXPECT_LT(point.load, std::uint64_t{1} << 30);
}

TEST(Tally, ReasonsAreFewAndHaveNoNamesInThem) {
  const Job job{.submission =
                    std::make_shared<const Submission>(Submission{.request = {.partitions = {"a", "b"}}})};
  ClusterTally tally;
  for (const char* reason :
       {"ReqNodeNotAvail, UnavailableNodes:n1", "Nodes required for job are DOWN", "job 7 of ann"})
    tally.add(job, reason, Instant{});
  ASSERT_EQ(tally.partitions.size(), 1U);
  const auto& waiting = tally.partitions[0].waiting;
  ASSERT_EQ(waiting.size(), 2U);
  EXPECT_EQ(std::pair(waiting[0].reason, waiting[0].jobs), std::pair(std::string{"ReqNodeNotAvail"}, 2UL));
  EXPECT_EQ(waiting[1].reason, "Other");
  for (std::size_t kind = 0; kind < 500; ++kind)
    tally.add(job, std::string(1 + kind % 20, static_cast<char>('a' + kind / 20)), Instant{});
  EXPECT_LE(waiting.size(), 65U);
  EXPECT_EQ(tally.partitions[0].jobs.at(0), 503U);
}

}  // namespace
}  // namespace allot::controller
