#include "core/plan/free/node_pool.h"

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

}  // namespace

std::optional<Instant> expected_end(const Job& job) {
  const Run& run = *job.run;
  if (!run.expected || run.suspended_at) return std::nullopt;
  return run.boots_until.value_or(run.start) + run.suspended_for + *run.expected;
}

Window stay_of(const Job& job, Planned planned) {
  // With no limit, a little less than a job that starts at the same moment is planned for. That job would
  // otherwise seem to fit exactly into the gap before whoever waits for this one.
  Instant end = job.due().value_or(job.run->start + kPlanningHorizon - Minutes{1});
  if (planned == Planned::as_expected) end = std::min(end, expected_end(job).value_or(end));
  if (job.run->preemption) end = std::min(end, job.run->preemption->grace.end);
  if (job.outcome) end = std::min(end, job.outcome->time);
  return {Instant::min(), end};
}

NodePool::NodePool(const Site& site) : site_(&site), uses_(site.nodes.size()), vacancies_(site.nodes.size()) {
  for (const Node& each : site.nodes) {
    by_name_.emplace(each.name, static_cast<NodeIndex>(records_.size()));
    NodeRecord& record = records_.emplace_back();
    record.status = {.name = each.name, .silent_since = Instant{}};
    record.cpus = CpuMap{each.cpus()};
    record.gpu_held.resize(each.gpus.size());
  }
  for (const Partition& partition : site.partitions) {
    auto& members = by_partition_.emplace_back();
    for (const std::string& name : partition.nodes) members.push_back(by_name_.at(name));
    std::sort(members.begin(), members.end());
  }
  for (const Reservation& reservation : site.reservations) {
    auto& members = reserved_.emplace_back(site.nodes.size());
    for (const std::string& name : reservation.nodes) members[number(by_name_.at(name))] = true;
  }
  sort_into_kinds();
}

void NodePool::sort_into_kinds() {
  std::vector<std::vector<std::size_t>> partitions(records_.size());
  for (std::size_t partition = 0; partition < by_partition_.size(); ++partition) {
    for (const NodeIndex member : by_partition_[partition]) partitions[number(member)].push_back(partition);
  }
  const auto traits = [&](std::size_t index) {
    const Node& n = site_->nodes[index];
    return std::tie(n.sockets, n.cores_per_socket, n.threads_per_core, n.memory_mib, n.features, n.gpus,
                    partitions[index]);
  };
  std::map<decltype(traits(0)), KindIndex> known;
  for (std::size_t index = 0; index < records_.size(); ++index)
    records_[index].kind = known.emplace(traits(index), static_cast<KindIndex>(known.size())).first->second;
  kinds_ = known.size();
}

bool NodePool::note_status(NodeIndex index) {
  const NodeRecord& record = (*this)[index];
  const Use if_any = record.is_awake() ? Use::at_once : Use::when_woken;
  const Use use = record.takes_work() ? if_any : Use::none;
  if (std::exchange(uses_[number(index)], use) == use) return false;
  note_vacancy(index);
  suitable_.forget();
  return true;
}

void NodePool::note_vacancy(NodeIndex index) {
  vacancies_.set(index,
                 uses_[number(index)] == Use::none ? Amounts{} : capacity(node(index)) - (*this)[index].held);
}

std::optional<NodeIndex> NodePool::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional{found->second};
}

Amounts NodePool::free_by_plan(const Candidate& candidate, Window window, const Demand& demand,
                               Planned planned) const {
  Amounts free = capacity(*candidate.node) - (*this)[candidate.index].plan(planned).peak(window);
  free.gpus = std::min(free.gpus, gpus_of_model(*candidate.node, demand.gpu_model()));
  return free;
}

Amounts NodePool::free_in_fact(const Candidate& candidate, Window window, const Demand& demand,
                               Planned planned) const {
  const NodeRecord& record = (*this)[candidate.index];
  Amounts free = capacity(*candidate.node) - upper(record.held, record.plan(planned).peak(window));
  if (free.gpus <= 0 || demand.gpu_model().empty()) return free;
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
         // Jobs hold whole cores, so the lowest idle CPUs are whole cores too.
         .cpus = (*this)[slot.node].cpus.lowest_idle(static_cast<std::uint64_t>(slot.amounts.cpus)),
         .memory_mib = static_cast<std::uint64_t>(slot.amounts.memory_mib),
         .gpus = first_of(idle_gpus(slot.node, gpu_model), static_cast<std::uint64_t>(slot.amounts.gpus))});
  }
  return placement;
}

Layout NodePool::held_by(const Job& job) const {
  Layout layout;
  for_each_busy_share(job, [&](const Share& share) {
    layout.push_back({by_name_.at(share.node), share.tasks, amounts_held(job, share)});
  });
  return layout;
}

void NodePool::plan(const Job& job, Window window, bool holding) {
  for_each_busy_share(job, [&](const Share& share) {
    const Amounts amounts = amounts_held(job, share);
    (*this)[by_name_.at(share.node)].timeline.add(window, holding ? amounts : -amounts);
  });
}

void NodePool::account(const Job& job, bool holding) {
  for_each_busy_share(job, [&](const Share& share) {
    const NodeIndex index = by_name_.at(share.node);
    NodeRecord& record = (*this)[index];
    const auto gpus = share.gpus.values();
    // A node may have shrunk since. What the job has beyond it still counts in the amounts.
    if (job.state != JobState::suspended)
      holding ? record.cpus.take(share.cpus) : record.cpus.give_back(share.cpus);
    for (const auto gpu : gpus) {
      if (gpu < record.gpu_held.size()) record.gpu_held[gpu] = holding;
    }

    const Amounts amounts = amounts_held(job, share);
    record.held += holding ? amounts : -amounts;
    note_vacancy(index);
    record.timeline.add(stay_of(job), holding ? amounts : -amounts);
    if (site_->policy == SchedulingPolicy::predictive)
      record.at_worst.add(stay_of(job, Planned::at_worst), holding ? amounts : -amounts);
    if (holding) {
      record.jobs.insert(job.id);
      record.idle_since.reset();
    } else {
      record.jobs.erase(job.id);
    }
  });
}

}  // namespace allot::core
