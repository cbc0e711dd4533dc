#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "base/text/strings.h"
#include "core/inquiry/planning.h"
#include "slurm/ask/table.h"
#include "slurm/read/snapshot.h"
#include "slurm/read/trial.h"

namespace allot::slurm {
namespace {

using Given = std::map<std::string, std::string>;

constexpr std::string_view kTestMark = "\x1fqzjxvk";

Output output_of(std::string text) {
  return {.command = "squeue", .text = std::move(text), .mark = std::string(kTestMark)};
}

// A row for the fields that the query asks for: a waiting job of one CPU, but for what is given.
std::string row(Given given) {
  given.merge(Given{{"JobID", "7"},
                    {"UserID", "1000"},
                    {"State", "PENDING"},
                    {"Reason", "Priority"},
                    {"Partition", "main"},
                    {"PriorityLong", "5"},
                    {"SubmitTime", "1000"},
                    {"MinMemory", "100M"},
                    {"tres-alloc", "cpu=1,mem=100M,node=1"}});
  given.try_emplace("ArrayJobID", given["JobID"]);
  std::string text;
  const std::string format = queue_query().words.back();
  for (const std::string_view field : split(*cut(format, '=').second, ','))
    text += given[std::string(cut(field, ':').first)] + std::string(kTestMark);
  return text + '\n';
}

Listed listed(Given given) {
  return read_queue(output_of(row(std::move(given))), Scope::queue).value().at(0);
}

RC_GTEST_PROP(Table, GivesBackAnyText, (const std::vector<std::pair<std::string, std::string>>& rows)) {
  std::string text;
  for (const auto& [first, second] : rows) {
    for (const std::string& cell : {first, second}) text.append(cell).append(kTestMark);
    text += '\n';
  }
  const Output output = output_of(text);
  const Table table = Table::of(output, 2).value();
  RC_ASSERT(table.size() == rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at)
    RC_ASSERT(table[at][0] == rows[at].first && table[at][1] == rows[at].second);
}

TEST(Queue, IsAnErrorWhereverItIsCutOff) {
  const std::string whole = row({});
  for (std::size_t length = 1; length < whole.size(); ++length)
    EXPECT_FALSE(read_queue(output_of(whole.substr(0, length)), Scope::queue)) << length;
}

TEST(Queue, HasGpusAsEachReleaseSpellsThem) {
  using Per = GpuRequest::Per;
  const auto gpus = [](Given given) { return listed(std::move(given)).job.request().resources.gpus; };
  EXPECT_EQ(gpus({{"tres-per-node", "gres:gpu:a100:2"}}), (GpuRequest{Per::node, 2, "a100"}));
  EXPECT_EQ(gpus({{"tres-per-node", "gres/gpu"}}), (GpuRequest{Per::node, 1}));
  EXPECT_EQ(gpus({{"tres-per-job", "gres/gpu:4"}}), (GpuRequest{Per::job, 4}));
  EXPECT_EQ(gpus({{"tres-per-task", "cpu=2,gres/gpu:a100=1"}}), (GpuRequest{Per::task, 1, "a100"}));
  EXPECT_EQ(gpus({{"tres-per-task", "cpu=2"}}), std::nullopt);
  EXPECT_EQ(listed({{"tres-per-node", "gres/shard:3"}}).oddity, "its request for gres/shard:3");
}

TEST(Queue, TellsAnExclusiveJobInEachRelease) {
  const auto is_exclusive = [](Given given) {
    return listed(std::move(given)).job.request().resources.exclusive;
  };
  EXPECT_TRUE(is_exclusive({{"OverSubscribe", "NO"}}));
  EXPECT_FALSE(is_exclusive({{"OverSubscribe", "OK"}}));
  EXPECT_FALSE(is_exclusive({{"OverSubscribe", "NO"}, {"Exclusive", "NO"}}));
  EXPECT_TRUE(is_exclusive({{"OverSubscribe", "NO"}, {"Exclusive", "NODE"}}));
}

// Two nodes of 8 CPUs, each with an a100 and a v100.
Snapshot snapshot_with(const std::string& rows, const std::vector<NodeLoad>& loads) {
  LiveSite live{.site = {.partitions = {{.name = "main", .all_nodes = true}}},
                .traits = {.schedules_memory = true}};
  for (const char* name : {"n1", "n2"})
    live.site.nodes.push_back(
        {.name = name, .cores_per_socket = 8, .memory_mib = 1000, .gpus = {"a100", "v100"}});
  return snapshot_of(completed(live), read_queue(output_of(rows), Scope::queue).value(), loads, Instant{});
}

TEST(Holdings, FollowTheNodesLoadsAndLeaveTheRestToJobsUnseen) {
  const Snapshot snapshot = snapshot_with(row({{"JobID", "1"},
                                               {"State", "RUNNING"},
                                               {"NodeList", "n[1-2]"},
                                               {"tres-alloc", "cpu=8,mem=200M,node=2"}}) +
                                              row({{"JobID", "2"},
                                                   {"State", "RUNNING"},
                                                   {"NodeList", "n1"},
                                                   {"tres-per-node", "gres:gpu:v100:1"},
                                                   {"tres-alloc", "cpu=7,mem=100M,node=1"}}),
                                          {{{"n1"}, 8, 200, 1}, {{"n2"}, 8, 100, 0}});
  ASSERT_EQ(snapshot.jobs.size(), 3U);
  const Placement& wide = snapshot.jobs[0].job.run->placement;
  EXPECT_EQ(std::pair(wide[0].cpus.size(), wide[1].cpus.size()), std::pair(1UL, 7UL));
  EXPECT_EQ(snapshot.jobs[1].job.run->placement[0].gpus.to_string(), "1");
  const Job& unseen = snapshot.jobs[2].job;
  EXPECT_EQ(unseen.user(), core::kUnseenOwner);
  EXPECT_EQ(std::pair(unseen.run->placement[0].node, totals(unseen.run->placement).cpus),
            std::pair(std::string{"n2"}, 1U));
}

TEST(Holdings, NeverPassANodeThatSlurmOversubscribes) {
  const auto running = [](const char* id, const char* node) {
    return row(
        {{"JobID", id}, {"State", "RUNNING"}, {"NodeList", node}, {"tres-alloc", "cpu=6,mem=900M,node=1"}});
  };
  const Snapshot snapshot =
      snapshot_with(running("1", "n1") + running("2", "n1") + running("3", "hidden"), {{{"n1"}, 8, 1800}});
  ASSERT_EQ(snapshot.jobs.size(), 2U);
  const Totals second = totals(snapshot.jobs[1].job.run->placement);
  EXPECT_EQ(std::pair(second.cpus, second.memory_mib), std::pair(2U, 100UL));
}

TEST(Trial, HasTheStartOrTheRefusalAndNoVerdictWithoutAController) {
  const auto trial = [](std::string errors, bool refused) {
    return read_trial(Output{.errors = std::move(errors), .refused = refused});
  };
  const auto start =
      trial("sbatch: Job 8 to start at 5000 a using 2 processors on nodes n[1-2] in partition main\n", false)
          ->start;
  ASSERT_TRUE(start);
  EXPECT_EQ(std::tuple(unix_seconds(start->start), start->cpus, start->nodes.size()),
            std::tuple(5000L, 2U, 2UL));
  EXPECT_EQ(trial("sbatch: error: too big\n", true)->said, std::vector<std::string>{"too big"});
  EXPECT_FALSE(trial("allocation failure: Unable to contact slurm controller (connect failure)\n", true));
  EXPECT_FALSE(trial("", false));
}

}  // namespace
}  // namespace allot::slurm
