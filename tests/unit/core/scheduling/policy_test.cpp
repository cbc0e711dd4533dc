// Limits, licences and fair share, and the commands that change them.
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using enum JobState;
using Holder = LimitName::Holder;
using Names = std::vector<std::string>;
using Object = ObjectName::Kind;

// Alice is in physics and Bob in biology, both beneath science.
struct Institute : testing::Test {
  static Site site() {
    Site site = nodes(4, 4);
    site.file = "/etc/site.toml";
    site.accounts = {{.name = "science", .line = 7, .parent = "root"}};
    site.licences = {{.name = "tool", .line = 9, .count = 3}};
    return site;
  }
  Institute() {
    cluster.introduce(kAlice, "alice");
    cluster.introduce(kBob, "bob");
    set({Account{.name = "physics", .parent = "science"}, Account{.name = "biology", .parent = "science"},
         Membership{"physics", "alice"}, Membership{"biology", "bob"}});
  }
  void set(std::vector<Amendment> amendments) {
    ASSERT_EQ(cluster.amend(std::move(amendments)), std::nullopt);
  }
  void limit_normal(Limits limits) { set({Qos{.name = "normal", .limits = std::move(limits)}}); }
  static Allowance at_most(Resource::Kind kind, std::uint64_t count) {
    return {.resources = {{{kind}, count}}};
  }

  TestCluster cluster{site()};
};

TEST_F(Institute, TheNearestLimitOnAJobHolds) {
  const auto limit = [&] {
    const Rejection refusal = cluster.refused(job().minutes(1000)).rejections[0];
    return std::pair(refusal.limit.value().holder, refusal.allowed);
  };
  set({Account{.name = "physics", .parent = "science", .entitlement = {.limits = {.time = 10min}}}});
  EXPECT_EQ(limit(), std::pair(Holder::account, 10UL));
  set({Membership{.account = "physics", .name = "alice", .entitlement = {.limits = {.time = 20min}}}});
  EXPECT_EQ(limit(), std::pair(Holder::membership, 20UL));
  limit_normal({.time = 30min});
  EXPECT_EQ(limit(), std::pair(Holder::qos, 30UL));
  set({User{.name = "alice", .exception = {.time = 40min}, .exception_until = cluster.now() + 1h}});
  EXPECT_EQ(limit(), std::pair(Holder::exception, 40UL));
  cluster.pass(1h);
  EXPECT_EQ(limit(), std::pair(Holder::qos, 30UL));
}

TEST_F(Institute, AJobAtItsUsersLimitHoldsUpNobodyElse) {
  limit_normal({.per_user = at_most(Resource::Kind::cpu, 12)});
  const JobId first = cluster.submit(job().tasks(8));
  const JobId second = cluster.submit(job().tasks(8));
  const Rejection wait = cluster.wait(second);
  EXPECT_EQ(std::tuple(wait.outlook, wait.asked, wait.used, wait.allowed),
            std::tuple(Outlook::not_now, 8U, 8U, 12U));
  EXPECT_EQ(cluster.state(cluster.submit(job().tasks(8), kBob)), running);
  cluster.finish(first);
  EXPECT_EQ(cluster.state(second), running);
}

TEST_F(Institute, SmallJobsCannotKeepALimitUsedUpForEver) {
  limit_normal({.total = at_most(Resource::Kind::cpu, 4)});
  cluster.submit(job().minutes(5));
  const JobId large = cluster.submit(job().cpus(4).minutes(5));
  for (int count = 0; count < 6; ++count) {
    cluster.submit(job().minutes(5));
    cluster.pass(2min);
  }
  EXPECT_TRUE(cluster.record(large).run);
}

TEST_F(Institute, ALimitOnNodesCountsEachOnce) {
  limit_normal({.per_user = at_most(Resource::Kind::node, 1)});
  cluster.submit(job().array(1, 6));
  EXPECT_EQ(cluster.in_state(running).size(), 4U);
}

TEST_F(Institute, EachTaskOfAnArrayCountsAsSubmitted) {
  limit_normal({.per_user = {.submitted_jobs = 5}});
  EXPECT_EQ(cluster.refused(job().array(1, 6)).rejections[0].outlook, Outlook::never);
  const JobId array = cluster.submit(job().array(1, 5));
  cluster.restart();
  EXPECT_EQ(cluster.refused(job()).rejections[0].outlook, Outlook::not_now);
  cluster.finish(cluster.task(array, 1));
  EXPECT_EQ(cluster.state(cluster.submit(job())), running);
}

