// The published rules of four clusters, each against its file in examples/sites, on the virtual clock.
#include "site/site_file.h"
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono;
using enum JobState;
using Names = std::vector<std::string>;

constexpr UserId kMarie{1002};
constexpr int kDay = 24 * 60;
constexpr std::uint64_t kGiB = 1024;

Site example(const std::string& name) {
  return site::read_site_file(std::string(ALLOT_EXAMPLES) + "/sites/" + name + ".toml").site.value();
}

Instant in_berlin(year_month_day day, minutes time) {
  return Calendar::of("Europe/Berlin")->instant(local_days{day} + time);
}

Rejection first_of(const Refusal& refusal) { return refusal.rejections.front(); }

change::Update time_limit(int count) { return {.time_limit = change::TimeLimit{.amount = minutes{count}}}; }

struct Palma : testing::Test {
  Palma() {
    cluster.introduce(kAlice, "alice", {"u0clstr"});
    cluster.introduce(kBob, "bob", {"u0clstr"});
    cluster.introduce(kMarie, "marie", {"u0clstr"});
  }
  // The partition `gpu` has three nodes.
  static Ask whole_gpu_nodes(std::uint32_t count) {
    return job().in("gpu").nodes(count).with([](auto& r) { r.resources.exclusive = true; });
  }

  TestCluster cluster{example("palma"), in_berlin(2030y / February / 20, 12h)};
};

TEST_F(Palma, Line1NoPartitionAllowsMoreThanSevenDays) {
  for (const Partition& partition : cluster.core().site().partitions) {
    const Refusal refusal = cluster.refused(job().in(partition.name).minutes((7 * kDay) + 1));
    EXPECT_EQ(first_of(refusal).cause, Cause::time_limit);
    EXPECT_EQ(refusal.nearest->time_limit, days{7});
  }
  EXPECT_EQ(cluster.state(cluster.submit(job().minutes(7 * kDay))), running);
}

TEST_F(Palma, Line1AnAdministratorGrantsOneJobMore) {
  const JobId started = cluster.submit(job().minutes(7 * kDay));
  const JobId held = cluster.submit(job().with([](auto& r) { r.hold = true; }));
  EXPECT_EQ(cluster.change({started}, time_limit(9 * kDay)), Cause::access_denied);
  EXPECT_EQ(cluster.change({held}, time_limit(9 * kDay)), Cause::time_limit);
  EXPECT_FALSE(cluster.change({started}, time_limit(9 * kDay), UserId::root));
  EXPECT_FALSE(cluster.change({held}, time_limit(9 * kDay), UserId::root));
  EXPECT_EQ(cluster.change({held}, time_limit(10 * kDay)), Cause::time_limit);
  cluster.change({held}, change::Release{});
  cluster.pass(days{8});
  EXPECT_EQ(cluster.in_state(running), (std::vector{started, held}));
  cluster.pass(days{1} + 1s);
  EXPECT_EQ(cluster.in_state(timeout), (std::vector{started, held}));
  ASSERT_EQ(cluster.policy_changes().size(), 2U);
  EXPECT_EQ(cluster.policy_changes()[0].actor, UserId::root);
  EXPECT_EQ(cluster.policy_changes()[0].details, "TimeLimit=9-00:00:00");
}

TEST_F(Palma, Line1OneUserHasMore) {
  EXPECT_EQ(cluster.record(cluster.submit(job().minutes(10 * kDay), kMarie)).time_limit(), days{10});
  EXPECT_EQ(first_of(cluster.refused(job().minutes(15 * kDay), kMarie)).limit->holder,
            LimitName::Holder::exception);
  EXPECT_FALSE(cluster.amend({User{.name = "bob", .exception = {.time = days{8}}}}));
  EXPECT_EQ(cluster.state(cluster.submit(job().minutes(8 * kDay), kBob)), running);
}

TEST_F(Palma, Line2JobsThatWouldRunIntoMaintenanceWait) {
  const Instant reopening = in_berlin(2030y / March / 6, 18h);
  cluster.pass(in_berlin(2030y / March / 4, 6h) - cluster.now());
  const JobId too_long = cluster.submit(job().minutes(121));
  EXPECT_EQ(cluster.reason(too_long), Cause::maintenance);
  EXPECT_EQ(cluster.forecast(too_long)->start, reopening);
  EXPECT_EQ(cluster.state(cluster.submit(job().minutes(119))), running);
  cluster.pass(3h);
  const JobId during = cluster.submit(job().minutes(1));
  EXPECT_EQ(cluster.reason(during), Cause::maintenance);
  cluster.pass(days{3});
  EXPECT_EQ(cluster.record(too_long).run->start, reopening);
  EXPECT_EQ(cluster.record(during).run->start, reopening);
}

