// What a running Slurm's commands print, with the faults that a real one cannot be made to show.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "base/text/strings.h"
#include "slurm/import/accounting/keys.h"
#include "slurm/import/live.h"

namespace allot::slurm {
namespace {

using Texts = std::vector<std::string>;

testing::AssertionResult mentions(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it says: " << text;
}

std::string node(std::string_view name, std::string_view ending = "   Partitions=main \n") {
  return fmt::format(
      "NodeName={} Arch=x86_64 CoresPerSocket=4 \n   CPUAlloc=0 CPUEfctv=16 CPUTot=16 CPULoad=1.15\n"
      "   AvailableFeatures=ib\n   Gres=gpu:a100:2(S:0,1),gpu:v100:1(S:1)\n   OS=Linux RealMemory=1 "
      "Sockets=9\n"
      "   RealMemory=64000 AllocMem=0 FreeMem=22932 Sockets=2 Boards=1\n"
      "   State=IDLE ThreadsPerCore=2 TmpDisk=0 Weight=1\n{}\n",
      name, ending);
}

// A line of sacctmgr's: `first`, and then a cell for each of `fields`.
std::string row(std::string first, std::string_view fields,
                const std::map<std::string_view, std::string>& values) {
  for (const std::string_view field : split(fields, ','))
    first += '|' + (values.contains(field) ? values.at(field) : "");
  return first + '\n';
}

Texts phrases_of(const LiveSite& live) {
  Texts phrases;
  std::ranges::transform(live.traits.unmodelled, std::back_inserter(phrases), &Traits::Rule::phrase);
  return phrases;
}

struct Printed {
  std::string config =
      "ClusterName = peer\nSLURM_VERSION = 26.05.5\nSelectType = select/cons_tres\nDefMemPerCPU = 1000\n"
      "SelectTypeParameters = CR_CORE_MEMORY\nAccountingStorageType = accounting_storage/slurmdbd\n"
      "AccountingStorageEnforce = associations,limits,qos\nPriorityType = priority/basic\n";
  std::string partitions =
      "PartitionName=main\n   MaxTime=UNLIMITED Default=YES\n   Nodes=n[1-2]\n   State=UP\n\n";
  std::string nodes = node("n1") + node("n2");
  Result<std::string> rules = row("normal", kQosFields.substr(5), {{"MaxJobsPerUser", "3"}});
  std::string accounts =
      row("peer|root|", kAssociationFields, {{"QOS", "normal"}}) +
      row("peer|physics|root", kAssociationFields,
          {{"QOS", "normal"}, {"MaxJobs", "7"}, {"GrpWall", "01:00:00"}}) +
      row("peer|biology|root", kAssociationFields, {{"QOS", "normal"}, {"GrpWall", "02:00:00"}}) +
      row("other|history|root", kAssociationFields, {});
  std::string members =
      row("peer|physics|ada||physics|None", kAssociationFields, {{"QOS", "normal"}, {"MaxJobs", "7"}});