TEST_F(Institute, AUserCannotUpdateAJobPastALimit) {
  limit_normal({.time = 1h, .per_job = {{{Resource::Kind::cpu}, 2}}});
  const JobId held = cluster.submit(job().with([](auto& r) { r.hold = true; }));
  EXPECT_EQ(cluster.change({held}, change::Update{.tasks = 3}), Cause::policy_limit);
  EXPECT_EQ(cluster.change({held}, change::Update{.account = "biology"}), Cause::not_a_member);
  EXPECT_EQ(cluster.change({held}, change::Update{.tasks = 3}, UserId::root), std::nullopt);
  EXPECT_EQ(cluster.change({held}, change::Update{.tasks = 4}), Cause::policy_limit);
  cluster.change({held}, change::Release{});
  EXPECT_EQ(cluster.state(held), running);
}

TEST_F(Institute, AGrantOfSizeIsNoGrantOfLicences) {
  limit_normal({.per_job = {{{Resource::Kind::cpu}, 1}, {{Resource::Kind::licence, "tool"}, 1}}});
  const JobId held = cluster.submit(job().with([](auto& r) { r.hold = true; }));
  EXPECT_EQ(cluster.change({held}, change::Update{.tasks = 2}, UserId::root), std::nullopt);
  EXPECT_EQ(cluster.change({held}, change::Update{.licences = "tool:3"}), Cause::policy_limit);
}

TEST_F(Institute, AnAdministratorLiftsAWaitingJobsTimeLimit) {
  set({Partition{.name = "main", .all_nodes = true, .default_time = 10min}});
  const JobId held = cluster.submit(job().minutes(60).with([](auto& r) { r.hold = true; }));
  EXPECT_EQ(cluster.change({held}, change::Update{.time_limit = change::TimeLimit{}}, UserId::root),
            std::nullopt);
  cluster.change({held}, change::Release{});
  EXPECT_EQ(std::pair(cluster.state(held), cluster.record(held).time_limit().has_value()),
            std::pair(running, false));
}

TEST_F(Institute, AJobThatWaitsInADrainingPartitionCanBeChangedButNoneMovedThere) {
  set({Partition{.name = "old", .all_nodes = true}});
  const auto held_in = [&](const std::string& partition) {
    return cluster.submit(job().with([&](auto& r) {
      r.hold = true;
      r.partitions = {partition};
    }));
  };
  const JobId inside = held_in("old");
  const JobId outside = held_in("main");
  Partition draining{.name = "old", .all_nodes = true};
  draining.state = PartitionState::drain;
  set({draining});
  EXPECT_EQ(cluster.change({inside}, change::Update{.tasks = 2}), std::nullopt);
  EXPECT_EQ(cluster.change({outside}, change::Update{.partitions = {"old"}}), Cause::partition_closed);
}

TEST_F(Institute, RequeueingIsNoWayPastALimitOnSubmittedJobs) {
  limit_normal({.per_user = {.submitted_jobs = 1}});
  const JobId first = cluster.submit(job());
  cluster.finish(first);
  const JobId second = cluster.submit(job());
  EXPECT_EQ(cluster.change({first}, change::Requeue{}), Cause::policy_limit);
  EXPECT_EQ(cluster.change({second}, change::Requeue{}), std::nullopt);
}

TEST_F(Institute, AFormerMembersJobRunsAsItIsAndOnlyOnce) {
  const JobId held = cluster.submit(job().minutes(10).with([](auto& r) { r.hold = true; }));
  set({Membership{.account = "physics", .name = "alice", .until = cluster.now()}});
  EXPECT_EQ(cluster.change({held}, change::Update{.tasks = 4}), Cause::membership_expired);
  EXPECT_EQ(cluster.change({held}, change::Update{.name = "last"}), std::nullopt);
  cluster.change({held}, change::Release{});
  EXPECT_EQ(cluster.state(held), running);
  EXPECT_EQ(cluster.change({held}, change::Requeue{}), Cause::membership_expired);
}

TEST_F(Institute, AJobWhoseQosTheFileHasDroppedWaitsUntilItIsMoved) {
  Site declared = site();
  declared.qos = {{.name = "old", .line = 3}};
  declared.accounts[0].entitlement.qos = {"old", "new"};
  cluster.reconfigure(declared);
  const JobId blocker = cluster.submit(job().tasks(16));
  const JobId stranded = cluster.submit(job().qos("old"));
  declared.qos[0].name = "new";
  cluster.reconfigure(declared);
  cluster.finish(blocker);
  EXPECT_EQ(cluster.reason(stranded), Cause::unknown_qos);
  cluster.change({stranded}, change::Update{.qos = "new"});
  EXPECT_EQ(cluster.state(stranded), running);
}

