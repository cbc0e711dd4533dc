// fit and cost.
#include "advice/fit/fit.h"

#include <rapidcheck.h>

#include "advice/cost.h"
#include "advice/fit/amounts.h"
#include "advice/fit/likeness.h"
#include "runs.h"
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using advice::Confidence;
using Options = std::vector<std::string>;

struct Fitted {
  Options options;
  Confidence confidence;
  std::vector<std::string> notes;
};

// For the first of the runs, which is the newest.
Fitted fit_of(const std::vector<MadeUp>& runs) {
  const auto quote = [](const JobRequest& request) -> Result<advice::Quote, Refusal> {
    const std::uint32_t cpus = *request.resources.cpus_per_task;
    return advice::Quote{{.request = request, .asked = {.cpus = cpus}},
                         Forecast{kStart + (cpus > 2 ? 3h : 0h)},
                         std::nullopt,
                         {cpus, cpus}};
  };
  advice::Fitting fitting{.now = kStart, .job = runs.front().row().job, .quote = quote};
  for (const MadeUp& run : runs) fitting.runs.push_back(run.row());
  const advice::Fit fit = advice::fit(fitting);
  return {fit.options, fit.confidence, fit.notes};
}

MadeUp holding(double mib, JobState state = JobState::completed) {
  return {.state = state, .mib = [mib](int) { return mib; }};
}

TEST(Fit, AsksForTheHighestPeakAndATenth) {
  EXPECT_EQ(fit_of({holding(300)}).options, (Options{"--mem=330M", "--time=0:03:00"}));
  EXPECT_EQ(fit_of({holding(300)}).confidence, Confidence::medium);
  EXPECT_EQ(fit_of({holding(300), holding(360), holding(310)}).options[0], "--mem=400M");
  EXPECT_EQ(fit_of({holding(300), holding(360), holding(310)}).confidence, Confidence::high);
}

TEST(Fit, TakesAKilledRunAsALowerBound) {
  const MadeUp killed = holding(400, JobState::out_of_memory);
  EXPECT_EQ(fit_of({killed}).options, (Options{"--mem=2000M", "--time=1:00:00"}));
  EXPECT_EQ(fit_of({killed, holding(300)}).options[0], "--mem=2000M");
  EXPECT_EQ(fit_of({killed}).confidence, Confidence::low);
  EXPECT_EQ(fit_of({holding(1200), killed}).options[0], "--mem=1320M");
  EXPECT_EQ(fit_of({{.state = JobState::timeout, .seconds = 120, .limit_minutes = 2}}).options[1],
            "--time=0:04:00");
}

TEST(Fit, LowersNothingOnTheWordOfARunThatFailed) {
  MadeUp run = holding(20, JobState::failed);
  run.cpus = 8;
  EXPECT_EQ(fit_of({run}).options, (Options{"--mem=1000M", "--time=1:00:00"}));
}

TEST(Fit, DropsIdleCpusAndGpusAndSaysWhatThatSaves) {
  const Fitted fitted =
      fit_of({{.cpus = 8, .gpus = 4, .busy_cpus = [](int) { return 1.9; }, .busy_gpus = 0.8}});
  EXPECT_EQ(fitted.options, (Options{"--mem=330M", "--time=0:03:00", "--cpus-per-task=2", "--gres=gpu:1"}));
  EXPECT_EQ(fitted.notes.back(),
            "With the queue as it is now, it would start at once, and not wait 3 h. Its billing goes from 8 "
            "to 2, so a run "
            "costs 75% less.");
}

TEST(Fit, FindsTheSizePastWhichMoreCpusAreWasted) {
  const auto at = [](std::uint32_t cpus, int seconds) {
    return MadeUp{.id = cpus, .seconds = seconds, .cpus = cpus};
  };
  const Fitted fitted = fit_of({at(16, 200), at(8, 230), at(4, 280), at(2, 520), at(1, 1000)});
  EXPECT_EQ(fitted.options, (Options{"--mem=330M", "--time=0:06:00", "--cpus-per-task=4"}));
  EXPECT_EQ(fitted.notes[1], "Past 4 CPUs, more are mostly wasted.");
  EXPECT_EQ(fit_of({at(4, 280), at(1, 1000)}).options.size(), 2U);
}

TEST(Fit, NeverAsksForLessThanSomeRunHasNeeded) {
  EXPECT_TRUE(rc::check([] {
    std::vector<advice::Need> needs(*rc::gen::inRange(1, 20));
    for (advice::Need& need : needs)
      need = {*rc::gen::inRange<std::uint64_t>(0, 5'000'000), *rc::gen::arbitrary<bool>()};
    const std::uint64_t most = std::ranges::max(needs, {}, &advice::Need::amount).amount;
    RC_ASSERT(10 * advice::memory_for(needs) >= 11 * most &&
              advice::memory_for(needs) <= (most * 9 / 4) + 50);
    RC_ASSERT(advice::time_for(needs) > Seconds(most));
  }));
}

