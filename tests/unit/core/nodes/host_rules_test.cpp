// What the core makes of a node that does not keep the hosts' rules.
#include "model/hosts/rules.h"
#include "test_cluster.h"

namespace allot::test {
namespace {

Site with_private_tmp() {
  Site site = nodes(1, 1);
  site.host_rules = std::make_shared<const HostRules>(HostRules{.private_tmp = PrivateTmp{"/scratch"}});
  return site;
}

TEST(HostRules, ANodeTakesNoJobUntilItsBreachEndsWhateverAnAdministratorSays) {
  TestCluster cluster{with_private_tmp()};
  cluster.hear({"n1", report::Breach{"[private_tmp] cannot make /scratch"}});
  const JobId id = cluster.submit(job());
  cluster.set_node("n1", Availability::up);
  EXPECT_EQ(cluster.status("n1").reason, "[private_tmp] cannot make /scratch");
  EXPECT_EQ(cluster.state(id), JobState::pending);
  cluster.hear({"n1", report::Breach{}});
  EXPECT_EQ(cluster.state(id), JobState::running);
}

TEST(HostRules, ABreachGoesWithTheRuleAndALateReportOfItIsIgnored) {
  TestCluster cluster{with_private_tmp()};
  cluster.hear({"n1", report::Breach{"no folder"}});
  cluster.reconfigure(nodes(1, 1));
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
  cluster.hear({"n1", report::Breach{"no folder"}});
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
}

TEST(HostRules, AnAgentThatIsTooOldIsDrainedOnlyWhileThereAreRules) {
  TestCluster cluster{nodes(1, 1)};
  cluster.hear({"n1", report::Hello{.boot_id = "boot", .ignores_rules = true}});
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
  cluster.reconfigure(with_private_tmp());
  EXPECT_EQ(cluster.status("n1").reason, "Its allot is too old to enforce the hosts' rules; upgrade it");

  cluster.hear({"n1", report::Hello{.boot_id = "boot"}});
  cluster.hear({"n1", report::Breach{}});
  EXPECT_EQ(cluster.status("n1").availability, Availability::up);
}

}  // namespace
}  // namespace allot::test
