#include "advice/why/why.h"

#include "base/text/strings.h"
#include "random_sites.h"
#include "words/slurm_words.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using Options = std::vector<std::string>;

advice::Why ask(const Snapshot& snapshot, JobId id) {
  const auto row = std::ranges::find(snapshot.jobs, id, [](const QueueRow& each) { return each.job.id; });
  return advice::why(snapshot, *row, row->job.user());
}
advice::Why ask(const TestCluster& cluster, JobId id) { return ask(cluster.snapshot(), id); }

testing::AssertionResult says(const advice::Why& why, std::string_view words) {
  const std::string all = why.summary + ' ' + join(why.evidence, " ") + ' ' + why.outlook;
  return all.find(words) != std::string::npos ? testing::AssertionSuccess()
                                              : testing::AssertionFailure() << all;
}

TEST(Why, AShorterJobFitsBeforeTheMaintenance) {
  Site site = nodes(2, 4);
  site.reservations = {{.name = "repair",
                        .nodes = {"n1", "n2"},
                        .start = kDawn + 110min,
                        .end = kDawn + 9h,
                        .maintenance = true}};
  TestCluster cluster{site};
  const JobId id = cluster.submit(job().minutes(240));
  const advice::Why why = ask(cluster, id);
  EXPECT_TRUE(says(why, "would run into the maintenance repair: it asks for 4 h"));
  EXPECT_EQ(why.forecast->start, kDawn + 9h);
  EXPECT_FALSE(why.forecast->range) << "the end of a maintenance is no guess";
  ASSERT_EQ(why.suggestions.size(), 1U);
  EXPECT_EQ(why.suggestions[0].step.purpose, "With --time=1:45:00 it starts now, before the maintenance");
  EXPECT_EQ(why.suggestions[0].step.command, "scontrol update JobId=1 TimeLimit=1:45:00");
}

TEST(Why, CountsTheNodesThatEachRequirementRulesOut) {
  Site site = nodes(6, 4);
  for (const int index : {0, 1, 2, 3}) site.nodes[index].features = {"new"};
  site.nodes[0].memory_mib = 1000;
  TestCluster cluster{site};
  cluster.set_node("n2", Availability::drained);
  cluster.submit(job().cpus(4).memory(1100).minutes(60).constraint("new"), kBob);
  cluster.submit(job().cpus(1).memory(3000).minutes(30).constraint("new"), kBob);
  const advice::Why why =
      ask(cluster, cluster.submit(job().cpus(2).memory(2000).minutes(10).constraint("new")));
  EXPECT_TRUE(says(
      why,
      "6 nodes: 2 are ruled out by --constraint=new (n[5-6]); 1 has too little memory (n1); 1 is out of "
      "service (n2); 1 has too few free CPUs (n3); 1 has too little free memory (n4). That leaves none."));
  EXPECT_TRUE(says(why, "Job 2 reaches its time limit first"));
  ASSERT_EQ(why.suggestions.size(), 2U);
  EXPECT_EQ(why.suggestions[0].options, Options{"--mem=1000M"});
  EXPECT_EQ(why.suggestions[1].options, Options{"--constraint="});
}

TEST(Why, NamesTheJobsAheadAndTheFactorThatPutsThemThere) {
  Site site = nodes(1, 4);
  site.priority = PriorityWeights{};
  site.qos = {{.name = "normal"}, {.name = "high", .priority = 10}};
  site.accounts = {{.name = "root", .entitlement = {.qos = {"normal", "high"}}}};
  TestCluster cluster{site};
  cluster.introduce(kBob, "bob");
  cluster.submit(job().cpus(4).minutes(600));
  cluster.pass(1h);
  const JobId own = cluster.submit(job().cpus(4).minutes(60));
  cluster.submit(job().cpus(4).minutes(60).array(1, 3), kBob);
  cluster.submit(job().cpus(4).minutes(60).qos("high"));
  cluster.pass(1min);
  const advice::Why why = ask(cluster, own);
  EXPECT_EQ(why.reason, "Priority");
  EXPECT_TRUE(says(why, "4 jobs are ahead of it"));
  EXPECT_TRUE(says(why, "3 jobs are ahead on fair share"));
  EXPECT_TRUE(says(why, "3_[1-3] (bob)"));
  EXPECT_TRUE(says(
      why, "1 job is ahead on the priority of their QOS (by up to 10,000 points of priority): 4 (yours)"));
  ASSERT_FALSE(why.suggestions.empty());
  EXPECT_EQ(why.suggestions[0].options, Options{"--qos=high"});
  EXPECT_FALSE(why.suggestions[0].starts_now);
  EXPECT_EQ(why.suggestions[0].start, kDawn + 10h);
}

