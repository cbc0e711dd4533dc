// What happens to a job after it is admitted: dependencies, changes, endings and steps.
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using enum JobState;
using Kind = Condition::Kind;

TEST(Dependencies, EachKindJudgesAFailure) {
  TestCluster cluster{nodes(1, 8)};
  const JobId first = cluster.submit(job());
  const JobId on_start = cluster.submit(job().after(Kind::after, first));
  const JobId on_end = cluster.submit(job().after(Kind::after_any, first));
  const JobId on_success = cluster.submit(job().after(Kind::after_ok, first));
  const JobId on_failure = cluster.submit(job().after(Kind::after_not_ok, first));
  EXPECT_EQ(cluster.in_state(running), (std::vector{first, on_start}));
  EXPECT_EQ(cluster.reason(on_end), Cause::dependency);
  cluster.finish(first, {.code = 3});
  EXPECT_EQ(cluster.in_state(running), (std::vector{on_start, on_end, on_failure}));
  EXPECT_EQ(cluster.reason(on_success), Cause::dependency_failed);
}

TEST(Dependencies, AnyOneSufficesWithAQuestionMark) {
  TestCluster cluster{nodes(1, 8)};
  const JobId bad = cluster.submit(job());
  const JobId good = cluster.submit(job());
  const JobId either =
      cluster.submit(job().after(Kind::after_ok, bad).after(Kind::after_ok, good).with([](auto& r) {
        r.dependency.any_suffices = true;
      }));
  cluster.finish(bad, {.code = 1});
  EXPECT_EQ(cluster.reason(either), Cause::dependency);
  cluster.finish(good);
  EXPECT_EQ(cluster.state(either), running);
}

TEST(Dependencies, AfterCanAddADelay) {
  TestCluster cluster{nodes(1, 2)};
  const JobId first = cluster.submit(job());
  const JobId second = cluster.submit(
      job().after(Kind::after, first).with([](auto& r) { r.dependency.conditions[0].delay = 10min; }));
  cluster.pass(1h);
  EXPECT_EQ(cluster.record(second).run->start, kDawn + 10min);
}

TEST(Dependencies, AfterCorrespondingGoesTaskByTask) {
  TestCluster cluster{nodes(1, 8)};
  const JobId first = cluster.submit(job().array(0, 2));
  const JobId second = cluster.submit(job().array(0, 2).after(Kind::after_corresponding, first));
  cluster.finish(cluster.task(first, 1));
  cluster.finish(cluster.task(first, 2), {.code = 1});
  EXPECT_EQ(cluster.reason(cluster.task(second, 0)), Cause::dependency);
  EXPECT_EQ(cluster.state(cluster.task(second, 1)), running);
  EXPECT_EQ(cluster.reason(cluster.task(second, 2)), Cause::dependency_failed);
}

TEST(Dependencies, AnArrayRemembersAFailureAfterItsRecordHasExpired) {
  TestCluster cluster{nodes(1, 8)};
  const JobId array = cluster.submit(job().array(0, 1));
  const JobId after = cluster.submit(job().after(Kind::after_ok, array));
  cluster.finish(cluster.task(array, 0), {.code = 1});
  cluster.pass(1h);
  EXPECT_EQ(cluster.core().job(cluster.task(array, 0)), nullptr);
  cluster.finish(cluster.task(array, 1));
  EXPECT_EQ(cluster.reason(after), Cause::dependency_failed);
}

TEST(Dependencies, SingletonsOfOneUserAndNameRunInTurn) {
  TestCluster cluster{nodes(1, 8)};
  const Ask singleton = job().after(Kind::singleton, JobId{});
  const JobId first = cluster.submit(singleton);
  const JobId second = cluster.submit(singleton);
  const JobId third = cluster.submit(singleton);
  const JobId other = cluster.submit(singleton, kBob);
  EXPECT_EQ(cluster.in_state(running), (std::vector{first, other}));
  cluster.finish(first);
  EXPECT_EQ(cluster.state(second), running);
  EXPECT_EQ(cluster.reason(third), Cause::dependency);
}

TEST(Dependencies, ASingletonGoesFirstWhenALaterNamesakeIsRequeued) {
  TestCluster cluster{nodes(1, 8)};
  const JobId gate = cluster.submit(job(), kBob);
  const JobId later = cluster.submit(job().after(Kind::after_any, gate));
  const JobId runner = cluster.submit(job());
  const change::Update as_singleton{.dependency = Dependency{{{Kind::singleton}}}};
  EXPECT_FALSE(cluster.change({later}, as_singleton));
  EXPECT_EQ(cluster.reason(later), Cause::dependency);
  EXPECT_FALSE(cluster.change({runner}, change::Requeue{.hold = true}));
  EXPECT_EQ(cluster.state(later), running);
}