TEST(Likeness, GoesByNameAndCommands) {
  const auto job = [](std::uint32_t id, std::string name, Fingerprint script, std::uint32_t user = 1000) {
    Job made = MadeUp{id, user, std::move(name)}.row().job;
    auto submission = std::make_shared<Submission>(*made.submission);
    submission->request.labels.script = script;
    made.submission = std::move(submission);
    return made;
  };
  using advice::Likeness;
  EXPECT_EQ(advice::likeness(job(1, "sim", {1, 9}), job(2, "sim", {2, 9})), Likeness::same_work);
  EXPECT_EQ(advice::likeness(job(1, "sim-4", {1, 9}), job(2, "sim-16", {1, 9})), Likeness::same_work);
  EXPECT_EQ(advice::likeness(job(1, "sim", {1, 9}), job(2, "sim", {2, 8})), Likeness::same_name);
  EXPECT_EQ(advice::likeness(job(1, "wrap", {1, 9}), job(2, "wrap", {2, 9})), Likeness::none);
  EXPECT_EQ(advice::likeness(job(1, "sim", {1, 9}), job(2, "sim", {1, 9}, 1001)), Likeness::none);
}

TEST(Fit, ATaskThatCompletesDoesNotMakeUpForOneThatWasKilled) {
  const Fitted fitted =
      fit_of({{.id = 3, .task = 3}, {.id = 2, .task = 2}, {.state = JobState::out_of_memory, .task = 1}});
  EXPECT_EQ(fitted.options.at(0), "--mem=2000M");
  EXPECT_EQ(fitted.confidence, advice::Confidence::low);
}

TEST(Cost, OfAWaitingJobIsOfAllThatItWouldHold) {
  Site site = nodes(1, 8);
  site.nodes[0].gpus = {"big"};
  site.partitions[0].billing = {{{Resource::Kind::cpu}, 1}, {{Resource::Kind::gpu, "big"}, 100}};
  TestCluster cluster{site};
  const JobId first = cluster.submit(job().cpus(8).minutes(60), kBob);
  const JobId id = cluster.submit(
      job().gpus(1).minutes(60).with([](JobRequest& request) { request.resources.exclusive = true; }));
  const auto billing = [&] { return advice::cost(cluster.snapshot(), kAlice, {cluster.record(id)}).billing; };
  EXPECT_EQ(billing(), 108U);
  cluster.finish(first);
  EXPECT_EQ(cluster.record(id).run->billing, 108U);
  EXPECT_EQ(billing(), 108U);
}

TEST(Cost, AgreesWithTheTreeOfSharesAndSaysWhenTheRankIsBack) {
  Site site = nodes(1, 8);
  site.priority = PriorityWeights{};
  site.half_life = 24h;
  site.partitions[0].billing = {{{Resource::Kind::cpu}, 1}, {{Resource::Kind::memory}, 1.0 / 1024}};
  TestCluster cluster{site};
  cluster.introduce(kAlice, "alice");
  const JobId own = cluster.submit(job().cpus(4).memory(4096).minutes(120));
  const JobId other = cluster.submit(job().cpus(2).memory(100).minutes(120), kBob);
  cluster.pass(1h);
  const advice::Cost running = advice::cost(cluster.snapshot(), kAlice, {cluster.record(own)});
  EXPECT_EQ(running.summary,
            "Job 1 has cost 8 billing hours so far. At its time limit that will be 16 billing hours.");
  cluster.finish(own);
  cluster.finish(other);
  const advice::Cost cost = advice::cost(cluster.snapshot(), kAlice, {cluster.record(own)});
  const ShareRow row = cluster.share("root", "alice");
  EXPECT_NEAR(cost.standing->usage_hours * 3600, row.usage, 1);
  EXPECT_EQ(cost.standing->fair_share, row.factor);
  EXPECT_EQ(cost.standing->rank, 3U);
  EXPECT_EQ(cost.standing_without->rank, 1U);
  EXPECT_EQ(cost.half_faded, cluster.now() + 24h);
  // Bob's usage alone stands between her and the rank that she had before her second job.
  cluster.pass(72h);
  const JobId second = cluster.submit(job().cpus(8).memory(100).minutes(120));
  const JobId rival = cluster.submit(job().cpus(8).memory(100).minutes(30), kBob);
  cluster.pass(1h);
  cluster.finish(second);
  cluster.pass(30min);
  EXPECT_EQ(cluster.state(rival), JobState::running);
  const advice::Cost later = advice::cost(cluster.snapshot(), kAlice, {cluster.record(second)});
  const double half_lives =
      std::log2(cluster.share("root", "alice").usage / cluster.share("root", "1001").usage);
  EXPECT_NEAR(std::chrono::duration<double>(*later.rank_regained - cluster.now()) / 24h, half_lives, 0.03);
  EXPECT_NEAR(advice::cost(cluster.snapshot(), kAlice, {cluster.record(own)}).billed_hours, 8, 1e-9);
}

}  // namespace
}  // namespace allot::test
