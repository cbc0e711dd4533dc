// Replays through the real core, against the textbook's policies written out on one pool.
#include "sim/replay.h"

#include <gtest/gtest.h>

#include <random>

#include "sim/measures.h"

namespace allot::sim {
namespace {

using namespace std::chrono_literals;
using enum SchedulingPolicy;

constexpr std::uint32_t kProcessors = 16;

TraceJob job(Trace& trace, Seconds submitted, std::uint32_t cpus, Seconds run, Seconds limit) {
  return {.submitted = Instant{submitted},
          .run = run,
          .limit = limit,
          .cpus = cpus,
          .resources = trace.resources.add({.tasks = cpus})};
}

Trace random_trace(unsigned seed) {
  std::mt19937 random{seed};
  Trace trace;
  Seconds time{0};
  for (int count = 0; count < 300; ++count) {
    time += Seconds{random() % 3 == 0 ? 0 : random() % 900};
    const Seconds limit = Minutes{10 << (random() % 4)};
    const auto cpus =
        static_cast<std::uint32_t>(1 + (random() % 2 == 0 ? random() % 2 : random() % kProcessors));
    TraceJob each = job(trace, time, cpus, Seconds{1 + (random() % 3000)}, limit);
    each.user = trace.users.add(std::to_string(random() % 3));
    trace.add(each);
  }
  return trace;
}

Replay replay_on(const Trace& trace, const Scenario& scenario) {
  std::atomic<std::uint64_t> progress = 0;
  return replay(trace, scenario, progress);
}

std::vector<Instant> starts_under(const Trace& trace, SchedulingPolicy policy) {
  std::vector<Instant> starts;
  for (const Fate& fate : replay_on(trace, Scenario::pool(kProcessors).under(policy)).fates)
    starts.push_back(fate.start);
  return starts;
}

// Second by second, with no index to get wrong.
class Textbook {
 public:
  Textbook(const Trace& trace, bool backfills)
      : jobs_(trace.jobs), backfills_(backfills), starts_(jobs_.size()) {}

  std::vector<Instant> starts() && {
    std::size_t next = 0;
    for (; next < jobs_.size() || !waiting_.empty(); now_ += 1s) {
      const std::size_t before = next;
      const auto ended =
          std::erase_if(running_, [&](std::size_t i) { return starts_[i] + jobs_[i].run <= now_; });
      while (next < jobs_.size() && jobs_[next].submitted <= now_) waiting_.push_back(next++);
      if (ended > 0 || next > before) pass();
    }
    return starts_;
  }

 private:
  [[nodiscard]] std::uint32_t free_at(Instant time) const {
    std::uint32_t free = kProcessors;
    for (const std::size_t i : running_) free -= starts_[i] + *jobs_[i].limit > time ? jobs_[i].cpus : 0;
    return free;
  }

  [[nodiscard]] Instant shadow_of(const TraceJob& job) const {
    Instant shadow = Instant::max();
    for (const std::size_t i : running_) {
      const Instant end = starts_[i] + *jobs_[i].limit;
      if (free_at(end) >= job.cpus) shadow = std::min(shadow, end);
    }
    return shadow;
  }

  void pass() {
    const TraceJob* blocked = nullptr;
    Instant shadow;
    for (const std::size_t i : std::exchange(waiting_, {})) {
      const TraceJob& job = jobs_[i];
      const bool is_harmless =
          blocked == nullptr ||
          (backfills_ && (now_ + *job.limit <= shadow || job.cpus + blocked->cpus <= free_at(shadow)));
      if (is_harmless && job.cpus <= free_at(now_)) {
        starts_[i] = now_;
        running_.push_back(i);
        continue;
      }
      waiting_.push_back(i);
      if (blocked == nullptr) std::tie(blocked, shadow) = std::pair{&job, shadow_of(job)};
    }
  }

  const std::vector<TraceJob>& jobs_;
  bool backfills_;
  std::vector<Instant> starts_;
  std::vector<std::size_t> waiting_;
  std::vector<std::size_t> running_;
  Instant now_;
};

TEST(Replay, EveryStartUnderEasyAndFcfsIsTheTextbooks) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    const Trace trace = random_trace(seed);
    EXPECT_EQ(starts_under(trace, easy), Textbook(trace, true).starts()) << "seed " << seed;
    EXPECT_EQ(starts_under(trace, fcfs), Textbook(trace, false).starts()) << "seed " << seed;
    EXPECT_NE(starts_under(trace, easy), starts_under(trace, fcfs));
  }
}