TEST(Dependencies, AfterCorrespondingToOneTaskWaitsForThatTask) {
  TestCluster cluster{nodes(1, 8)};
  const JobId task = cluster.task(cluster.submit(job().array(0, 1)), 0);
  const JobId after = cluster.submit(job().after(Kind::after_corresponding, task));
  cluster.finish(task);
  EXPECT_EQ(cluster.state(after), running);
}

TEST(Dependencies, ALongChainOfCancellationsDoesNotOverflowTheStack) {
  core::Core core{{nodes(1, 1)}, Calendar::utc(), {}, JobId{1}};
  constexpr std::uint32_t kLength = 20'000;
  ASSERT_TRUE(core.submit(kDawn, {kAlice}, job().request));
  for (std::uint32_t id = 1; id < kLength; ++id) {
    Ask link = job().after(Kind::after_ok, JobId{id});
    link.request.cancel_on_failed_dependency = true;
    ASSERT_TRUE(core.submit(kDawn, {kAlice}, link.request));
  }
  EXPECT_EQ(core.advance(kDawn).journal.jobs.size(), kLength);
  EXPECT_EQ(core.change(kDawn, kAlice, {.jobs = {{JobId{1}}}}, change::Cancel{}).size(), 1U);
  EXPECT_EQ(core.advance(kDawn).journal.jobs.size(), kLength);
  EXPECT_EQ(core.census().pending_tasks, 0U);
}

TEST(Changes, AnUpdateCannotMakeACircleOrAnImpossibleJob) {
  TestCluster cluster{nodes(1, 2)};
  const JobId first = cluster.submit(job().with([](auto& r) { r.hold = true; }));
  const JobId second = cluster.submit(job().after(Kind::after_ok, first));
  EXPECT_EQ(cluster.change({first}, change::Update{.dependency = Dependency{{{Kind::after_ok, second}}}}),
            Cause::circular_dependency);
  EXPECT_EQ(cluster.change({first}, change::Update{.cpus_per_task = 3}), Cause::cpus_per_task);
  EXPECT_FALSE(cluster.change({second}, change::Update{.dependency = Dependency{}}));
  EXPECT_EQ(cluster.state(second), running);
}

TEST(Changes, AreForTheOwnerAndAdministrators) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = cluster.submit(job().minutes(10));
  for (const JobChange& attempt :
       std::vector<JobChange>{change::Cancel{}, change::Signal{10}, change::PutOnHold{}, change::Release{},
                              change::Requeue{}, change::Suspend{}, change::Update{.name = "x"}}) {
    EXPECT_EQ(cluster.change({id}, attempt, kBob), Cause::access_denied);
  }
  EXPECT_EQ(cluster.core().create_step(kDawn, kBob, id, {}, 0).error().cause, Cause::access_denied);
  const change::Update longer{.time_limit = change::TimeLimit{.amount = 20min}};
  EXPECT_EQ(cluster.change({id}, longer), Cause::access_denied);
  EXPECT_FALSE(cluster.change({id}, longer, UserId::root));
  EXPECT_EQ(cluster.record(id).due(), kDawn + 20min);

  const JobId waiting = cluster.submit(job().minutes(10));
  EXPECT_FALSE(cluster.change({waiting}, longer));
  EXPECT_EQ(cluster.record(waiting).time_limit(), 20min);
}

TEST(Changes, AnOwnerCannotLiftAnAdministratorsHold) {
  TestCluster cluster{nodes(1, 1)};
  cluster.submit(job());
  const JobId id = cluster.submit(job());
  EXPECT_FALSE(cluster.change({id}, change::PutOnHold{}, UserId::root));
  EXPECT_FALSE(cluster.change({id}, change::PutOnHold{.owner_may_release = true}));
  EXPECT_EQ(cluster.change({id}, change::Release{}), Cause::access_denied);
  EXPECT_EQ(cluster.reason(id), Cause::held_by_admin);
}