TEST_F(Institute, AJobBehindOneThatWaitsForALimitSaysSo) {
  limit_normal({.total = at_most(Resource::Kind::cpu, 8)});
  cluster.submit(job().tasks(6).minutes(10));
  cluster.submit(job().tasks(8).minutes(10));
  cluster.finish(cluster.submit(job().minutes(5)));
  EXPECT_EQ(cluster.reason(cluster.submit(job().minutes(50))), Cause::priority);
}

TEST_F(Institute, ABlockedUsersJobsWaitUntilThatIsLifted) {
  const JobId first = cluster.submit(job().tasks(16));
  const JobId second = cluster.submit(job());
  set({User{.name = "alice", .blocked = "rude"}});
  EXPECT_EQ(cluster.refused(job()).rejections[0].subject, "rude");
  cluster.finish(first);
  EXPECT_EQ(cluster.reason(second), Cause::user_blocked);
  set({User{.name = "alice"}});
  EXPECT_EQ(cluster.state(second), running);
}

TEST_F(Institute, LicencesArePlannedForLikeNodes) {
  cluster.submit(job().licences("tool:2").minutes(60));
  const JobId all = cluster.submit(job().licences("tool:3").minutes(60));
  EXPECT_EQ(cluster.reason(all), Cause::licences_busy);
  EXPECT_EQ(cluster.state(cluster.submit(job().licences("tool").minutes(90))), pending);
  EXPECT_EQ(cluster.state(cluster.submit(job().licences("tool").minutes(30))), running);
  EXPECT_EQ(cluster.refused(job().licences("tool:4")).rejections[0].cause, Cause::licence_count);
  cluster.pass(61min);
  EXPECT_EQ(cluster.in_state(running), std::vector{all});
}

TEST_F(Institute, UsageHalvesWithEachHalfLifeAndOutlastsARestart) {
  const JobId id = cluster.submit(job().cpus(4));
  cluster.pass(100s);
  cluster.finish(id);
  EXPECT_NEAR(cluster.share("physics", "alice").usage, 400, 0.1);
  cluster.restart();
  cluster.pass(14 * 24h);
  EXPECT_NEAR(cluster.share("science").usage, 100, 0.1);
}

TEST_F(Institute, AnAccountsUseCountsAgainstAllItsMembers) {
  constexpr UserId kIdle{1002};
  cluster.introduce(kIdle, "idle");
  set({Membership{"physics", "idle"}});
  cluster.submit(job().cpus(3).minutes(10));
  cluster.submit(job().minutes(10), kBob);
  cluster.pass(1h);
  EXPECT_NEAR(cluster.share("physics").level, 0.5 / 0.75, 1e-6);
  EXPECT_GT(cluster.share("biology", "bob").factor, cluster.share("physics", "idle").factor);
  EXPECT_GT(cluster.share("physics", "idle").factor, cluster.share("physics", "alice").factor);
}

TEST_F(Institute, ARefusedAmendmentChangesNothing) {
  cluster.submit(job());
  const Qos harmless{.name = "extra"};
  const std::vector<std::pair<Amendment, Cause>> cases{
      {Account{.name = "science", .parent = "root"}, Cause::declared_in_file},
      {Account{.name = "physics", .parent = "physics"}, Cause::contradiction},
      {Membership{"nowhere", "alice"}, Cause::unknown_account},
      {Qos{.name = "normal", .preempts = {"normal"}}, Cause::contradiction},
      {Partition{.name = "p", .nodes = {"n9"}}, Cause::unknown_node},
      {Removal{{Object::account, "physics"}}, Cause::in_use},
      {Removal{{Object::partition, "main"}}, Cause::in_use},
  };
  const std::uint64_t revision = cluster.core().site().revision;
  for (const auto& [amendment, cause] : cases) EXPECT_EQ(cluster.amend({harmless, amendment}), cause);
  EXPECT_EQ(cluster.amend({harmless}, kAlice), Cause::access_denied);
  EXPECT_EQ(cluster.core().amend(cluster.now(), UserId::root, revision - 1, {harmless}, {}).value().cause,
            Cause::stale_revision);
  EXPECT_EQ(cluster.core().site().revision, revision);
  EXPECT_EQ(cluster.policy_changes().size(), 1U);
}