  [[nodiscard]] Result<LiveSite> read() const {
    const auto output = [](const std::string& text) { return Output{.text = text}; };
    const std::vector<Result<Output>> outputs{
        output(config),    output(partitions), output(nodes),  output("No reservations in the system\n"),
        rules.map(output), output(accounts),   output(members)};
    return read_live_site(outputs, "ada");
  }
};

TEST(LiveSite, HasTheHardwareWhateverTheFreeTextSays) {
  Printed printed;
  printed.nodes = node("n1",
                       "   Partitions=main \n   Reason=x CPUTot=1\n          MemSpecLimit=9\n   "
                       "Comment=a\n\nNodeName=half x\n") +
                  node("forged", "") + node("n2");
  const LiveSite live = printed.read().value();
  ASSERT_EQ(live.site.nodes.size(), 2U);
  for (const Node& each : live.site.nodes) {
    EXPECT_EQ(std::tuple(each.sockets, each.cpus(), each.memory_mib), std::tuple(2U, 16U, 64000U));
    EXPECT_EQ(each.gpus, (Texts{"a100", "a100", "v100"}));
  }
  EXPECT_TRUE(mentions(join(live.traits.unread, " "), "forged"));
}

TEST(LiveSite, HasOnlyThisClustersAccountsAndWhatEachSetsItself) {
  const LiveSite live = Printed{}.read().value();
  EXPECT_EQ(named(live.site.accounts, "history"), nullptr);
  EXPECT_EQ(named(live.site.accounts, "physics")->entitlement.limits.per_user.running_jobs, 7U);
  EXPECT_FALSE(live.site.memberships.at(0).entitlement.limits.per_user.running_jobs);
  EXPECT_EQ(live.site.qos.at(0).limits.per_user.running_jobs, 3U);
  EXPECT_EQ(live.site.partitions.at(0).default_memory_per_cpu_mib, 1000U);
  EXPECT_FALSE(live.site.priority);
  EXPECT_EQ(phrases_of(live), (Texts{"GrpWall=01:00:00 of account physics"}));
  EXPECT_TRUE(live.traits.unread.empty());
}

TEST(LiveSite, LacksLimitsThatAreNotEnforced) {
  Printed printed;
  printed.config += "AccountingStorageEnforce = associations\nJobSubmitPlugins = lua\n";
  const LiveSite live = printed.read().value();
  EXPECT_FALSE(live.site.qos.at(0).limits.per_user.running_jobs);
  EXPECT_TRUE(live.traits.enforces_accounts);
  EXPECT_EQ(phrases_of(live), (Texts{"the job_submit plugin lua"}));
}

TEST(LiveSite, DoesWithoutTheAccountsAndSaysSo) {
  for (const Result<std::string>& rules : {Result<std::string>{fail("no sacctmgr")}, {""}, {"normal|0|\n"}}) {
    Printed printed;
    printed.rules = rules;
    const LiveSite live = printed.read().value();
    EXPECT_TRUE(live.site.memberships.empty());
    EXPECT_TRUE(mentions(join(live.traits.unread, " "), "The QOS and the accounts could not be read"));
  }
}

TEST(LiveSite, IsAnErrorIfANeededPartIsUnreadable) {
  const auto error_with = [](std::string Printed::* part, const std::string& text) {
    Printed printed;
    printed.*part = text;
    const auto live = printed.read();
    return live ? "" : live.error().message;
  };
  EXPECT_TRUE(mentions(error_with(&Printed::config, "Welcome!\n"), "'Welcome!'"));
  EXPECT_TRUE(mentions(error_with(&Printed::nodes, "Welcome!\n" + node("n1")), "'Welcome!'"));
  EXPECT_TRUE(mentions(error_with(&Printed::nodes, node("n1") + node("n2").substr(0, 90)), "'NodeName=n2'"));
  EXPECT_TRUE(mentions(error_with(&Printed::nodes, node("n1") + node("n1")), "a second node"));
  EXPECT_TRUE(mentions(error_with(&Printed::partitions, "PartitionName=p Nodes=n1 MaxTime=soon State=UP\n"),
                       "MaxTime"));
  EXPECT_TRUE(mentions(error_with(&Printed::partitions, "No partitions in the system\n"), "PrivateData"));
}

TEST(LiveSite, TakesTenThousandNodesInSevenQueries) {
  Printed printed;
  printed.partitions = "PartitionName=main Nodes=n[1-10000] MaxTime=UNLIMITED State=UP\n";
  for (int number = 3; number <= 10'000; ++number) printed.nodes += node(fmt::format("n{}", number));
  EXPECT_EQ(printed.read().value().site.partitions.at(0).nodes.size(), 10'000U);
  EXPECT_LE(site_queries("ada").size(), 7U);
}

}  // namespace
}  // namespace allot::slurm
