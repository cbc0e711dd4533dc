#include "core/life/running/step_layout.h"

#include <algorithm>
#include <limits>

#include "core/fit/bisect.h"
#include "core/fit/spread.h"
#include "model/limits.h"

namespace allot::core {
namespace {

constexpr std::uint32_t kAnyNumber = std::numeric_limits<std::uint32_t>::max();

// The job's share of one node, as a step may use it.
struct Room {
  const Share* share = nullptr;
  std::size_t position = 0;
  bool required = false;
  std::uint64_t all_cpus = 0;
  IndexSet free_cpus;
  std::uint64_t free_memory_mib = 0;
  IndexSet free_gpus;  // of the model that the step asks for
};

using Rooms = std::vector<Room>;

bool names(const std::vector<std::string>& list, const std::string& node) {
  return std::find(list.begin(), list.end(), node) != list.end();
}

IndexSet usable_gpus(const Node& node, const StepRequest& request, const Share& share) {
  if (!request.gpus || request.gpus->model.empty()) return share.gpus;
  auto gpus = share.gpus.values();
  std::erase_if(gpus, [&](std::uint32_t gpu) {
    return gpu >= node.gpus.size() || node.gpus[gpu] != request.gpus->model;
  });
  return IndexSet::of(std::move(gpus));
}

IndexSet usable_cpus(const Node& node, const Job& job, const Share& share) {
  const std::uint32_t threads = usable_threads(job.request().resources, node);
  auto cpus = share.cpus.values();
  std::erase_if(cpus, [&](std::uint32_t cpu) { return cpu % node.threads_per_core >= threads; });
  return IndexSet::of(std::move(cpus));
}

Rooms empty_rooms(const NodePool& nodes, const Job& job, const StepRequest& request) {
  const Placement& placement = job.run->placement;
  Rooms rooms;
  for (std::size_t position = request.relative.value_or(0); position < placement.size(); ++position) {
    const Share& share = placement[position];
    if (names(request.excluded_nodes, share.node)) continue;
    const Node& node = nodes.node(*nodes.find(share.node));
    IndexSet cpus = usable_cpus(node, job, share);
    rooms.push_back({&share, position, names(request.required_nodes, share.node), cpus.size(),
                     std::move(cpus), share.memory_mib, usable_gpus(node, request, share)});
  }
  std::stable_partition(rooms.begin(), rooms.end(), [](const Room& room) { return room.required; });
  return rooms;
}

Rooms left_by(const std::vector<const Step*>& others, Rooms rooms) {
  for (Room& room : rooms) {
    for (const Step* other : others) {
      const Share* taken = share_on(other->placement, room.share->node);
      if (taken == nullptr || other->overlap || !names(other->busy_nodes, taken->node)) continue;
      room.free_cpus = room.free_cpus.without(taken->cpus);
      room.free_gpus = room.free_gpus.without(taken->gpus);
      room.free_memory_mib -= std::min(room.free_memory_mib, taken->memory_mib);
    }
  }
  return rooms;
}

class StepFit {
 public:
  StepFit(const StepRequest& request, const Job& job, std::size_t room_count)
      : request_(request),
        overcommit_(request.overcommit || job.request().resources.overcommit),
        cpus_per_task_(request.cpus_per_task.value_or(1)),
        least_tasks_(request.tasks ? 1 : request.tasks_per_node.value_or(1)) {
    const std::size_t named = std::set(request.required_nodes.begin(), request.required_nodes.end()).size();
    const bool sized = request.min_nodes || request.tasks || named > 0;
    max_nodes_ =
        std::min<std::size_t>(request.max_nodes.value_or(kAnyNumber), request.tasks.value_or(kAnyNumber));
    min_nodes_ = sized ? std::min<std::size_t>(request.min_nodes.value_or(1), max_nodes_) : room_count;
    min_nodes_ = std::max({min_nodes_, named, std::size_t{1}});
    named_ = named;
  }

  [[nodiscard]] std::optional<Placement> place(const Rooms& rooms) const {
    const auto chosen = choose(rooms);
    if (!chosen) return std::nullopt;
    std::vector<std::uint32_t> room_for;
    for (const Room& room : *chosen) room_for.push_back(most_tasks(room));
    const auto tasks = spread(request_.tasks.value_or(0), least_tasks_, room_for, Spread::even);
    Placement placement;
    const auto gpus = spread_gpus(*chosen, tasks);
    for (std::size_t i = 0; i < chosen->size(); ++i)
      placement.push_back(share_of((*chosen)[i], tasks[i], gpus[i]));
    for (Share& share : placement) {
      const auto& named = request_.required_nodes;
      const auto index =
          static_cast<std::size_t>(std::find(named.begin(), named.end(), share.node) - named.begin());
      if (index < request_.tasks_on_required.size()) share.tasks = request_.tasks_on_required[index];
    }
    return placement;
  }