TEST(Runs, SuspensionFreesCpusAndStopsTheClock) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = cluster.submit(job().minutes(10).memory(500));
  const JobId guest = cluster.submit(job().memory(500));
  cluster.pass(4min);
  EXPECT_FALSE(cluster.change({id}, change::Suspend{}, UserId::root));
  cluster.pass(1h);
  cluster.finish(guest);
  EXPECT_FALSE(cluster.change({id}, change::Resume{}, UserId::root));
  EXPECT_EQ(cluster.record(id).due(), cluster.now() + 6min);
  cluster.pass(6min + 1s);
  EXPECT_EQ(cluster.state(id), timeout);
}

TEST(Runs, ARequeuedJobStartsAgainOnlyOnceItsProcessesAreGone) {
  TestCluster cluster{nodes(1, 4)};
  cluster.prompt_nodes = false;
  const JobId id = cluster.submit(job());
  EXPECT_FALSE(cluster.change({id}, change::Requeue{}));
  EXPECT_TRUE(cluster.record(id).completing());
  cluster.finish(id, {.signal = 15}, Ending::stopped);
  EXPECT_EQ(cluster.state(id), running);
  EXPECT_EQ(cluster.record(id).attempt, 1U);
  cluster.hear({"n1", report::RunEnded{{id, 0}, cluster.now()}});
  EXPECT_EQ(cluster.state(id), running);
}

TEST(Runs, AJobThatEndedInTimeUnheardKeepsItsTrueEnding) {
  TestCluster cluster{nodes(1, 1)};
  cluster.prompt_nodes = false;
  const JobId id = cluster.submit(job().minutes(1));
  cluster.pass(1h);
  cluster.hear({"n1", report::RunEnded{{id}, kDawn + 30s, Ending::exited, {.code = 7}}});
  EXPECT_EQ(cluster.state(id), failed);
  EXPECT_EQ(cluster.record(id).outcome->exit.code, 7);
  EXPECT_EQ(cluster.record(id).elapsed(cluster.now()), 30s);
}

TEST(Runs, ARebootRequeuesOnlyTheJobsThatAllowIt) {
  TestCluster cluster{nodes(1, 2)};
  const JobId again = cluster.submit(job());
  const JobId once = cluster.submit(job().with([](auto& r) { r.requeue = false; }));
  cluster.hear({"n1", report::Hello{"second boot"}});
  EXPECT_EQ(cluster.record(again).attempt, 1U);
  EXPECT_EQ(cluster.state(again), running);
  EXPECT_EQ(cluster.state(once), node_fail);
}

TEST(Runs, ARebootThatIsReportedAfterARestartStillRequeues) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = cluster.submit(job());
  cluster.restart();
  cluster.finish(id, {}, Ending::rebooted);
  EXPECT_EQ(cluster.record(id).attempt, 1U);
  EXPECT_EQ(cluster.state(id), running);
}

TEST(Runs, ANodeThatCannotStartJobsRestsAndLosesNone) {
  TestCluster cluster{nodes(1, 1)};
  const JobId id = cluster.submit(job().with([](auto& r) { r.requeue = false; }));
  const JobId behind = cluster.submit(job());
  cluster.finish(id, {.code = 1}, Ending::node_fault);
  EXPECT_EQ(cluster.reason(id), Cause::nodes_unavailable);
  EXPECT_EQ(cluster.state(behind), pending);
  cluster.restart();
  cluster.pass(30s);
  EXPECT_EQ(cluster.state(id), running);

  cluster.finish(id, {.code = 1}, Ending::node_fault);
  cluster.set_node("n1", Availability::drained);
  cluster.pass(1h);
  EXPECT_EQ(cluster.state(id), pending);
}

TEST(Arrays, TheWorstEndingIsFoundAgainAfterARequeue) {
  TestCluster cluster{nodes(1, 3)};
  const JobId array = cluster.submit(job().array(0, 2));
  cluster.finish(cluster.task(array, 0), {.code = 3});
  cluster.finish(cluster.task(array, 1), {.code = 9});
  EXPECT_FALSE(cluster.change({array, IndexSet::of({1})}, change::Requeue{}));
  cluster.finish(cluster.task(array, 1));
  cluster.finish(cluster.task(array, 2));
  EXPECT_EQ(cluster.core().final_record(array)->outcome->exit.code, 3);
}