TEST(Replay, NoPolicyKnowsARunTimeBeforeTheJobEnds) {
  const Trace trace = random_trace(1);
  for (const SchedulingPolicy policy : {predictive, conservative}) {
    const auto starts = starts_under(trace, policy);
    const Instant middle = starts[starts.size() / 2];
    Trace other = trace;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      if (starts[i] + other.jobs[i].run > middle) other.jobs[i].run = *other.jobs[i].limit;
    }
    const auto changed = starts_under(other, policy);
    EXPECT_NE(changed, starts);
    for (std::size_t i = 0; i < starts.size(); ++i)
      EXPECT_TRUE(starts[i] > middle || changed[i] == starts[i]);
  }
}

TEST(Replay, TheFiguresOfThreeJobs) {
  Trace trace;
  trace.add(job(trace, 0s, 16, 100s, 600s));
  trace.add(job(trace, 10s, 8, 5s, 60s));
  trace.add(job(trace, 20s, 16, 95s, 120s));
  trace.add(job(trace, 20s, 17, 95s, 120s));
  const Replay replayed = replay_on(trace, Scenario::pool(kProcessors));
  EXPECT_EQ(replayed.skipped, (Skipped{{Skip::too_wide, 1}}));
  const Measures measures = measure(trace, replayed, kProcessors);
  EXPECT_EQ(measures.overall.jobs, 3U);
  EXPECT_DOUBLE_EQ(measures.overall.mean_s, (90 + 85) / 3.0);
  EXPECT_DOUBLE_EQ(measures.overall.p99_s, 90);
  EXPECT_DOUBLE_EQ(measures.overall.mean_bounded_slowdown, (1 + 9.5 + (180 / 95.0)) / 3);
  EXPECT_DOUBLE_EQ(measures.utilisation, 197.5 / 200);
  EXPECT_DOUBLE_EQ(measures.forecast_error_s, 500);
  EXPECT_EQ(measures.by_size.at({5, 16}).jobs, 3U);
  const Course course = course_of(replayed, kProcessors, {Instant{}, Instant{200s}}, 2);
  EXPECT_EQ(course.use, (std::vector<std::optional<double>>{1, 0.975}));
  EXPECT_FALSE(course.mean_wait_s[1]);
}

Site two_nodes() {
  return {.name = "two",
          .nodes = {{.name = "n1", .cores_per_socket = 4, .memory_mib = 4000},
                    {.name = "n2", .cores_per_socket = 4, .memory_mib = 4000}},
          .partitions = {{.name = "main", .max_time = 60min, .all_nodes = true}},
          .time_zone = "UTC"};
}

TEST(Replay, UnderALowerLimitAJobAsksForLessUnlessItNeedsMore) {
  Trace trace;
  trace.add(job(trace, 0s, 8, 30min, 2h));
  trace.add(job(trace, 0s, 1, 90min, 2h));
  trace.add(job(trace, 0s, 9, 1min, 1min));
  const Replay replayed = replay_on(trace, Scenario::of("two", two_nodes()));
  ASSERT_EQ(replayed.fates.size(), 1U);
  EXPECT_EQ(replayed.fates[0].end, Instant{30min});
  EXPECT_EQ(replayed.changed_on_advice, 1U);
  EXPECT_EQ(replayed.skipped, (Skipped{{Skip::too_wide, 1}, {Skip::too_long, 1}}));
}

TEST(Replay, APreemptedJobRunsAgainFromItsBeginning) {
  Site site = two_nodes();
  site.partitions[0].preempt_mode = PreemptMode::requeue;
  site.partitions.push_back({.name = "owners", .all_nodes = true, .tier = 2});
  Trace trace;
  trace.add(job(trace, 0s, 8, 30min, 1h));
  trace.add(job(trace, 10min, 8, 5min, 1h));
  trace.jobs[1].partition = trace.names.add("owners");
  const Replay replayed = replay_on(trace, Scenario::of("two", site));
  EXPECT_EQ(replayed.preemptions, 1U);
  EXPECT_EQ(replayed.fates.at(0).end, Instant{45min});
  EXPECT_EQ(replayed.fates.at(1).wait(), 0s);
}

TEST(Replay, ItEndsThoughAJobCanNeverStart) {
  Site site = two_nodes();
  site.partitions[0].state = PartitionState::down;
  site.priority.emplace();
  Trace trace;
  trace.add(job(trace, 0s, 1, 1min, 1h));
  EXPECT_EQ(replay_on(trace, Scenario::of("two", site)).skipped, (Skipped{{Skip::never_started, 1}}));
}

}  // namespace
}  // namespace allot::sim
