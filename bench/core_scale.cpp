// Measures the core alone, on large mixed clusters with deep queues. See docs/evidence/benchmarks.md.
//
//     core-scale [POLICY [NODES...]]
#include <fmt/core.h>
#include <malloc.h>

#include <queue>
#include <random>

#include "base/text/strings.h"
#include "core/core.h"

namespace {

using namespace allot;
using Clock = std::chrono::steady_clock;
using Duration = std::chrono::duration<double>;

constexpr std::uint32_t kJobsPerNode = 100;
constexpr std::uint32_t kNodesPerUser = 4;
constexpr std::uint32_t kInputsPerTurn = 512;  // as in the controller
constexpr std::uint64_t kGibibyte = 1024;
constexpr Instant kStart{std::chrono::years{56}};

Site mixed_site(std::uint32_t nodes, SchedulingPolicy policy) {
  Site site{.name = "bench",
            .partitions = {{.name = "cpu"}, {.name = "gpu"}, {.name = "large"}},
            .priority = usual_weights(policy),
            .policy = policy};
  for (std::uint32_t index = 0; index < nodes; ++index) {
    const std::uint32_t tenth = 10 * index / nodes;
    Node node{.name = fmt::format("n{:05}", index), .sockets = 2, .cores_per_socket = tenth < 6 ? 16U : 32U};
    node.memory_mib = node.cpus() * kGibibyte * (tenth == 9 ? 16 : 4);
    if (tenth == 8) node.gpus.assign(4, "a100");
    site.partitions.at(tenth < 8 ? 0 : tenth - 7).nodes.push_back(node.name);
    site.nodes.push_back(std::move(node));
  }
  return site;
}

// Batches of 1 to 40 like jobs.
class Workload {
 public:
  explicit Workload(std::uint32_t users) : users_(users) {}

  std::pair<Identity, JobRequest> next() {
    if (left_ == 0) begin_batch();
    --left_;
    return {owner_, request_};
  }
  // When a job ends, among the others.
  std::uint64_t length() { return 1 + below(1000); }

 private:
  std::uint32_t below(std::uint32_t bound) { return random_() % bound; }

  void begin_batch() {
    left_ = 1 + below(40);
    owner_ = {UserId{1000 + below(users_)}};
    request_ = {.name = "simulation",
                .time_limit = Minutes{30 << below(7)},
                .work_dir = "/home/someone/project/runs"};
    ResourceRequest& resources = request_.resources;
    resources.memory = {MemoryRequest::Per::cpu, kGibibyte * (1 + below(4))};
    resources.cpus_per_task = 1U << below(6);
    const std::uint32_t kind = below(100);
    if (kind < 10) {
      request_.partitions = {"gpu"};
      resources.gpus = {.count = 1U << below(3)};
    } else if (kind < 20) {
      request_.partitions = {"large"};
      resources.memory->mib *= 4;
    } else if (kind < 25) {
      resources.min_nodes = resources.max_nodes = 2U << below(4);
      resources.cpus_per_task = 32;
    }
  }

  std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run gets the same jobs
  std::uint32_t users_;
  std::uint32_t left_ = 0;
  Identity owner_;
  JobRequest request_;
};

struct Tally {
  Duration inputs{0};
  Duration decisions{0};
  Duration longest_turn{0};
  std::uint64_t starts = 0;
  double use = 0;  // times the seconds of each turn
};

// The core's clock follows the time that it takes, so it is never given a rest that it would not have.
class Driver {
 public:
  Driver(std::uint32_t nodes, SchedulingPolicy policy)
      : core_({mixed_site(nodes, policy)}, Calendar::utc(), {}, JobId{1}), workload_(nodes / kNodesPerUser) {
    for (const Node& node : core_.site().nodes) {
      core_.restore(NodeStatus{.name = node.name});
      cpus_ += node.cpus();
    }
  }

  [[nodiscard]] core::Census census() const { return core_.census(); }

  Tally submit(std::uint64_t jobs) {
    Tally tally;
    for (std::uint64_t done = 0; done < jobs; done += kInputsPerTurn)
      take_turn(tally, std::min<std::uint64_t>(kInputsPerTurn, jobs - done), 0);
    return tally;
  }

  // Ends jobs as fast as the core takes the news, while the cluster is nearly full.
  Tally start(std::uint64_t jobs) {
    Tally tally;
    while (tally.starts < jobs) {
      const bool waits = use() < 0.8 && core_.next_wake() < now() + Seconds{1};
      take_turn(tally, 0, waits ? 0 : std::min<std::size_t>(kInputsPerTurn, running_.size() / 16));
    }
    return tally;
  }