TEST_F(Palma, Line3JobsShareNodes) {
  EXPECT_EQ(cluster.nodes_of(cluster.submit(job().cpus(4))),
            cluster.nodes_of(cluster.submit(job().cpus(4), kBob)));
}

TEST_F(Palma, Line3AJobThatAsksForLessTimeStartsSooner) {
  cluster.submit(whole_gpu_nodes(2).minutes(120));
  const JobId wide = cluster.submit(whole_gpu_nodes(3).minutes(120));
  const JobId long_one = cluster.submit(job().in("gpu").minutes(180));
  const JobId short_one = cluster.submit(job().in("gpu").minutes(60));
  EXPECT_EQ(cluster.state(long_one), pending);
  EXPECT_EQ(cluster.state(short_one), running);
  cluster.pass(121min);
  EXPECT_EQ(cluster.in_state(running), std::vector{wide});
}

TEST_F(Palma, Line4NodesDiffer) {
  EXPECT_EQ(cluster.nodes_of(cluster.submit(job().constraint("zen3"))), Names{"zen3-01"});
  EXPECT_EQ(cluster.nodes_of(cluster.submit(job().constraint("(broadwell|zen2)&infiniband"))),
            Names{"zen2-01"});
  EXPECT_EQ(cluster.nodes_of(cluster.submit(job().in("gpu").gpus(2, "a100"))), Names{"gpu03"});
  EXPECT_EQ(first_of(cluster.refused(job().constraint("skylake&infiniband"))).cause, Cause::no_such_nodes);
  const Refusal misplaced = cluster.refused(job().gpus(1, "v100"));
  EXPECT_EQ(misplaced.alternatives, std::vector<Alternative>{{.partition = "gpu"}});
}

TEST_F(Palma, Line4NodesWithFourTerabytesArriveWhileJobsRun) {
  const Ask huge = job().memory(4000 * kGiB);
  EXPECT_EQ(first_of(cluster.refused(huge)).allowed, 1024 * kGiB);
  const JobId earlier = cluster.submit(job());
  Site grown = example("palma");
  grown.nodes.push_back({.name = "big01", .cores_per_socket = 128, .memory_mib = 4096 * kGiB});
  grown.partitions.front().nodes.emplace_back("big01");
  EXPECT_FALSE(cluster.reconfigure(grown));
  EXPECT_EQ(cluster.nodes_of(cluster.submit(huge)), Names{"big01"});
  EXPECT_EQ(cluster.state(earlier), running);
}

TEST_F(Palma, Line5BillingLowersLaterPriority) {
  const JobId billed = cluster.submit(job().in("gpu").cpus(4).memory(8 * kGiB).gpus(1, "a100").minutes(60));
  const JobId cheap = cluster.submit(job().cpus(8).memory(4 * kGiB).minutes(60), kBob);
  EXPECT_EQ(cluster.record(billed).run->billing, 4U + 2U + 20U);
  EXPECT_EQ(cluster.record(cheap).run->billing, 8U + 1U);
  cluster.pass(2h);
  const JobId blocker = cluster.submit(whole_gpu_nodes(3), kMarie);
  const JobId alices = cluster.submit(whole_gpu_nodes(3));
  const JobId bobs = cluster.submit(whole_gpu_nodes(3), kBob);
  EXPECT_LT(cluster.priority(alices), cluster.priority(bobs));
  cluster.finish(blocker);
  EXPECT_EQ(cluster.in_state(running), std::vector{bobs});
}

TEST_F(Palma, Line6AccessFollowsTheGroupAndARenewalWorksAtOnce) {
  EXPECT_EQ(cluster.record(cluster.submit(job())).request().account, "uni");
  cluster.introduce(kAlice, "alice", {});
  cluster.restart();
  for (const Ask& ask : {job(), job().account("uni")}) {
    EXPECT_EQ(first_of(cluster.refused(ask)), (Rejection{.cause = Cause::left_group, .subject = "u0clstr"}));
  }
  cluster.introduce(kAlice, "alice", {"u0clstr"});
  EXPECT_EQ(cluster.record(cluster.submit(job())).request().account, "uni");
  EXPECT_EQ(first_of(cluster.refused(job(), UserId{2000})).cause, Cause::not_a_member);
}

struct Kassel : testing::Test {
  TestCluster cluster{example("kassel")};
};

