// Each key reaches its member of the site.
#include "sample.h"

namespace allot::site::test {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;
using Kind = Resource::Kind;

TEST(Reading, WhatIsLeftOutHasItsDefault) {
  const Site site = site_of(kSmall);
  EXPECT_EQ(site.name, "allot");
  EXPECT_TRUE(site.requeue_by_default);
  EXPECT_FALSE(site.priority);
  EXPECT_EQ(site.nodes.at(3).cpus(), 8U);
  EXPECT_FALSE(site.nodes.at(3).installed_memory_mib);
  const Partition& main = site.partitions.at(0);
  EXPECT_EQ(main.nodes, (Names{"n1", "n2", "n3", "n4"}));
  EXPECT_TRUE(main.all_nodes && main.billing.empty() && !main.max_time);
  EXPECT_EQ(main.line, 7U);
}

TEST(Reading, Settings) {
  const Site site = site_of("name = 'lab'\nadministrators = 'ada, bob'\n" + kSmall + R"(
    [jobs]
    requeue = false
    kill_wait = "1 min"
    keep_listed = "1h"
    [priority]
    age = 1
    fair_share = 2
    size = 3
    partition = 4
    qos = 5
    max_age = "2d"
    favour_small = "Yes"
    half_life = "never"
    [variables]
    Z = "a=b c"
    A = 4)");
  EXPECT_EQ(std::tie(site.name, site.time_zone), std::tuple("lab", "Europe/Berlin"));
  EXPECT_EQ(site.administrator_names, (Names{"ada", "bob"}));
  EXPECT_EQ(std::tie(site.requeue_by_default, site.kill_wait, site.min_job_age, site.half_life),
            std::tuple(false, 1min, 1h, 0s));
  const PriorityWeights weights = site.priority.value();
  EXPECT_EQ(std::tie(weights.age, weights.fair_share, weights.size, weights.partition, weights.qos),
            std::tuple(1U, 2U, 3U, 4U, 5U));
  EXPECT_EQ(std::tie(weights.max_age, weights.favour_small), std::tuple(48h, true));
  EXPECT_EQ(site.variables, (Names{"Z=a=b c", "A=4"}));
}

TEST(Reading, Nodes) {
  const Site site = site_of(kSmall + R"(
    [[nodes]]
    names = ["big[09-10]", "huge"]
    role = "login"
    description = "At the door"
    sockets = 2
    cores = 12
    threads_per_core = 2
    memory = "1 TB"
    usable_memory = "1000 GB"
    tmp_disk = "2 GB"
    clock = "2.3 GHz"
    features = ["24Cores", "NoIB"]
    gpus = { v100 = 2, a100 = 1 }
    gpu_devices = "/dev/nvidia[0-2]")");
  const Node& node = site.nodes.at(4);
  EXPECT_EQ(std::tie(node.name, node.role, node.description),
            std::tuple("big09", NodeRole::login, "At the door"));
  EXPECT_EQ(std::tie(node.sockets, node.cores_per_socket, node.threads_per_core), std::tuple(2U, 6U, 2U));
  EXPECT_EQ(std::tie(node.memory_mib, node.installed_memory_mib, node.tmp_disk_mib, node.clock_mhz),
            std::tuple(1'024'000U, 1U << 20, 2048U, 2300U));
  EXPECT_EQ(node.features, (Names{"24Cores", "NoIB"}));
  EXPECT_EQ(node.gpus, (Names{"v100", "v100", "a100"}));
  EXPECT_EQ(node.gpu_devices.at(2), "/dev/nvidia2");
  EXPECT_EQ(site.nodes.size(), 7U);
  EXPECT_EQ(site.partitions.at(0).nodes.size(), 4U) << "\"all\" means the compute nodes";
}

TEST(Reading, APartitionOverridesTheDefaults) {
  const Site site = site_of(kSmall + R"(
    tier = 2
    [partition_defaults]
    max_time = "7d"
    default_memory_per_cpu = "1 GB"
    [billing]
    per_gb = 0.25
    [partitions.low]
    nodes = "n[1-3]"
    default = true
    state = "DRAIN"
    max_time = "unlimited"
    default_time = "90 min"
    min_nodes = 2
    max_nodes = 3
    default_memory_per_node = "2 GB"
    max_memory_per_cpu = "3 GB"
    max_memory_per_node = "4 GB"
    exclusive = true
    allow_groups = ["staff"]
    priority = 9
    when_preempted = "cancel"
    grace = "30s"
    billing = { per_cpu = 2, per_gpu = { a100 = 8 } })");
  const Partition& main = site.partitions.at(0);
  EXPECT_EQ(std::tie(main.max_time, main.default_memory_per_cpu_mib, main.tier), std::tuple(168h, 1024U, 2U));
  const Partition& low = site.partitions.at(1);
  EXPECT_TRUE(low.is_default && low.exclusive && !low.max_time && !low.all_nodes);
  EXPECT_EQ(std::tie(low.state, low.default_time, low.min_nodes, low.max_nodes),
            std::tuple(PartitionState::drain, 90min, 2U, 3U));
  EXPECT_EQ(std::tie(low.default_memory_per_cpu_mib, low.default_memory_per_node_mib,
                     low.max_memory_per_cpu_mib, low.max_memory_per_node_mib),
            std::tuple(0U, 2048U, 3072U, 4096U));
  EXPECT_EQ(std::tie(low.allow_groups, low.priority, low.preempt_mode, low.grace),
            std::tuple(Names{"staff"}, 9U, PreemptMode::cancel, 30s));
  std::map<std::string, double> weights;
  for (const Weight& weight : low.billing) weights[tres_name(weight.resource)] = weight.each;
  EXPECT_EQ(weights, (decltype(weights){{"cpu", 2}, {"mem", 0.25 / 1024}, {"gres/gpu:a100", 8}}));
}

TEST(Reading, Qos) {
  const Site site = site_of(kSmall + R"(
    allow_qos = ["normal", "High"]
    [accounts.root]
    qos = ["normal", "high"]
    [licences.matlab]
    count = 5
    [qos.HIGH]
    priority = 7
    max_time = "2h"
    per_job = { cpus = 4, memory = "1 GB", nodes = 1, billing = 9, gpus = { any = 2, a100 = 1 }, licences.matlab = 3 }
    per_user = { running_jobs = 2, submitted_jobs = 3 }
    per_account = { gpus = 4 }
    total = { nodes = 3 }
    preempts = "normal"
    usage_factor = 0.5
    over_partition_time = true
    over_partition_nodes = true
    [qos.normal]
    when_preempted = "cancel"
    grace = "5 min")");
  const Qos& high = site.qos.at(0);
  EXPECT_EQ(std::tie(high.name, high.priority, high.limits.time, high.usage_factor),
            std::tuple("high", 7U, 2h, 0.5));
  const Quantities per_job{{{Kind::cpu}, 4},
                           {{Kind::memory}, 1024},
                           {{Kind::node}, 1},
                           {{Kind::billing}, 9},
                           {{Kind::gpu}, 2},
                           {{Kind::gpu, "a100"}, 1},
                           {{Kind::licence, "matlab"}, 3}};
  EXPECT_EQ(high.limits.per_job, per_job);
  EXPECT_EQ(std::tie(high.limits.per_user.running_jobs, high.limits.per_user.submitted_jobs),
            std::tuple(2U, 3U));
  EXPECT_EQ(count_of(high.limits.per_account.resources, {Kind::gpu}), 4U);
  EXPECT_EQ(count_of(high.limits.total.resources, {Kind::node}), 3U);
  EXPECT_TRUE(high.over_partition_time && high.over_partition_nodes);
  EXPECT_EQ(high.preempts, Names{"normal"});
  EXPECT_EQ(std::tie(site.qos.at(1).preempt_mode, site.qos.at(1).grace),
            std::tuple(PreemptMode::cancel, 5min));
  EXPECT_EQ(site.partitions.at(0).allow_qos, (Names{"normal", "high"}));
}

TEST(Reading, AccountsKeepTheFilesOrder) {
  const Site site = site_of(kSmall + R"(
    [accounts.zoology]
    parent = "science"
    shares = 30
    users = ["ada", { name = "bob", until = 2030-03-04, shares = 2, max_time = "1h" }]
    groups = ["zoo"]
    [accounts.science]
    organization = "Faculty"
    [users.bob]
    default_account = "zoology"
    blocked = "unpaid"
    exception = { max_time = "14d", until = 2030-03-04T00:00:00Z }
    [users.eve]
    blocked = false
    [licences.matlab]
    count = 5
    accounts = ["science"])");
  const Account& zoology = site.accounts.at(0);
  EXPECT_EQ(std::tie(zoology.name, zoology.parent, zoology.entitlement.shares),
            std::tuple("zoology", "science", 30U));
  EXPECT_EQ(std::tie(site.accounts.at(1).parent, site.accounts.at(1).organization),
            std::tuple("root", "Faculty"));
  const Membership& bob = site.memberships.at(1);
  EXPECT_EQ(std::tie(bob.account, bob.name, bob.entitlement.shares, bob.entitlement.limits.time),
            std::tuple("zoology", "bob", 2U, 1h));
  EXPECT_TRUE(site.memberships.at(2).of_group && !bob.of_group);
  const User& user = site.users.at(0);
  EXPECT_EQ(std::tie(user.default_account, user.blocked, user.exception.time),
            std::tuple("zoology", "unpaid", 336h));
  EXPECT_EQ(bob.until.value() - user.exception_until.value(), 23h) << "the whole of that day, in Berlin";
  EXPECT_FALSE(site.users.at(1).blocked);
  EXPECT_EQ(std::tie(site.licences.at(0).count, site.licences.at(0).accounts),
            std::tuple(5U, Names{"science"}));
}

TEST(Reading, Reservations) {
  const Site site = site_of(kSmall + R"(
    [reservations.repair]
    maintenance = true
    nodes = "n[1-2]"
    start = 2030-03-04 08:00:00
    duration = "2d"
    [reservations.owners]
    partition = "main"
    users = ["ada"]
    groups = ["zoo"]
    weekly = "Mon-Fri 08:00-20:00")");
  const Reservation& repair = site.reservations.at(0);
  EXPECT_EQ(repair.end.value() - repair.start, 48h);
  EXPECT_TRUE(repair.maintenance && !repair.automatic);
  const Reservation& owners = site.reservations.at(1);
  EXPECT_TRUE(owners.automatic && owners.weekly && !owners.end);
  EXPECT_EQ(std::tie(owners.nodes, owners.users, owners.groups),
            std::tuple(site.partitions.at(0).nodes, Names{"ada"}, Names{"zoo"}));
}

}  // namespace
}  // namespace allot::site::test