  // Requires: place() fails on these rooms, which no other step uses.
  [[nodiscard]] Rejection why_never(const Rooms& rooms) const {
    const auto never = [](Cause cause, std::uint64_t asked, std::uint64_t allowed) {
      return Rejection{cause, Outlook::never, asked, allowed};
    };
    const std::size_t most_nodes = std::min(rooms.size(), max_nodes_);
    if (min_nodes_ > most_nodes) return never(Cause::node_count, min_nodes_, most_nodes);
    std::vector<std::uint64_t> cpus;
    for (const Room& room : rooms) cpus.push_back(room.all_cpus);
    std::sort(cpus.rbegin(), cpus.rend());
    const std::uint64_t fewest_cpus = cpus[min_nodes_ - 1];
    if (!overcommit_ && cpus_per_task_ > fewest_cpus)
      return never(Cause::cpus_per_task, cpus_per_task_, fewest_cpus);
    if (auto gpus = why_not_gpus(rooms)) return *gpus;
    if (auto memory = why_not_memory(rooms)) return *memory;
    if (!request_.tasks) return never(Cause::tasks_per_node, least_tasks_, fewest_cpus / cpus_per_task_);
    std::vector<std::uint64_t> tasks;
    for (const Room& room : rooms) tasks.push_back(most_tasks(room));
    std::sort(tasks.rbegin(), tasks.rend());
    std::uint64_t allowed = 0;
    for (std::size_t i = 0; i < most_nodes; ++i) allowed += tasks[i];
    return never(Cause::task_count, *request_.tasks, allowed);
  }

 private:
  [[nodiscard]] std::optional<Rejection> why_not_gpus(const Rooms& rooms) const {
    if (!request_.gpus) return std::nullopt;
    StepFit smaller = *this;
    const auto fits = [&](std::uint64_t count) {
      smaller.request_.gpus->count = static_cast<std::uint32_t>(count);
      return smaller.choose(rooms).has_value();
    };
    if (!fits(0)) return std::nullopt;
    return Rejection{Cause::gpus, Outlook::never, request_.gpus->count,
                     largest_fitting(1, request_.gpus->count, fits), request_.gpus->model};
  }

  [[nodiscard]] std::optional<Rejection> why_not_memory(const Rooms& rooms) const {
    if (!request_.memory) return std::nullopt;
    StepFit smaller = *this;
    smaller.request_.memory->mib = 1;
    if (!smaller.choose(rooms)) return std::nullopt;
    const std::uint64_t allowed = largest_fitting(1, request_.memory->mib, [&](std::uint64_t mib) {
      smaller.request_.memory->mib = mib;
      return smaller.choose(rooms).has_value();
    });
    const bool per_cpu = request_.memory->per == MemoryRequest::Per::cpu;
    return Rejection{per_cpu ? Cause::memory_per_cpu : Cause::memory_per_node, Outlook::never,
                     request_.memory->mib, allowed};
  }

  [[nodiscard]] std::uint64_t cpus_for(const Room& room, std::uint64_t tasks) const {
    if (!request_.exact) return room.all_cpus;
    return std::min(tasks * cpus_per_task_, room.all_cpus);
  }

  [[nodiscard]] std::uint32_t gpus_in_all() const {
    return request_.gpus && request_.gpus->per == GpuRequest::Per::job ? request_.gpus->count : 0;
  }

  // A count for the whole step demands none of any one node.
  [[nodiscard]] std::uint64_t least_gpus_for(std::uint64_t tasks) const {
    if (!request_.gpus || gpus_in_all() > 0) return 0;
    return request_.gpus->count * (request_.gpus->per == GpuRequest::Per::task ? tasks : 1);
  }

  [[nodiscard]] std::uint64_t most_gpus_for(const Room& room, std::uint64_t tasks) const {
    return std::max(least_gpus_for(tasks), std::min<std::uint64_t>(gpus_in_all(), room.free_gpus.size()));
  }

  [[nodiscard]] std::vector<std::uint32_t> spread_gpus(const Rooms& rooms,
                                                       const std::vector<std::uint32_t>& tasks) const {
    std::vector<std::uint32_t> counts;
    counts.reserve(rooms.size());
    for (std::size_t i = 0; i < rooms.size(); ++i) {
      counts.push_back(static_cast<std::uint32_t>(gpus_in_all() > 0 ? rooms[i].free_gpus.size()
                                                                    : least_gpus_for(tasks[i])));
    }
    return gpus_in_all() > 0 ? spread(gpus_in_all(), 0, counts, Spread::even) : counts;
  }