TEST_F(Kassel, Line2AWaitingJobHasOneOfThreeReasons) {
  cluster.submit(job().in("thphysik").tasks(48));
  EXPECT_EQ(cluster.reason(cluster.submit(job().in("thphysik").tasks(48))), Cause::resources);
  EXPECT_EQ(cluster.reason(cluster.submit(job().in("thphysik").tasks(2))), Cause::priority);
  EXPECT_EQ(cluster.reason(cluster.submit(job().in("project"))), Cause::nodes_reserved);
  cluster.introduce(kBob, "bob", {"project"});
  EXPECT_EQ(cluster.state(cluster.submit(job().in("project"), kBob)), running);
}

TEST_F(Kassel, Line2ACombinationThatDoesNotExistIsRefused) {
  EXPECT_EQ(first_of(cluster.refused(job().constraint("8Cores&InfiniBand"))).cause, Cause::no_such_nodes);
  EXPECT_EQ(first_of(cluster.refused(job().constraint("8Cores").cpus(12))).cause, Cause::cpus_per_task);
}

TEST_F(Kassel, Line3EveryFeatureCanBeAskedFor) {
  const auto has = [&](const Ask& ask, const std::string& feature) {
    const Node& node = *named(cluster.core().site().nodes, cluster.nodes_of(cluster.submit(ask)).front());
    return std::count(node.features.begin(), node.features.end(), feature) == 1;
  };
  for (const char* feature : {"8Cores", "12Cores", "24Cores", "32Cores", "InfiniBand", "NoIB", "Xeon5675"}) {
    EXPECT_TRUE(has(job().constraint(feature), feature)) << feature;
  }
  for (const char* partition : {"exec", "mpi", "mpi1"}) {
    for (const char* feature : {"Switch1", "Switch2", "Switch3"}) {
      EXPECT_TRUE(has(job().in(partition).constraint(feature), feature)) << partition << ' ' << feature;
    }
  }
  for (const char* feature : {"SwitchA", "SwitchB"})
    EXPECT_TRUE(has(job().in("thphysik").constraint(feature), feature));
  EXPECT_EQ(cluster.refused(job().constraint("SwitchA")).alternatives,
            std::vector<Alternative>{{.partition = "thphysik"}});
}

TEST_F(Kassel, Line3AllOfAJobsNodesCanBeOnAnyOneSwitch) {
  cluster.submit(job().in("thphysik").cpus(12));
  const JobId pair = cluster.submit(job().in("thphysik").nodes(2).constraint("[SwitchA|SwitchB]"));
  EXPECT_EQ(cluster.nodes_of(pair), (Names{"its-cs202", "its-cs203"}));
  EXPECT_EQ(cluster.refused(job().in("thphysik").nodes(3).constraint("[SwitchA|SwitchB]"))
                .rejections.back()
                .allowed,
            2U);
}

struct Luis : testing::Test {
  // A guest's job, submitted then, starts at this time.
  static Instant start_of_guest(Instant submitted, minutes length) {
    TestCluster cluster{example("luis"), submitted};
    const JobId guest = cluster.submit(job().in("fch").minutes(static_cast<int>(length.count())));
    const auto forecast = cluster.forecast(guest);
    cluster.pass(days{15});
    EXPECT_TRUE(!forecast || forecast->start == cluster.record(guest).run->start);
    return cluster.record(guest).run->start;
  }

  TestCluster cluster{example("luis"), in_berlin(2027y / January / 5, 10h)};  // a Tuesday
};

