// Seeded workloads. TestCluster audits the core after every input; these add what only a whole run can show.
#include <random>

#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;

class Workload {
 public:
  // `restarts` must not change what happens.
  Workload(unsigned seed, bool restarts) : random_(seed), restarts_(restarts) {}

  void run(int operations) {
    for (int done = 0; done < operations; ++done) {
      act();
      if (pick(12) == 0 && restarts_) cluster.restart();
    }
  }

  // Lets every job end that can.
  void drain() {
    for (const Node& node : cluster.core().site().nodes) cluster.set_node(node.name, Availability::up);
    std::ignore = cluster.core().change(cluster.now(), UserId::root, JobFilter{}, change::Release{});
    std::ignore = cluster.core().change(cluster.now(), UserId::root, JobFilter{}, change::Resume{});
    for (cluster.pass(1h); !cluster.in_state(JobState::running).empty();) {
      cluster.finish(cluster.in_state(JobState::running).front());
    }
  }

  TestCluster cluster{nodes(3, 4)};

 private:
  std::uint32_t pick(std::size_t choices) { return static_cast<std::uint32_t>(random_() % choices); }
  JobId any_job() { return JobId{1 + pick(cluster.saved().size())}; }

  void submit() {
    Ask ask = job();
    ask.cpus(1 + pick(2));
    ask.tasks(1 + pick(6));
    if (pick(3) > 0) ask.minutes(static_cast<int>(1 + pick(20)));
    if (pick(3) == 0) ask.memory(1 + pick(4000));
    if (const auto last = pick(6); pick(4) == 0) ask.array(0, last, pick(3));
    // A controller recalls expired jobs from the store. Here they are left out.
    if (const JobId other = cluster.saved().empty() ? JobId{} : any_job(); pick(3) == 0 && is_live(other)) {
      ask.after(static_cast<Condition::Kind>(pick(6)), other);
    }
    ask.request.cancel_on_failed_dependency = true;
    cluster.submit(ask, pick(2) == 0 ? kAlice : kBob);
  }

  bool is_live(JobId id) const { return id != JobId{} && !cluster.record(id).settled(); }

  void change_one() {
    const std::vector<JobChange> changes{
        change::Cancel{},          change::PutOnHold{},
        change::Release{},         change::Requeue{},
        change::Suspend{},         change::Resume{},
        change::Update{.nice = 5}, change::Update{.time_limit = change::TimeLimit{.amount = 3min}}};
    JobSelector target{any_job()};
    if (const auto task = pick(6); pick(3) == 0) target.tasks = IndexSet::range(task, task + 1);
    const JobChange& change = changes[pick(changes.size())];
    if (is_live(target.job)) cluster.change(target, change, UserId::root);
  }

  void act() {
    const auto running = cluster.in_state(JobState::running);
    const auto choice = pick(20);
    if (choice < 6 || cluster.saved().empty()) return submit();
    if (choice < 10) return change_one();
    if (choice < 13) return cluster.pass(Seconds{pick(400)});
    if (choice < 14) {
      const auto node = "n" + std::to_string(1 + pick(3));
      return cluster.set_node(node, pick(2) == 0 ? Availability::up : static_cast<Availability>(pick(3)));
    }
    if (running.empty()) return;
    const JobId id = running[pick(running.size())];
    if (choice < 15) {
      std::ignore = cluster.start_step(id, {.tasks = 1 + pick(3), .exact = true});
    } else {
      cluster.finish(id, {.code = pick(4) == 0 ? 1 : 0});
    }
  }

  std::mt19937 random_;
  bool restarts_;
};

// Each task of each submission, with how it ended and when it last started.
using Fates = std::map<std::pair<JobId, std::uint32_t>, std::pair<JobState, Instant>>;

Fates fates_of(const TestCluster& cluster) {
  Fates fates;
  for (const auto& [id, job] : cluster.saved()) {
    for (const auto task : job->array ? job->array->tasks.values() : std::vector<std::uint32_t>{0}) {
      const std::pair fate{job->state, job->run ? job->run->start : Instant{}};
      EXPECT_TRUE(fates.emplace(std::pair{job->submission->id, task}, fate).second)
          << "a task has two records";
    }
  }
  return fates;
}

constexpr unsigned kSeeds = 20;

TEST(RandomWorkloads, LoseNoTaskAndDrainOnceTheFaultsEnd) {
  for (unsigned seed = 1; seed <= kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Workload workload{seed, true};
    workload.run(120);
    workload.drain();
    std::size_t submitted = 0;
    for (const auto& [id, job] : workload.cluster.saved()) {
      EXPECT_TRUE(job->settled()) << "job " << number(id);
      if (id == job->submission->id) submitted += job->array ? job->submission->array_span->count : 1;
    }
    EXPECT_EQ(fates_of(workload.cluster).size(), submitted);
    for (const auto& node : workload.cluster.core().nodes().records()) EXPECT_TRUE(node.timeline.empty());
  }
}

TEST(RandomWorkloads, NeverGiveOneCpuToTwoJobs) {
  for (unsigned seed = 1; seed <= kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random{seed};
    const auto up_to = [&](std::uint32_t most) { return static_cast<std::uint32_t>(1 + random() % most); };
    TestCluster cluster{nodes(2, 6)};
    for (int round = 0; round < 30; ++round) {
      const auto cpus = up_to(3);
      cluster.submit(job().cpus(cpus).memory(100).minutes(static_cast<int>(up_to(9))).tasks(12 / cpus / 2));
      cluster.pass(Seconds{up_to(200)});
      std::set<std::pair<std::string, std::uint32_t>> taken;
      for (const JobId id : cluster.in_state(JobState::running)) {
        for (const Share& share : cluster.record(id).run->placement) {
          for (const auto cpu : share.cpus.values())
            EXPECT_TRUE(cpu < 6 && taken.emplace(share.node, cpu).second);
        }
      }
    }
  }
}

TEST(RandomWorkloads, BackfillNeverDelaysTheFirstInLine) {
  for (unsigned seed = 1; seed <= kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random{seed};
    const auto any = [&] {
      Ask ask = job().tasks(static_cast<std::uint32_t>(1 + random() % 8));
      return ask.minutes(static_cast<int>(1 + random() % 30));
    };
    TestCluster cluster{nodes(2, 4)};
    JobId first = cluster.submit(any());
    while (cluster.state(first) != JobState::pending) first = cluster.submit(any());
    const Instant promised = cluster.forecast(first)->start;
    while (cluster.state(first) == JobState::pending) {
      cluster.submit(any());
      cluster.pass(1min);
    }
    // A job that is stopped at its limit takes a moment to go.
    EXPECT_LE(cluster.record(first).run->start, promised + 1s);
  }
}

TEST(RandomWorkloads, EndTheSameWithAndWithoutRestarts) {
  for (unsigned seed = 1; seed <= kSeeds && !HasFailure(); ++seed) {
    Workload steady{seed, false};
    Workload crashing{seed, true};
    for (int step = 0; step < 80; ++step) {
      steady.run(1);
      crashing.run(1);
      ASSERT_TRUE(fates_of(steady.cluster) == fates_of(crashing.cluster))
          << "seed " << seed << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace allot::test