TEST_F(Institute, AReservationAvoidsRunningJobsAndServesItsUsers) {
  cluster.submit(job().cpus(4).minutes(120));
  Reservation course{.name = "course",
                     .nodes = {"n1"},
                     .start = cluster.now() + 1h,
                     .end = cluster.now() + 2h,
                     .accounts = {"biology"}};
  EXPECT_EQ(cluster.amend({course}), Cause::nodes_busy);
  course.nodes.clear();
  course.node_count = 3;
  set({course});
  EXPECT_EQ(cluster.core().site().reservations.at(0).nodes, (Names{"n2", "n3", "n4"}));
  EXPECT_EQ(cluster.refused(job().reservation("course")).rejections[0].cause, Cause::reservation_denied);

  const JobId lesson = cluster.submit(job().reservation("course"), kBob);
  const JobId guest = cluster.submit(job().minutes(90));
  EXPECT_EQ(cluster.reason(lesson), Cause::reservation_not_open);
  cluster.pass(61min);
  EXPECT_EQ(std::pair(cluster.state(lesson), cluster.state(guest)), std::pair(running, pending));
  cluster.pass(1h);
  EXPECT_EQ(std::pair(cluster.state(lesson), cluster.state(guest)), std::pair(timeout, running));
  EXPECT_TRUE(cluster.core().site().reservations.empty());
}

TEST_F(Institute, AJobStartsInAReservationThatAnotherFollows) {
  const Instant change_over = cluster.now() + 5min;
  set({Reservation{
           .name = "own", .nodes = {"n1"}, .start = cluster.now(), .end = change_over, .users = {"alice"}},
       Reservation{
           .name = "nightly", .nodes = {"n1"}, .weekly = WeeklyHours{0x7f, 5min, 1h}, .maintenance = true}});
  const JobId id = cluster.submit(job().reservation("own"));
  EXPECT_LT(cluster.record(id).due().value(), change_over);
}

TEST_F(Institute, AGpuInUseKeepsItsNumber) {
  Site declared = site();
  declared.nodes[0].gpus = {"a", "a"};
  declared.nodes[0].gpu_devices = {"/dev/first", "/dev/second"};
  cluster.reconfigure(declared);
  const JobId id = cluster.submit(job().gpus(1));
  declared.nodes[0].gpus = {"a"};
  declared.nodes[0].gpu_devices = {"/dev/second"};
  EXPECT_EQ(cluster.reconfigure(declared), Cause::in_use);
  cluster.finish(id);
  EXPECT_EQ(cluster.reconfigure(declared), std::nullopt);
  EXPECT_EQ(cluster.refused(job().gpus(1, "A")).choices, Names{"a"});
}

TEST(Policy, AUserInNoAccountHasOnlyTheDefaultQos) {
  TestCluster cluster{nodes(1, 2)};
  cluster.amend({Qos{.name = "high"}});
  EXPECT_EQ(cluster.state(cluster.submit(job().qos("high"))), running);
  cluster.amend({Account{.name = "lab", .parent = "root"}});
  EXPECT_EQ(cluster.refused(job().qos("high")).rejections[0].cause, Cause::qos_not_granted);
  EXPECT_EQ(cluster.state(cluster.submit(job())), running);
}

TEST(Policy, EndingsDoNotKeepAPassFromTheEndOfALongQueue) {
  Site site = nodes(1, 2);
  site.nodes[0].memory_mib = 10'000;
  site.qos = {{.name = "none", .limits = {.total = {.running_jobs = 1}}}};
  TestCluster cluster{site};
  core::Core& core = cluster.core();
  for (std::uint64_t mib = 1; mib <= 2100; ++mib)
    ASSERT_TRUE(core.submit(cluster.now(), {kAlice}, job().qos("none").memory(mib).request));
  const JobId last = core.submit(cluster.now(), {kBob}, job().request).value().submission->id;
  for (int pass = 0; pass < 3; ++pass) {
    // Like an ending, this outdates the plan.
    core.hear(cluster.now(), {"n1", report::Hello{"first boot"}});
    std::ignore = core.advance(cluster.now());
  }
  EXPECT_EQ(core.job(last)->state, running);
}

TEST_F(Institute, ANodeThatTheFileLosesKeepsItsJobAndGetsNoMore) {
  const JobId last = cluster.submit(job().with([](auto& r) { r.resources.required_nodes = {"n4"}; }));
  Site smaller = site();
  smaller.nodes.pop_back();
  std::erase(smaller.partitions[0].nodes, "n4");
  EXPECT_EQ(cluster.reconfigure(smaller), std::nullopt);
  cluster.restart();
  EXPECT_EQ(cluster.refused(job().nodes(4)).rejections[0].allowed, 3U);
  cluster.finish(last);
  EXPECT_EQ(cluster.state(last), completed);
}

}  // namespace
}  // namespace allot::test
