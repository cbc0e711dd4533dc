// Seeded sites with seeded workloads. The checks read only the jobs' records and the site as it was declared,
// and none of the core's own reckoning.
#include "random_sites.h"
#include "model/site/occurrences.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using Kind = Resource::Kind;

using Jobs = std::vector<JobPtr>;

Jobs those(const Jobs& jobs, const std::function<bool(const Job&)>& test) {
  Jobs found;
  std::copy_if(jobs.begin(), jobs.end(), std::back_inserter(found),
               [&](const JobPtr& job) { return test(*job); });
  return found;
}

std::uint64_t amount_held(const Jobs& jobs, Kind kind) {
  std::set<std::string> nodes;
  std::uint64_t sum = 0;
  for (const JobPtr& job : jobs) {
    const Totals held = totals(job->run->placement);
    sum += kind == Kind::cpu ? held.cpus : held.gpus;
    for (const Share& share : job->run->placement) nodes.insert(share.node);
  }
  return kind == Kind::node ? nodes.size() : sum;
}

void expect_within(const Allowance& allowance, const Jobs& live) {
  const Jobs holding = those(live, [](const Job& job) { return job.run.has_value(); });
  EXPECT_LE(holding.size(), allowance.running_jobs.value_or(UINT32_MAX));
  for (const auto& [resource, most] : allowance.resources)
    EXPECT_LE(amount_held(holding, resource.kind), most);
  std::uint64_t tasks = 0;
  for (const JobPtr& job : live) tasks += job->array ? job->array->tasks.size() : 1;
  EXPECT_LE(tasks, allowance.submitted_jobs.value_or(UINT32_MAX));
}

void expect_allowances_kept(const Site& site, const Jobs& live) {
  for (const Qos& qos : site.qos) {
    const Jobs own = those(live, [&](const Job& job) { return job.request().qos == qos.name; });
    expect_within(qos.limits.total, own);
    for (std::uint32_t index = 0; index < kUsers; ++index) {
      expect_within(qos.limits.per_user,
                    those(own, [&](const Job& job) { return job.user() == user(index); }));
    }
  }
  for (const Account& account : site.accounts) {
    const auto beneath = [&](const Job& job) {
      return account.name == "top" || job.request().account == account.name;
    };
    expect_within(account.entitlement.limits.total, those(live, beneath));
  }
}

void expect_nothing_given_twice(const Site& site, const Jobs& running) {
  std::set<std::pair<std::string, std::uint32_t>> cpus;
  std::uint64_t licences = 0;
  for (const JobPtr& job : running) {
    if (!job->request().licences.empty()) licences += parse_licences(job->request().licences)->front().count;
    for (const Share& share : job->run->placement) {
      // Each node is free again as soon as it has reported the job's end.
      if (std::count(job->run->busy_nodes.begin(), job->run->busy_nodes.end(), share.node) == 0) continue;
      EXPECT_LT(share.cpus.back(), named(site.nodes, share.node)->cpus());
      for (const auto cpu : share.cpus.values()) EXPECT_TRUE(cpus.emplace(share.node, cpu).second);
    }
  }
  EXPECT_LE(licences, kLicences);
}

void expect_own_limits_kept(const Site& site, const Job& job) {
  const Limits& limits = named(site.qos, job.request().qos)->limits;
  const Partition& partition = *named(site.partitions, job.run->partition);
  EXPECT_LE(*job.time_limit(),
            std::min(limits.time.value_or(Minutes::max()), partition.max_time.value_or(Minutes::max())));
  EXPECT_LE(totals(job.run->placement).cpus, count_of(limits.per_job, {Kind::cpu}).value_or(UINT32_MAX));
  for (const Share& share : job.run->placement) {
    EXPECT_TRUE(partition.all_nodes ||
                std::count(partition.nodes.begin(), partition.nodes.end(), share.node) == 1);
    EXPECT_LE(share.memory_mib, share.cpus.size() * partition.max_memory_per_cpu_mib.value_or(UINT32_MAX));
  }
}

void expect_reservations_kept(const Site& site, const Job& job) {
  for (const Reservation& reservation : site.reservations) {
    const auto is_used = [&](const std::string& node) {
      return share_on(job.run->placement, node) != nullptr;
    };
    const bool is_owner = reservation.users == std::vector{name_of(job.user())};
    if (is_owner || std::none_of(reservation.nodes.begin(), reservation.nodes.end(), is_used)) continue;
    const auto next = next_occurrence(reservation, Calendar::utc(), job.run->start);
    EXPECT_TRUE(!next || *job.due() < next->start)
        << "job " << number(job.id) << " runs into " << reservation.name;
  }
}

// A cluster that is checked whenever anything has been decided in it.
class Trial {
 public:
  Trial(unsigned seed, bool preemption, SchedulingPolicy policy, bool by_submission = false)
      : dice(seed), site(ordered(any_site(dice, preemption), policy, by_submission)), cluster(site) {
    cluster.after_each_turn = [this] { check(); };
  }

  std::optional<JobId> submit(Ask ask) {
    const UserId owner = user(dice.below(kUsers));
    const auto accepted = cluster.core().submit(cluster.now(), {owner}, std::move(ask.request));
    cluster.pass(1ms);
    return accepted ? std::optional{accepted->submission->id} : std::nullopt;
  }