TEST(Why, SaysWhoUsesTheLimit) {
  Site site = nodes(2, 4);
  site.qos = {{.name = "normal", .limits = {.total = {.resources = {{{Resource::Kind::cpu}, 5}}}}}};
  TestCluster cluster{site};
  cluster.introduce(kBob, "bob");
  cluster.submit(job().cpus(2).minutes(60), kBob);
  cluster.submit(job().cpus(1).minutes(20));
  const advice::Why why = ask(cluster, cluster.submit(job().cpus(4).minutes(10)));
  EXPECT_TRUE(says(why, "it asked for 4 CPUs, and QOS normal allows 5 in all, with 3 in use"));
  EXPECT_TRUE(says(why, "2 running jobs have that share: 2 (yours); 1 (bob)"));
  EXPECT_EQ(why.suggestions.at(0).options, Options{"--cpus-per-task=2"});
}

TEST(Why, SaysThatFreeLicencesAreKeptForAJobAhead) {
  Site site = nodes(1, 4);
  site.licences = {{.name = "tool", .count = 1}};
  TestCluster cluster{site};
  cluster.submit(job().cpus(2).minutes(60), kBob);
  cluster.submit(job().cpus(4).minutes(60).licences("tool"), kBob);
  const advice::Why why = ask(cluster, cluster.submit(job().minutes(90).licences("tool")));
  EXPECT_EQ(why.reason, "Licenses");
  EXPECT_TRUE(says(why, "they are kept for a job ahead"));
  EXPECT_EQ(why.suggestions.at(0).options, Options{"--time=0:55:00"});
}

TEST(Why, OffersTwoChangesWhereNeitherIsEnough) {
  TestCluster cluster{nodes(1, 4)};
  cluster.submit(job().cpus(2).memory(3000).minutes(60), kBob);
  const advice::Why why = ask(cluster, cluster.submit(job().cpus(4).memory(4000).minutes(10)));
  EXPECT_EQ(why.suggestions.at(0).options, (Options{"--mem=1000M", "--cpus-per-task=2"}));
}

TEST(Why, OffersFewerNodesThoughOneWouldBeTooFew) {
  TestCluster cluster{nodes(4, 4)};
  cluster.submit(job().cpus(4).minutes(60), kBob);
  const advice::Why why = ask(cluster, cluster.submit(job().nodes(4).tasks(10).memory(100).minutes(10)));
  ASSERT_EQ(why.suggestions.size(), 1U);
  EXPECT_EQ(why.suggestions[0].options, Options{"--nodes=3"});
}

TEST(Why, OffersFewerGpusInTheJobsOwnSpelling) {
  Site site = nodes(1, 4);
  site.nodes[0].gpus = {"", "", ""};
  TestCluster cluster{site};
  cluster.submit(job().gpus(1).minutes(60), kBob);
  const auto in_all = [](JobRequest& request) { request.resources.gpus = {GpuRequest::Per::job, 3}; };
  const advice::Why why = ask(cluster, cluster.submit(job().minutes(10).with(in_all)));
  EXPECT_EQ(why.suggestions.at(0).options, Options{"--gpus=2"});
  EXPECT_EQ(why.suggestions.at(0).step.command, "scontrol update JobId=2 Gres=gpu:2");
  EXPECT_TRUE(says(why, "in 1 h, or sooner if running jobs end before their limits"));
}

TEST(Why, NeverOffersWhatOnlyAnAdministratorCouldGrant) {
  Site site = nodes(2, 4);
  site.partitions = {{.name = "long", .nodes = {"n1"}},
                     {.name = "short", .nodes = {"n2"}, .max_time = 30min}};
  TestCluster cluster{site};
  cluster.submit(job().cpus(4).minutes(600), UserId::root);
  const advice::Why why = ask(cluster, cluster.submit(job().minutes(60), UserId::root));
  ASSERT_EQ(why.suggestions.size(), 1U);
  EXPECT_EQ(why.suggestions[0].options, (Options{"--partition=short", "--time=0:25:00"}));
}

TEST(Why, ChangesOnlyTheTasksOfAnArrayThatWait) {
  TestCluster cluster{nodes(1, 3)};
  const advice::Why why = ask(cluster, cluster.submit(job().cpus(2).minutes(60).array(1, 5)));
  EXPECT_EQ(why.suggestions.at(0).step.command, "scontrol update JobId='1_[2-5]' CPUsPerTask=1");
}

TEST(Why, FollowsADependency) {
  TestCluster cluster{nodes(1, 4)};
  const JobId first = cluster.submit(job().minutes(60));
  const JobId second = cluster.submit(job().after(Condition::Kind::after_ok, first));
  EXPECT_TRUE(says(ask(cluster, second), "Job 1 must succeed: it is running"));
  cluster.finish(first, {.code = 1});
  const advice::Why why = ask(cluster, second);
  EXPECT_TRUE(says(why, "Job 1 had to succeed, and it did not"));
  EXPECT_EQ(why.steps.at(0).command, "allot doctor 1");
}

TEST(Why, NamesTheNodeThatIsBooting) {
  Site site = nodes(1, 4);
  site.power = {.off = {"/off"}, .on = {"/on"}};
  TestCluster cluster{site};
  cluster.pass(11min);
  cluster.end_errands();
  cluster.pass(1min);
  const advice::Why why = ask(cluster, cluster.submit(job()));
  EXPECT_TRUE(says(why, "waits for n1 to boot"));
  EXPECT_EQ(why.forecast->start, cluster.now() + 2min);
}

