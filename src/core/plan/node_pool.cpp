#include "core/plan/node_pool.h"

#include "core/fit/spread.h"

namespace allot::core {
namespace {

// Calls `visit` with each share whose node has not reported the end. Both lists are in the same order.
void for_each_busy_share(const Job& job, auto&& visit) {
  if (!job.run) return;
  auto busy = job.run->busy_nodes.begin();
  for (const Share& share : job.run->placement) {
    if (busy == job.run->busy_nodes.end() || *busy != share.node) continue;
    ++busy;
    visit(share);
  }
}

Amounts amounts_held(const Job& job, const Share& share) {
  return {job.state == JobState::suspended ? 0 : static_cast<std::int64_t>(share.cpus.size()),
          static_cast<std::int64_t>(share.memory_mib), static_cast<std::int64_t>(share.gpus.size())};
}

// Jobs hold whole cores, so the lowest idle CPUs are whole cores too.
std::vector<std::uint32_t> idle_cpus(const NodeRecord& record) {
  std::vector<std::uint32_t> idle;
  for (std::uint32_t cpu = 0; cpu < record.cpu_holders.size(); ++cpu) {
    if (record.cpu_holders[cpu] == 0) idle.push_back(cpu);
  }
  return idle;
}

}  // namespace

Window stay_of(const Job& job) {
  // With no limit, a little less than a job that starts at the same moment is planned for. That job would
  // otherwise seem to fit exactly into the gap before whoever waits for this one.
  Instant end = job.due().value_or(job.run->start + kPlanningHorizon - Minutes{1});
  if (job.run->preemption) end = std::min(end, job.run->preemption->grace.end);
  if (job.outcome) end = std::min(end, job.outcome->time);
  return {Instant::min(), end};
}

NodePool::NodePool(const Site& site) : site_(&site) {
  for (const Node& each : site.nodes) {
    by_name_.emplace(each.name, static_cast<NodeIndex>(records_.size()));
    NodeRecord& record = records_.emplace_back();
    record.status = {.name = each.name, .silent_since = Instant{}};
    record.cpu_holders.resize(each.cpus());
    record.gpu_held.resize(each.gpus.size());
  }
  for (const Partition& partition : site.partitions) {
    auto& members = by_partition_[partition.name];
    for (const std::string& name : partition.nodes) members.push_back(by_name_.at(name));
    std::sort(members.begin(), members.end());
  }
  for (const Reservation& reservation : site.reservations) {
    auto& members = reserved_.emplace_back(site.nodes.size());
    for (const std::string& name : reservation.nodes) members[number(by_name_.at(name))] = true;
  }
}

std::optional<NodeIndex> NodePool::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional{found->second};
}

std::vector<Candidate> NodePool::candidates(std::string_view partition, const Demand& demand) const {
  std::vector<Candidate> suitable;
  const auto members = by_partition_.find(partition);
  if (members == by_partition_.end()) return suitable;
  const auto& required = demand.request().required_nodes;
  for (const NodeIndex index : members->second) {
    const Node& each = node(index);
    if (!demand.suits(each)) continue;
    suitable.push_back(
        {index, &each, std::find(required.begin(), required.end(), each.name) != required.end()});
  }
  return suitable;
}

bool NodePool::any_cpu_free() const {
  return std::any_of(records_.begin(), records_.end(), [](const NodeRecord& record) {
    return record.takes_work() && record.held.cpus < static_cast<std::int64_t>(record.cpu_holders.size());
  });
}

Amounts NodePool::free_by_plan(const Candidate& candidate, Window window, const Demand& demand) const {
  Amounts free = capacity(*candidate.node) - (*this)[candidate.index].timeline.peak(window);
  free.gpus = std::min(free.gpus, gpus_of_model(*candidate.node, demand.gpu_model()));
  return free;
}

Amounts NodePool::free_in_fact(const Candidate& candidate, Window window, const Demand& demand) const {
  const NodeRecord& record = (*this)[candidate.index];
  Amounts free = capacity(*candidate.node) - upper(record.held, record.timeline.peak(window));
  const auto gpus = idle_gpus(candidate.index, demand.gpu_model());
  free.gpus = std::min(free.gpus, static_cast<std::int64_t>(gpus.size()));
  return free;
}

std::vector<std::uint32_t> NodePool::idle_gpus(NodeIndex index, std::string_view model) const {
  const auto& models = node(index).gpus;
  std::vector<std::uint32_t> idle;
  for (std::uint32_t gpu = 0; gpu < models.size(); ++gpu) {
    if (!(*this)[index].gpu_held[gpu] && (model.empty() || models[gpu] == model)) idle.push_back(gpu);
  }
  return idle;
}

Placement NodePool::pick(const Layout& layout, std::string_view gpu_model) const {
  Placement placement;
  placement.reserve(layout.size());
  for (const Slot& slot : layout) {
    placement.push_back(
        {.node = node(slot.node).name,
         .tasks = slot.tasks,
         .cpus = first_of(idle_cpus((*this)[slot.node]), static_cast<std::uint64_t>(slot.amounts.cpus)),
         .memory_mib = static_cast<std::uint64_t>(slot.amounts.memory_mib),
         .gpus = first_of(idle_gpus(slot.node, gpu_model), static_cast<std::uint64_t>(slot.amounts.gpus))});
  }
  return placement;
}

void NodePool::plan(const Job& job, Window window, bool holding) {
  for_each_busy_share(job, [&](const Share& share) {
    const Amounts amounts = amounts_held(job, share);
    (*this)[by_name_.at(share.node)].timeline.add(window, holding ? amounts : -amounts);
  });
}

void NodePool::account(const Job& job, bool holding) {
  for_each_busy_share(job, [&](const Share& share) {
    NodeRecord& record = (*this)[by_name_.at(share.node)];
    const auto cpus = job.state == JobState::suspended ? std::vector<std::uint32_t>{} : share.cpus.values();
    const auto gpus = share.gpus.values();
    // A node may have shrunk since. What the job has beyond it still counts in the amounts.
    for (const auto cpu : cpus) {
      if (cpu < record.cpu_holders.size()) holding ? ++record.cpu_holders[cpu] : --record.cpu_holders[cpu];
    }
    for (const auto gpu : gpus) {
      if (gpu < record.gpu_held.size()) record.gpu_held[gpu] = holding;
    }

    const Amounts amounts = amounts_held(job, share);
    record.held += holding ? amounts : -amounts;
    record.timeline.add(stay_of(job), holding ? amounts : -amounts);
    if (holding) {
      record.jobs.insert(job.id);
      record.idle_since.reset();
    } else {
      record.jobs.erase(job.id);
    }
  });
}

}  // namespace allot::core
