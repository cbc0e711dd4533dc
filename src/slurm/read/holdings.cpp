#include "slurm/read/holdings.h"

#include <array>
#include <map>

#include "core/inquiry/planning.h"

namespace allot::slurm {
namespace {

constexpr std::size_t kCpus = 0;
constexpr std::size_t kMemory = 1;
constexpr std::size_t kGpus = 2;
using Amounts = std::array<std::uint64_t, 3>;  // in that order

Amounts amounts_of(const Share& share) { return {share.cpus.size(), share.memory_mib, share.gpus.size()}; }

// One node, as its resources are handed out.
class Stock {
 public:
  explicit Stock(const Node& node)
      : node_(&node), free_{node.cpus(), node.memory_mib, node.gpus.size()}, gpu_taken_(node.gpus.size()) {}

  void set_load(const NodeLoad& load) { unexplained_ = {load.cpus, load.memory_mib, load.gpus}; }
  [[nodiscard]] const Amounts& unexplained() const { return unexplained_; }

  // Adds as much of `wanted` to the share as there is, and takes that off `wanted`.
  void give(Share& share, Amounts& wanted, bool only_if_loaded, std::string_view gpu_model) {
    const std::uint64_t first_cpu = node_->cpus() - free_[kCpus];
    Amounts given{};
    for (std::size_t kind = 0; kind < given.size(); ++kind) {
      given[kind] = std::min({wanted[kind], free_[kind], only_if_loaded ? unexplained_[kind] : UINT64_MAX});
      wanted[kind] -= given[kind];
      free_[kind] -= given[kind];
      unexplained_[kind] -= std::min(given[kind], unexplained_[kind]);
    }
    if (given[kCpus] > 0)
      share.cpus.extend(static_cast<std::uint32_t>(first_cpu),
                        static_cast<std::uint32_t>(first_cpu + given[kCpus] - 1));
    share.memory_mib += given[kMemory];
    if (given[kGpus] > 0) give_gpus(share, given[kGpus], gpu_model);
  }

 private:
  void give_gpus(Share& share, std::uint64_t count, std::string_view model) {
    std::vector<std::uint32_t> gpus = share.gpus.values();
    const std::size_t wanted = gpus.size() + count;
    for (const bool any_model : {model.empty(), true}) {
      for (std::uint32_t gpu = 0; gpu < gpu_taken_.size() && gpus.size() < wanted; ++gpu) {
        if (gpu_taken_[gpu] || (!any_model && node_->gpus[gpu] != model)) continue;
        gpu_taken_[gpu] = true;
        gpus.push_back(gpu);
      }
    }
    share.gpus = IndexSet::of(std::move(gpus));
  }

  const Node* node_;
  Amounts free_;
  Amounts unexplained_{};
  std::vector<bool> gpu_taken_;
};

using Stocks = std::map<std::string_view, Stock>;

std::string_view gpu_model_of(const Job& job) {
  const auto& gpus = job.request().resources.gpus;
  return gpus ? std::string_view{gpus->model} : "";
}

// Gives what it is still owed. The share of a job on one node is no estimate, whatever sinfo saw a moment
// before.
Amounts give_even_shares(Job& job, Stocks& stocks) {
  Run& run = *job.run;
  const bool is_estimate = run.placement.size() > 1;
  std::erase_if(run.placement, [&](const Share& share) { return !stocks.contains(share.node); });
  run.busy_nodes = node_names(run.placement);
  Amounts owed{};
  for (Share& share : run.placement) {
    Amounts wanted = amounts_of(share);
    if (job.state == JobState::suspended) wanted[kCpus] = 0;
    share = {share.node, share.tasks};
    stocks.at(share.node).give(share, wanted, is_estimate, gpu_model_of(job));
    for (std::size_t kind = 0; kind < owed.size(); ++kind) owed[kind] += wanted[kind];
  }
  return owed;
}

Job unseen_job(JobId id, Share share, Instant now) {
  Submission submission{id, {core::kUnseenOwner}, now, {.partitions = {""}}};
  Run run{.start = now, .busy_nodes = {share.node}};
  run.placement.push_back(std::move(share));
  return {.id = id,
          .submission = std::make_shared<const Submission>(std::move(submission)),
          .state = JobState::running,
          .run = std::move(run)};
}

}  // namespace

void settle_holdings(Snapshot& snapshot, const std::vector<NodeLoad>& loads) {
  Stocks stocks;
  for (const Node& node : snapshot.site.nodes) stocks.emplace(node.name, node);
  for (const NodeLoad& load : loads) {
    if (const auto stock = stocks.find(load.status.name); stock != stocks.end()) stock->second.set_load(load);
  }
  std::vector<std::pair<Job*, Amounts>> running;
  for (QueueRow& row : snapshot.jobs) {
    if (row.job.run) running.emplace_back(&row.job, Amounts{});
  }
  std::ranges::stable_sort(running, {}, [](const auto& each) { return each.first->run->placement.size(); });
  for (auto& [job, owed] : running) owed = give_even_shares(*job, stocks);
  for (auto& [job, owed] : running) {
    for (Share& share : job->run->placement)
      stocks.at(share.node).give(share, owed, true, gpu_model_of(*job));
  }
  std::uint32_t last_id = snapshot.jobs.empty() ? 0 : number(snapshot.jobs.back().job.id);
  std::erase_if(snapshot.jobs,
                [](const QueueRow& row) { return row.job.run && row.job.run->placement.empty(); });
  for (auto& [name, stock] : stocks) {
    Amounts left = stock.unexplained();
    Share share{std::string(name)};
    stock.give(share, left, true, "");
    if (amounts_of(share) != Amounts{})
      snapshot.jobs.push_back({unseen_job(JobId{++last_id}, std::move(share), snapshot.time)});
  }
}

}  // namespace allot::slurm