  // As in Slurm, --mem=0 is all of the job's memory, and keeps none of it from other steps.
  [[nodiscard]] std::uint64_t memory_for(const Room& room, std::uint64_t tasks, std::uint64_t gpus) const {
    if (!request_.memory) return 0;
    const std::uint64_t mib = std::min(request_.memory->mib, room.share->memory_mib + 1);
    if (request_.memory->per == MemoryRequest::Per::cpu) return mib * cpus_for(room, tasks);
    if (request_.memory->per != MemoryRequest::Per::gpu) return mib;
    return mib * (request_.gpus ? gpus : room.share->gpus.size());
  }

  [[nodiscard]] std::uint32_t most_tasks(const Room& room) const {
    const std::uint32_t ceiling =
        std::min(request_.tasks_per_node.value_or(kAnyNumber), limits::kTasksPerNode);
    const auto most = largest_fitting(1, ceiling, [&](std::uint64_t tasks) {
      return (overcommit_ || tasks * cpus_per_task_ <= room.all_cpus) &&
             cpus_for(room, tasks) <= room.free_cpus.size() &&
             least_gpus_for(tasks) <= room.free_gpus.size() &&
             memory_for(room, tasks, most_gpus_for(room, tasks)) <= room.free_memory_mib;
    });
    return most < least_tasks_ ? 0 : static_cast<std::uint32_t>(most);
  }

  [[nodiscard]] std::pair<std::uint64_t, std::uint32_t> size_of(const Room& room) const {
    return {most_gpus_for(room, 0), most_tasks(room)};
  }

  // The first rooms that suffice; failing that, the largest.
  [[nodiscard]] std::optional<Rooms> choose(Rooms rooms) const {
    std::erase_if(rooms, [&](const Room& room) { return most_tasks(room) == 0; });
    if (rooms.size() < min_nodes_ || (named_ > 0 && !rooms[named_ - 1].required)) return std::nullopt;
    if (auto first = take_enough(rooms)) return first;
    std::stable_sort(rooms.begin() + static_cast<std::ptrdiff_t>(named_), rooms.end(),
                     [&](const Room& a, const Room& b) { return size_of(a) > size_of(b); });
    return take_enough(rooms);
  }

  [[nodiscard]] std::optional<Rooms> take_enough(const Rooms& rooms) const {
    const std::size_t most = std::min(rooms.size(), max_nodes_);
    const std::size_t least = std::max(min_nodes_, request_.max_nodes ? most : 0);
    std::uint64_t tasks = 0;
    std::uint64_t gpus = 0;
    for (std::size_t count = 1; count <= most; ++count) {
      tasks += most_tasks(rooms[count - 1]);
      gpus += rooms[count - 1].free_gpus.size();
      if (count < least || tasks < request_.tasks.value_or(0) || gpus < gpus_in_all()) continue;
      Rooms taken{rooms.begin(), rooms.begin() + static_cast<std::ptrdiff_t>(count)};
      std::sort(taken.begin(), taken.end(),
                [](const Room& a, const Room& b) { return a.position < b.position; });
      return taken;
    }
    return std::nullopt;
  }

  [[nodiscard]] Share share_of(const Room& room, std::uint32_t tasks, std::uint32_t gpus) const {
    return {room.share->node, tasks, first_of(room.free_cpus.values(), cpus_for(room, tasks)),
            memory_for(room, tasks, gpus),
            request_.gpus ? first_of(room.free_gpus.values(), gpus) : room.share->gpus};
  }

  StepRequest request_;
  bool overcommit_;
  std::uint64_t cpus_per_task_;
  std::uint32_t least_tasks_;
  std::size_t min_nodes_ = 1;
  std::size_t max_nodes_ = 1;
  std::size_t named_ = 0;
};

}  // namespace

Result<Placement, Rejection> place_step(const NodePool& nodes, const Job& job, const StepRequest& request,
                                        const std::vector<const Step*>& others) {
  const Rooms rooms = empty_rooms(nodes, job, request);
  for (const std::string& name : request.required_nodes) {
    if (std::none_of(rooms.begin(), rooms.end(),
                     [&](const Room& room) { return room.share->node == name; })) {
      return tl::make_unexpected(Rejection{.cause = Cause::unknown_node, .subject = name});
    }
  }
  const StepFit fit{request, job, rooms.size()};
  if (auto placement = fit.place(request.overlap ? rooms : left_by(others, rooms)))
    return std::move(*placement);
  if (fit.place(rooms)) return tl::make_unexpected(Rejection{Cause::step_must_wait, Outlook::not_now});
  return tl::make_unexpected(fit.why_never(rooms));
}

}  // namespace allot::core