 private:
  using Ending = std::pair<std::uint64_t, RunId>;

  [[nodiscard]] Instant now() const { return kStart + std::chrono::floor<Millis>(Clock::now() - began_); }
  [[nodiscard]] double use() const {
    return 1 - (static_cast<double>(core_.nodes().vacancies().cpus()) / cpus_);
  }

  void submit_one(Instant time) {
    auto [owner, request] = workload_.next();
    if (!core_.submit(time, owner, std::move(request))) throw std::runtime_error("a job was refused");
  }

  void end_one(Instant time) {
    const RunId run = running_.top().second;
    last_end_ = running_.top().first;
    running_.pop();
    const JobPtr job = core_.job(run.job);
    for (const std::string& node : job->run->busy_nodes)
      core_.hear(time, {node, report::RunEnded{run, time}});
  }

  void take_turn(Tally& tally, std::size_t submissions, std::size_t endings) {
    const Instant time = now();
    const auto began = Clock::now();
    for (; submissions > 0; --submissions) submit_one(time);
    for (; endings > 0; --endings) end_one(time);
    const auto heard = Clock::now();
    for (const Event& event : core_.advance(time).journal.events) {
      if (event.kind != Event::Kind::started) continue;
      running_.emplace(last_end_ + workload_.length(), event.run);
      ++tally.starts;
    }
    if (core_.next_foresight().value_or(Instant::max()) <= time) std::ignore = core_.foresee(time);
    tally.inputs += heard - began;
    tally.decisions += Clock::now() - heard;
    tally.longest_turn = std::max<Duration>(tally.longest_turn, Clock::now() - began);
    tally.use += use() * Duration{Clock::now() - began}.count();
  }

  core::Core core_;
  Workload workload_;
  double cpus_ = 0;
  Clock::time_point began_ = Clock::now();
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> running_;
  std::uint64_t last_end_ = 0;
};

double heap_bytes() {
  const auto heap = ::mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

void measure(std::uint32_t nodes, SchedulingPolicy policy) {
  const std::uint64_t jobs = std::uint64_t{nodes} * kJobsPerNode;
  const std::uint64_t half = jobs / 2;
  Driver driver{nodes, policy};
  const Tally first = driver.submit(half);
  const double bytes_before = heap_bytes();
  const Tally second = driver.submit(jobs + driver.census().running_jobs - half);
  const auto [waiting, running] = std::pair{driver.census().pending_tasks, driver.census().running_jobs};
  const auto added = static_cast<double>(waiting + running - half);
  const double bytes_each = (heap_bytes() - bytes_before) / added;
  const Tally turnover = driver.start(half);
  const Duration submitting = first.inputs + first.decisions + second.inputs + second.decisions;
  const Duration turning = turnover.inputs + turnover.decisions;
  const auto starts = static_cast<double>(turnover.starts);
  const Duration longest = std::max({first.longest_turn, second.longest_turn, turnover.longest_turn});
  fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.0f} | {:.0f}% | {:.0f} ms | {:.0f} | {:.1f} s |\n", nodes,
             waiting, static_cast<double>(waiting + running) / submitting.count(),
             starts / turnover.decisions.count(), starts / turning.count(),
             100 * turnover.use / turning.count(), 1000 * longest.count(), bytes_each,
             (submitting + turning).count());
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> words{argv + 1, argv + argc};
  const auto* policy =
      std::find(kPolicyNames.begin(), kPolicyNames.end(), words.empty() ? "backfill" : words[0]);
  std::vector<std::uint32_t> sizes{1000, 10'000};
  if (words.size() > 1) sizes.clear();
  for (std::size_t place = 1; place < words.size(); ++place)
    sizes.push_back(parse_u32(words[place]).value_or(0));
  if (policy == kPolicyNames.end() || *std::min_element(sizes.begin(), sizes.end()) < 100)
    throw std::runtime_error("usage: core-scale [POLICY [NODES...]], with at least 100 nodes");
  fmt::print(
      "| Nodes | Waiting | Submissions/s | Decisions/s | With endings | CPUs in use | Longest turn "
      "| Bytes/waiting job | Time |\n|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const std::uint32_t nodes : sizes)
    measure(nodes, static_cast<SchedulingPolicy>(policy - kPolicyNames.begin()));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "core-scale: %s\n", error.what());
  return 1;
}