  void act() {
    const auto running = cluster.in_state(JobState::running);
    const std::uint32_t choice = dice.below(20);
    for (const auto& [id, start] : cluster.core().foresee(cluster.now()).starts) {
      EXPECT_EQ(cluster.state(id), JobState::pending);
      EXPECT_TRUE(cluster.now() <= start.range.start && start.range.start <= start.likely &&
                  start.likely <= start.range.end);
    }
    if (choice < 11) {
      submit(any_job(dice));
    } else if (choice < 16) {
      cluster.pass(Seconds{dice.below(900)});
    } else if (choice < 17) {
      dice.one_in(2) ? cluster.restart() : static_cast<void>(cluster.reconfigure(site));
    } else if (!running.empty()) {
      cluster.finish(running[dice.below(running.size())]);
    }
  }

  Dice dice;
  Site site;
  TestCluster cluster;

 private:
  static Site ordered(Site site, SchedulingPolicy policy, bool by_submission) {
    site.policy = policy;
    if (by_submission) site.priority = PriorityWeights{.age = 0, .fair_share = 0, .partition = 0, .qos = 0};
    return site;
  }

  void check() const {
    Jobs live;
    for (const auto& [id, job] : cluster.saved()) {
      if (!job->settled()) live.push_back(job);
    }
    const Jobs holding = those(live, [](const Job& job) { return job.run.has_value(); });
    expect_allowances_kept(site, those(live, [](const Job& job) { return !job.outcome; }));
    expect_nothing_given_twice(site, holding);
    for (const JobPtr& job : holding) {
      expect_own_limits_kept(site, *job);
      expect_reservations_kept(site, *job);
    }
  }
};

TEST(RandomSites, KeepEveryLimitAndRunEveryAcceptedJobInTheEnd) {
  std::size_t preemptions = 0;
  for_each_seed([&](unsigned seed) {
    Trial trial{seed, seed % 2 == 0, static_cast<SchedulingPolicy>(seed % kPolicyNames.size())};
    for (int step = 0; step < 100; ++step) trial.act();
    trial.cluster.pass(96h);
    EXPECT_GT(trial.cluster.saved().size(), 0U);
    for (const auto& [id, job] : trial.cluster.saved()) {
      EXPECT_TRUE(job->settled() && job->run) << "job " << number(id);
      preemptions += job->attempt;
    }
    for (const auto& node : trial.cluster.core().nodes().records())
      EXPECT_TRUE(node.timeline.empty() && node.at_worst.empty() && node.guarantees == 0);
  });
  EXPECT_GT(preemptions, 0U);
}

// With priorities that never change, only later jobs could delay the first that waits. Every job runs to its
// limit, since an early ending moves it forward, and the plan then holds only from there.
TEST(RandomSites, BackfillNeverDelaysTheJobThatItPlannedAround) {
  std::size_t overtaken = 0;
  for_each_seed([&](unsigned seed) {
    constexpr std::array kByLimits{SchedulingPolicy::backfill, SchedulingPolicy::easy,
                                   SchedulingPolicy::conservative};
    Trial trial{seed, false, kByLimits.at(seed % kByLimits.size()), true};
    TestCluster& cluster = trial.cluster;
    const auto any_single_job = [&] { return any_job(trial.dice).with([](auto& r) { r.array.reset(); }); };
    std::optional<JobId> first;
    for (int tries = 0; tries < 200 && !first; ++tries) {
      const auto id = trial.submit(any_single_job());
      if (!id || cluster.state(*id) != JobState::pending) continue;
      if (cluster.forecast(*id)) first = id;
      if (!first) cluster.change({*id}, change::Cancel{}, UserId::root);
    }
    if (!first) return;
    const Instant promised = cluster.forecast(*first)->start;
    while (cluster.state(*first) == JobState::pending && cluster.now() < promised + 1min) {
      const auto later = trial.submit(any_single_job());
      if (later && cluster.state(*later) == JobState::running) ++overtaken;
      cluster.pass(2min);
    }
    ASSERT_TRUE(cluster.record(*first).run);
    // A job that is stopped at its limit takes a moment to go.
    EXPECT_LE(cluster.record(*first).run->start, promised + 1s);
  });
  EXPECT_GT(overtaken, 0U);
}

TEST(RandomSites, LongRunUsageFollowsTheShares) {
  for_each_seed([](unsigned seed) {
    if (seed % 5 != 0) return;
    Dice dice{seed};
    Site site = nodes(2, 4);
    if (seed % 10 == 0) site.policy = SchedulingPolicy::predictive;
    site.accounts = {{.name = "a", .parent = "root"}, {.name = "b", .parent = "root"}};
    for (Account& account : site.accounts) account.entitlement.shares = dice.from(1, 4);
    for (std::uint32_t index = 0; index < kUsers; ++index) {
      site.memberships.push_back({.account = site.accounts[index / 2].name, .name = name_of(user(index))});
      site.memberships.back().entitlement.shares = dice.from(1, 4);
    }
    TestCluster cluster{site};
    for (std::uint32_t index = 0; index < kUsers; ++index) {
      Ask ask = job().cpus(2 * dice.from(1, 2)).array(1, 5000);
      cluster.submit(ask.minutes(static_cast<int>(dice.from(20, 40))), user(index));
    }
    cluster.pass(72h);
    std::map<UserId, double> used;
    double all = 0;
    for (const auto& [id, job] : cluster.saved()) {
      const auto seconds = static_cast<double>(
          job->run ? totals(job->run->placement).cpus * job->elapsed(cluster.now()).count() : 0);
      used[job->user()] += seconds;
      all += seconds;
    }
    const auto part = [](const auto& things, std::uint32_t index) {
      const double own = things[index].entitlement.shares;
      return own / (own + things[index ^ 1U].entitlement.shares);
    };
    for (std::uint32_t index = 0; index < kUsers; ++index) {
      EXPECT_NEAR(used[user(index)] / all, part(site.accounts, index / 2) * part(site.memberships, index),
                  0.02);
    }
  });
}

}  // namespace
}  // namespace allot::test