// A job that was accepted can come to wait for any cause of refusal, once the rules have changed.
TEST(Why, EveryCauseHasAnExplanationOfItsOwn) {
  TestCluster cluster{nodes(1, 4)};
  cluster.submit(job().cpus(4).minutes(60));
  const JobId id = cluster.submit(job().array(1, 2));
  std::map<std::string, Cause> seen;
  for (auto each = number(Cause::resources); each <= number(Cause::node_state); ++each) {
    const Cause cause{each};
    const bool is_of_a_command = (cause >= Cause::circular_dependency && cause <= Cause::unavailable) ||
                                 (cause >= Cause::declared_in_file && cause <= Cause::bad_site_file) ||
                                 cause >= Cause::not_vouched;
    if (is_of_a_command || cause == Cause::priority) continue;
    Snapshot snapshot = cluster.snapshot();
    snapshot.jobs.back().job.wait = Rejection{cause, Outlook::not_now, 7, 5, "thing", LimitName{}};
    const advice::Why why = ask(snapshot, id);
    EXPECT_EQ(why.reason, reason_code(*snapshot.jobs.back().job.wait));
    EXPECT_GT(split(why.summary, ' ').size(), 7U) << why.summary;
    EXPECT_FALSE(why.outlook.empty() || (why.steps.empty() && why.suggestions.empty())) << why.summary;
    const bool shares_words = cause == Cause::partition_memory || cause == Cause::bad_licences;
    EXPECT_TRUE(seen.emplace(why.summary, cause).second || shares_words) << why.summary;
  }
}

// The same seed makes the same cluster again, so that each suggestion is tried on the one that it was made
// for.
class BusyCluster {
 public:
  explicit BusyCluster(unsigned seed) : dice_(seed), cluster(site_for(dice_, seed)) {
    for (std::uint32_t steps = dice_.from(25, 60); steps > 0; --steps) act();
  }

 private:
  static Site site_for(Dice& dice, unsigned seed) {
    Site site = any_site(dice, seed % 3 == 0);
    site.policy = static_cast<SchedulingPolicy>(seed % kPolicyNames.size());
    site.priority = PriorityWeights{.size = dice.below(2) * 5000};
    site.qos[dice.below(2)].priority = dice.below(2);
    site.partitions[dice.below(2)].priority = dice.from(1, 2);
    return site;
  }

  void act() {
    const auto running = cluster.in_state(JobState::running);
    const std::uint32_t choice = dice_.below(20);
    if (choice < 15) {
      std::ignore = cluster.core().submit(cluster.now(), {user(dice_.below(kUsers))}, any_job(dice_).request);
      cluster.pass(1ms);
    } else if (choice < 18) {
      cluster.pass(Seconds{dice_.below(600)});
    } else if (!running.empty()) {
      cluster.finish(running[dice_.below(running.size())]);
    }
  }

  Dice dice_;

 public:
  TestCluster cluster;
};

void expect_it_starts(unsigned seed, const Job& job, const advice::Suggestion& suggestion) {
  BusyCluster again{seed};
  const JobSelector selector =
      job.array ? JobSelector{job.submission->id, job.array->tasks} : JobSelector{job.id};
  EXPECT_EQ(again.cluster.change(selector, suggestion.update, job.user()), std::nullopt);
  const JobId first = job.array ? again.cluster.task(job.submission->id, job.array->tasks.front()) : job.id;
  // The copy goes by the latest usage, which the order of the queue follows with this delay.
  if (again.cluster.state(first) != JobState::running) again.cluster.pass(100ms);
  EXPECT_EQ(again.cluster.state(first), JobState::running) << suggestion.step.command;
}

TEST(Why, InRandomClustersEverySuggestionThatSaysNowStartsTheJob) {
  std::size_t tried = 0;
  std::set<Cause> causes;
  const auto try_cluster = [&](unsigned seed) {
    const Snapshot snapshot = BusyCluster{seed}.cluster.snapshot();
    for (const QueueRow& row : snapshot.jobs) {
      if (row.job.state != JobState::pending) continue;
      const advice::Why why = advice::why(snapshot, row, row.job.user());
      causes.insert(row.job.wait->cause);
      EXPECT_FALSE(why.evidence.empty()) << why.summary;
      for (const advice::Suggestion& each : why.suggestions) {
        if (each.starts_now) expect_it_starts(seed, row.job, each);
        tried += each.starts_now ? 1 : 0;
      }
    }
  };
  for_each_seed([&](unsigned seed) {
    try_cluster(2 * seed);
    try_cluster((2 * seed) + 1);
  });
  // In these, a job is booked at its limit for the sake of others that have ended. In the last, one only
  // seems to be.
  for (const unsigned seed : {229, 634, 939, 426}) try_cluster(seed);
  RecordProperty("suggestions", static_cast<int>(tried));
  EXPECT_GT(tried, 100U);
  EXPECT_GE(causes.size(), 5U);
}

}  // namespace
}  // namespace allot::test