TEST(Arrays, TasksCancelledInBulkAreJudgedOneByOne) {
  TestCluster cluster{nodes(1, 1)};
  const JobId array = cluster.submit(job().array(0, 999));
  EXPECT_FALSE(cluster.change({array, IndexSet::range(100, 999, 2)}, change::Cancel{}));
  const auto follower_of = [&](std::uint32_t task) {
    return cluster.reason(cluster.submit(job().after(Condition::Kind::after_ok, array, task)));
  };
  EXPECT_EQ(follower_of(500), Cause::dependency_failed);
  EXPECT_EQ(follower_of(501), Cause::dependency);
  EXPECT_FALSE(cluster.change({array, IndexSet::of({500})}, change::Requeue{}));
  EXPECT_EQ(follower_of(500), Cause::dependency);
  EXPECT_EQ(follower_of(502), Cause::dependency_failed);
}

TEST(Arrays, AChangeThatWouldShredTheWaitingTasksIsRefused) {
  TestCluster cluster{nodes(1, 1)};
  const JobId array = cluster.submit(job().array(0, 999'999).with([](auto& r) { r.hold = true; }));
  EXPECT_EQ(cluster.change({array, IndexSet::range(0, 999'999, 3)}, change::Cancel{}), Cause::over_limit);
  EXPECT_FALSE(cluster.change({array, IndexSet::range(0, 999'999, 2)}, change::Cancel{}));
  EXPECT_EQ(cluster.core().census().pending_tasks, 500'000U);
}

TEST(Dependencies, ATaskThatTheArrayNeverHadIsJudgedWithTheArray) {
  TestCluster cluster{nodes(1, 2)};
  const JobId array = cluster.submit(job().array(0, 0));
  const JobId follower = cluster.submit(job().after(Condition::Kind::after_ok, array, 9));
  cluster.finish(cluster.task(array, 0));
  EXPECT_EQ(cluster.state(follower), running);
}

TEST(Dependencies, ALongListIsMetByItsLastJobAndNoSooner) {
  TestCluster cluster{nodes(1, 201)};
  std::vector<JobId> firsts(200);
  Ask gather = job();
  for (JobId& id : firsts) gather.after(Condition::Kind::after_ok, id = cluster.submit(job()));
  const JobId last = cluster.submit(gather);
  for (const JobId id : firsts) {
    ASSERT_EQ(cluster.reason(last), Cause::dependency);
    if (id == firsts[5]) cluster.restart();
    cluster.finish(id);
  }
  EXPECT_EQ(cluster.state(last), running);
}

TEST(Runs, ANodeThatIsSetDownLosesItsJobsToOthers) {
  TestCluster cluster{nodes(2, 1)};
  const JobId id = cluster.submit(job());
  cluster.set_node("n1", Availability::down);
  EXPECT_EQ(cluster.record(id).run->placement[0].node, "n2");
}

TEST(Steps, ExactStepsShareTheCpusAndTheNextWaits) {
  TestCluster cluster{nodes(1, 4)};
  const JobId id = cluster.submit(job().tasks(4));
  const StepRequest half{.tasks = 2, .exact = true};
  const auto first = cluster.start_step(id, half);
  EXPECT_EQ(cluster.start_step(id, half)->placement[0].cpus.to_string(), "2-3");
  EXPECT_EQ(cluster.start_step(id, half).error().cause, Cause::step_must_wait);
  EXPECT_TRUE(cluster.start_step(id, {.tasks = 4, .overlap = true}));
  EXPECT_EQ(cluster.start_step(id, {.tasks = 5}).error().cause, Cause::task_count);
  cluster.finish(*first, {.code = 2});
  EXPECT_EQ(cluster.saved(*first).state, failed);
  EXPECT_EQ(cluster.start_step(id, half)->placement[0].cpus.to_string(), "0-1");
  cluster.finish(id);
  EXPECT_EQ(cluster.state(id), completed);
  EXPECT_EQ(cluster.record(id).outcome->derived.code, 2);
}

TEST(Steps, ARepeatedRequestGivesTheSameStepEvenAfterARestart) {
  TestCluster cluster{nodes(2, 2)};
  const JobId id = cluster.submit(job().nodes(2));
  const auto step = cluster.core().create_step(kDawn, kAlice, id, {}, 77);
  EXPECT_EQ(step->placement.size(), 2U);
  cluster.pass(1s);
  cluster.restart();
  EXPECT_TRUE(std::holds_alternative<order::GrantStep>(cluster.orders().back().body));
  EXPECT_EQ(cluster.core().create_step(cluster.now(), kAlice, id, {}, 77)->id, step->id);
}

}  // namespace
}  // namespace allot::test
