// The keys of a cluster of many machines: trust, MPI, switches, upkeep, failure and power.
#include "sample.h"

namespace allot::site::test {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

TEST(Machines, EachKeyReachesItsMember) {
  const Site site = site_of(kSmall + R"(
    [jobs]
    mpi = "PMI2"
    [upkeep]
    prolog = "/etc/prolog"
    epilog = ["/opt/my tools/epilog", "two words", ""]
    health_check = ["/usr/sbin/nhc"]
    reboot = "/sbin/reboot"
    health_interval = "1s"
    command_timeout = "2s"
    unkillable_after = "3s"
    [failure]
    node_timeout = "4s"
    fence = "/etc/fence"
    suspect_percent = "10%"
    [power]
    off = "/etc/off"
    on = "/etc/on"
    idle_time = "5s"
    off_time = "6s"
    boot_time = "7s"
    boot_timeout = "8s"
    keep_on = "n[1-2]"
    [[nodes]]
    names = "door"
    role = "login"
    trusted = true
    cores = 1
    memory = "1G")");
  EXPECT_EQ(site.mpi, MpiSupport::pmi2);
  const NodeUpkeep upkeep{{"/etc/prolog"},
                          {"/opt/my tools/epilog", "two words", ""},
                          {"/usr/sbin/nhc"},
                          {"/sbin/reboot"},
                          1s,
                          2s,
                          3s};
  EXPECT_EQ(site.upkeep, upkeep);
  EXPECT_EQ(std::tie(site.failure.node_timeout, site.failure.fence, site.failure.suspect_percent),
            std::tuple(4s, Words{"/etc/fence"}, 10U));
  const PowerPolicy& power = site.power;
  EXPECT_EQ(std::tie(power.off, power.on, power.keep_on),
            std::tuple(Words{"/etc/off"}, Words{"/etc/on"}, Words{"n1", "n2"}));
  EXPECT_EQ(std::tie(power.idle_time, power.off_time, power.boot_time, power.boot_timeout),
            std::tuple(5s, 6s, 7s, 8s));
  EXPECT_TRUE(site.nodes.at(4).trusted && !site.nodes.at(0).trusted);
}

TEST(Machines, SwitchesMayBeNamedAboveWhereTheyAreDeclared) {
  const Site site = site_of(kSmall + R"(
    [switches]
    top = { switches = "s[1-2]", nodes = "n4" }
    s1.nodes = "n[1-2]"
    s2.nodes = ["n3"])");
  ASSERT_EQ(site.switches.size(), 3U);
  const Switch& top = site.switches[0];
  EXPECT_EQ(std::tie(top.name, top.nodes, top.switches), std::tuple("top", Words{"n4"}, Words{"s1", "s2"}));
  EXPECT_EQ(site.switches[1].nodes, (Words{"n1", "n2"}));
}

TEST(Machines, ASiteMayBeginWithNoComputeNodeAndGainThemAtItsEnd) {
  const std::string first =
      "[[nodes]]\nnames = 'head'\nrole = 'login'\ncores = 1\nmemory = '1G'\n"
      "[partitions.main]\nnodes = 'all'\nmin_nodes = 1\nmax_memory_per_node = '1G'\n";
  EXPECT_TRUE(read_site(first).site);
  EXPECT_EQ(findings_of(first),
            "f:7:9: warning: partition main has no nodes yet; add a compute node with allot join, or declare "
            "one\n");
  EXPECT_EQ(site_of(first + "[[nodes]]\nnames = 'n1'\ncores = 1\nmemory = '1G'").partitions.at(0).nodes,
            Words{"n1"});
}

}  // namespace
}  // namespace allot::site::test
