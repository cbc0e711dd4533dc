// Seeded workloads on machines that lose their links and their power, and are fenced, rebooted and switched.
#include <random>

#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;

constexpr unsigned kSeeds = 24;
constexpr std::uint32_t kNodes = 4;

Site site_for(unsigned seed) {
  Site site = nodes(kNodes, 2);
  site.half_life = 0s;
  site.upkeep.reboot = {"/reboot"};
  if (seed % 2 == 0) site.failure.fence = {"/fence"};
  if (seed % 4 != 0) site.power = {.off = {"/off"}, .on = {"/on"}, .idle_time = 100s};
  return site;
}

class Storm {
 public:
  explicit Storm(unsigned seed) : cluster(site_for(seed)), random_(seed) {
    cluster.introduce(kAlice, "alice");
    cluster.after_each_turn = [this] { audit(); };
  }

  void rage(int operations) {
    for (int done = 0; done < operations; ++done) pick(2) == 0 ? use_queue() : upset(any_node());
  }

  // Mends every machine, and lets every job end.
  void calm() {
    for (int round = 0; round < 200 && (round == 0 || unfinished() > 0); ++round) {
      cluster.end_errands();
      for (const Node& node : std::vector{cluster.core().site().nodes}) {
        const Power power = cluster.status(node.name).power;
        if (!cluster.machine(node.name).powered && power != Power::going_off) cluster.boot(node.name);
        cluster.reconnect(node.name);
        cluster.set_node(node.name, Availability::up);
      }
      for (const JobId id : cluster.in_state(JobState::running)) finish_if_it_can(id);
      cluster.pass(31s);
    }
  }

  [[nodiscard]] std::uint64_t unfinished() {
    return cluster.core().census().pending_tasks + cluster.core().census().running_jobs;
  }

  // CPUs times seconds, of every attempt, by what its last record says.
  [[nodiscard]] double recorded_usage() const {
    double sum = 0;
    for (const auto& [run, job] : cluster.attempts()) {
      if (job->run && job->outcome)
        sum += totals(job->run->placement).cpus *
               std::chrono::duration<double>(job->outcome->time - job->run->start).count();
    }
    return sum;
  }

  TestCluster cluster;

 private:
  std::uint32_t pick(std::size_t choices) { return static_cast<std::uint32_t>(random_() % choices); }
  std::string any_node() { return "n" + std::to_string(1 + pick(kNodes)); }

  void finish_if_it_can(JobId id) {
    const Job job = cluster.record(id);
    if (job.state != JobState::running) return;
    const auto can_report = [&](const std::string& node) {
      return cluster.machine(node).linked && cluster.machine(node).runs.contains(job.run_id());
    };
    if (std::all_of(job.run->busy_nodes.begin(), job.run->busy_nodes.end(), can_report)) cluster.finish(id);
  }

  void use_queue() {
    const auto choice = pick(10);
    if (choice < 3 || cluster.saved().empty()) {
      Ask ask = job().tasks(1 + pick(5));
      ask.request.requeue = pick(4) > 0;
      if (pick(2) == 0) ask.minutes(static_cast<int>(1 + pick(10)));
      cluster.submit(ask);
      return;
    }
    const JobId id{1 + pick(cluster.saved().size())};
    if (choice < 6) return cluster.pass(Seconds{pick(400)});
    if (choice < 9) {
      const auto running = cluster.in_state(JobState::running);
      if (!running.empty()) finish_if_it_can(running[pick(running.size())]);
    } else if (!cluster.record(id).settled()) {
      cluster.change({id}, pick(2) == 0 ? JobChange{change::Cancel{}} : change::Requeue{});
    }
  }

  void upset(const std::string& node) {
    const bool powered = cluster.machine(node).powered;
    switch (pick(12)) {
      case 0: return cluster.cut_off(node, pick(3) > 0);
      case 1: return cluster.reconnect(node);
      case 2: return cluster.cut_power(node);
      case 3:
      case 4: return powered && pick(3) > 0 ? cluster.reconnect(node) : cluster.boot(node);
      case 5:
      case 6: return cluster.end_errands(pick(4) > 0);
      case 7: return cluster.restart(Seconds{pick(2) * pick(5000)});
      case 8: return cluster.set_node(node, Availability::up);
      case 9:
        // An administrator who keeps their word: the jobs of a silent node are really gone.
        if (!powered || !cluster.status(node).silent_since) cluster.set_node(node, Availability::down);
        return;
      default: cluster.change({.nodes = {node}, .action = static_cast<NodeAction>(pick(8))});
    }
  }

  // Whatever is alive on a machine is the current attempt of its job, and is counted there.
  void audit() {
    for (const Node& node : cluster.core().site().nodes) {
      for (const RunId run : cluster.machine(node.name).runs) {
        const Job& job = cluster.record(run.job);
        ASSERT_TRUE(job.run_id() == run && job.run && !job.configuring()) << "job " << number(run.job);
        EXPECT_EQ(std::count(job.run->busy_nodes.begin(), job.run->busy_nodes.end(), node.name), 1);
      }
    }
    for (const core::Errand& errand : cluster.errands()) {
      for (const std::string& node : errand.nodes)
        EXPECT_TRUE(errand.kind != ErrandKind::power_off || cluster.machine(node).runs.empty()) << node;
    }
  }

  std::mt19937 random_;
};

TEST(RandomNodeFaults, RunNoJobInTwoPlacesAndLoseNeitherJobsNorUsage) {
  for (unsigned seed = 1; seed <= kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Storm storm{seed};
    storm.rage(250);
    storm.calm();
    EXPECT_EQ(storm.unfinished(), 0U);
    for (const auto& [id, job] : storm.cluster.saved()) {
      EXPECT_TRUE(job->state != JobState::node_fail || !job->request().requeue) << "job " << number(id);
    }
    for (const auto& node : storm.cluster.core().nodes().records()) EXPECT_TRUE(node.timeline.empty());
    EXPECT_NEAR(storm.cluster.share("root").usage, storm.recorded_usage(), 1);
  }
}

}  // namespace
}  // namespace allot::test