TEST_F(Luis, Line4UsableMemoryIsLessThanInstalled) {
  const Node& node = *named(cluster.core().site().nodes, "amo-n001");
  EXPECT_LT(node.memory_mib, node.installed_memory_mib);
  const Rejection refusal = first_of(cluster.refused(job().in("fch").memory(192 * kGiB)));
  EXPECT_EQ(std::pair(refusal.cause, refusal.allowed), std::pair(Cause::memory_per_node, 185'000UL));
}

TEST_F(Luis, Line5FourCoresAndFortyGigabytesGiveEightCores) {
  const auto per_cpu = [](auto& r) {
    r.resources.memory = MemoryRequest{MemoryRequest::Per::cpu, 10 * kGiB};
  };
  for (const Ask& ask : {job().cpus(4).memory(40 * kGiB), job().tasks(4).memory(40 * kGiB),
                         job().cpus(4).with(per_cpu), job().tasks(4).with(per_cpu)}) {
    const auto raised = cluster.core().try_out(cluster.now(), kAlice, ask.request).value().cpus_raised;
    EXPECT_EQ(std::pair(raised->asked, raised->given), std::pair(4U, 8U));
    const Totals given = totals(cluster.record(cluster.submit(ask)).run->placement);
    EXPECT_EQ(std::pair(given.cpus, given.memory_mib), std::pair(8U, 40 * kGiB));
  }
  EXPECT_EQ(totals(cluster.record(cluster.submit(job().cpus(4).memory(20 * kGiB))).run->placement).cpus, 4U);
  EXPECT_EQ(first_of(cluster.refused(job().memory(201 * kGiB))).allowed, 200 * kGiB);
}

TEST_F(Luis, Line6OwnersHaveTheirNodesOnWeekdays) {
  cluster.introduce(kBob, "bob", {"institute"});
  EXPECT_EQ(cluster.reason(cluster.submit(job().in("fch").minutes(5))), Cause::nodes_reserved);
  EXPECT_EQ(cluster.state(cluster.submit(job().in("fch").minutes(100 * 60), kBob)), running);
}

TEST_F(Luis, Line6GuestsFitANightOrAWeekend) {
  EXPECT_EQ(start_of_guest(cluster.now(), 11h + 59min), in_berlin(2027y / January / 5, 20h));
  EXPECT_EQ(start_of_guest(cluster.now(), 12h), in_berlin(2027y / January / 8, 20h));
  EXPECT_EQ(start_of_guest(cluster.now(), 59h + 59min), in_berlin(2027y / January / 8, 20h));
  EXPECT_EQ(start_of_guest(in_berlin(2027y / January / 6, 2h), 5h), in_berlin(2027y / January / 6, 2h));
  EXPECT_EQ(start_of_guest(in_berlin(2027y / January / 6, 2h), 7h), in_berlin(2027y / January / 6, 20h));
  const Refusal refusal = cluster.refused(job().in("fch").minutes(60 * 60));
  EXPECT_EQ(first_of(refusal).cause, Cause::no_gap);
  EXPECT_EQ(refusal.nearest->time_limit, 59h + 59min);
}

TEST_F(Luis, Line6TheHoursAreRightAcrossClockChanges) {
  // The weekend of 28 March has 59 hours, and that of 31 October 61.
  EXPECT_EQ(start_of_guest(in_berlin(2027y / March / 26, 12h), 58h + 59min),
            sys_days{2027y / March / 26} + 19h);
  EXPECT_EQ(start_of_guest(in_berlin(2027y / March / 26, 12h), 59h + 30min),
            sys_days{2027y / April / 2} + 18h);
  EXPECT_EQ(start_of_guest(sys_days{2027y / October / 29} + 19h, 59h + 30min),
            sys_days{2027y / October / 29} + 19h);
  EXPECT_EQ(start_of_guest(in_berlin(2027y / November / 1, 12h), 1h), sys_days{2027y / November / 1} + 19h);
}

struct Hopper : testing::Test {
  static constexpr UserId kStudent = kMarie;

  Hopper() {
    cluster.introduce(kAlice, "alice", {"research"});
    cluster.introduce(kBob, "bob", {"research"});
    cluster.introduce(kStudent, "student", {"class"});
  }
  static Ask everything(std::string qos) {
    return job().qos(std::move(qos)).tasks(16 * 8).with([](auto& r) { r.requeue_left_to_site = true; });
  }
  LimitName::Measure limit_passed(const Ask& ask, UserId user) {
    return first_of(cluster.refused(ask, user)).limit.value().measure;
  }

  TestCluster cluster{example("hopper")};
};

TEST_F(Hopper, Line1MatlabIsForResearchOnly) {
  EXPECT_EQ(cluster.record(cluster.submit(job(), kStudent)).request().account, "class");
  EXPECT_EQ(cluster.state(cluster.submit(job().licences("matlab"))), running);
  EXPECT_EQ(first_of(cluster.refused(job().licences("matlab"), kStudent)).cause, Cause::licence_denied);
  EXPECT_EQ(first_of(cluster.refused(job().licences("matlab").account("research"), kStudent)).cause,
            Cause::not_a_member);
}

TEST_F(Hopper, Line2EachQosHasItsUsersAndItsRange) {
  const Job lesson = cluster.record(cluster.submit(job().nodes(10), kStudent));
  EXPECT_EQ(std::pair(lesson.request().qos, *lesson.time_limit()), std::pair(std::string("class"), 60min));
  const Job study = cluster.record(cluster.submit(job().nodes(5)));
  EXPECT_EQ(study.request().qos, "normal");
  EXPECT_FALSE(study.time_limit());
  EXPECT_EQ(cluster.record(cluster.submit(job().qos("short").nodes(16))).time_limit(), 2h);
  for (const UserId user : {kAlice, kStudent}) {
    EXPECT_EQ(cluster.state(cluster.submit(job().qos("preempt").nodes(16).minutes(100 * kDay), user)),
              running);
  }
  EXPECT_EQ(first_of(cluster.refused(job().qos("short"), kStudent)).cause, Cause::qos_not_granted);
  EXPECT_EQ(first_of(cluster.refused(job().qos("class"))).cause, Cause::qos_not_granted);
}

TEST_F(Hopper, Line2PreemptGivesWayToAnyOtherJob) {
  for (const auto& [qos, user] : {std::pair{"class", kStudent}, {"normal", kAlice}, {"short", kAlice}}) {
    const JobId guest = cluster.submit(everything("preempt"), kBob);
    const JobId other = cluster.submit(job().qos(qos), user);
    cluster.pass(6min);
    EXPECT_EQ(std::pair(cluster.state(guest), cluster.state(other)), std::pair(preempted, running)) << qos;
    cluster.finish(other);
  }
}

TEST_F(Hopper, Line3GoingPastALimitIsRefused) {
  using enum LimitName::Measure;
  EXPECT_EQ(limit_passed(job().minutes(61), kStudent), time);
  EXPECT_EQ(limit_passed(job().nodes(11), kStudent), resource);
  EXPECT_EQ(limit_passed(job().tasks((5 * 8) + 1), kAlice), resource);
  EXPECT_EQ(limit_passed(job().qos("short").minutes(121), kAlice), time);
  const Refusal wide = cluster.refused(job().nodes(6).minutes(60));
  EXPECT_EQ(std::tuple(first_of(wide).asked, first_of(wide).allowed, first_of(wide).outlook),
            std::tuple(6U, 5U, Outlook::never));
  EXPECT_EQ(wide.nearest.value().resources.min_nodes, 5U);
  EXPECT_EQ(wide.alternatives, (std::vector<Alternative>{{.qos = "short"}, {.qos = "preempt"}}));
}

TEST_F(Hopper, Line4APreemptedJobIsKilledAfterFiveMinutes) {
  const JobId guest = cluster.submit(everything("preempt"));
  const JobId other = cluster.submit(job());
  EXPECT_EQ(cluster.forecast(other)->start, cluster.now() + 5min);
  cluster.pass(5min - 1s);
  EXPECT_EQ(cluster.state(guest), running);
  cluster.pass(2s);
  EXPECT_EQ(std::pair(cluster.state(guest), cluster.state(other)), std::pair(preempted, running));
}

TEST_F(Hopper, Line4AJobThatAskedCheckpointsAndStartsAgain) {
  const JobId guest = cluster.submit(everything("preempt").with([](auto& r) {
    r.requeue_left_to_site = false;
    r.warning = Warning{.signal = 2};
  }));
  const JobId other = cluster.submit(job());
  EXPECT_EQ(std::get<order::Control>(cluster.orders().back().body).grace_until, cluster.now() + 5min);
  cluster.pass(10s);
  cluster.finish(guest);
  EXPECT_EQ(cluster.state(other), running);
  EXPECT_EQ(cluster.record(guest).eligible, cluster.now());
  cluster.finish(other);
  EXPECT_EQ(std::pair(cluster.state(guest), cluster.record(guest).attempt), std::pair(running, 1U));
}

TEST_F(Hopper, Line4OnlyBatchJobsAreRequeued) {
  const JobId guest = cluster.submit(everything("preempt").with([](auto& r) {
    r.requeue_left_to_site = false;
    r.kind = JobKind::attended;
  }));
  cluster.submit(job());
  cluster.pass(6min);
  EXPECT_EQ(cluster.state(guest), preempted);
}

TEST_F(Hopper, Line5MoreCpusThanExistAreRefusedWithTheFigures) {
  for (const char* qos : {"normal", "preempt"}) {
    const Rejection refusal = first_of(cluster.refused(job().qos(qos).tasks(1000)));
    EXPECT_EQ(std::tuple(refusal.cause, refusal.asked, refusal.allowed),
              std::tuple(Cause::task_count, 1000U, 128U));
  }
}

TEST_F(Hopper, Line7FairShareBalancesUsers) {
  cluster.submit(everything("short").minutes(30).array(1, 40));
  cluster.submit(everything("short").minutes(30).array(1, 40), kBob);
  cluster.pass(10h);
  std::map<UserId, int> runs;
  for (const JobId id : cluster.in_state(timeout)) ++runs[cluster.record(id).user()];
  EXPECT_GE(runs[kAlice] + runs[kBob], 19);
  EXPECT_LE(std::abs(runs[kAlice] - runs[kBob]), 1);
}

}  // namespace
}  // namespace allot::test
