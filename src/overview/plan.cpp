// The plan of one partition, and where a job would fit into it.
#include <algorithm>
#include <array>

#include "model/site/occurrences.h"
#include "overview/scene.h"

namespace allot::overview {
namespace {

using std::chrono::days;
using std::chrono::hours;

constexpr std::int64_t kFreeSteps = 288;
constexpr std::size_t kStaysInRow = 300;
constexpr std::size_t kClosuresInRow = 100;
constexpr std::size_t kNameBytes = 100;
constexpr std::array<Minutes, 6> kUsualLimits{Minutes{15}, hours{1}, hours{4}, hours{12}, days{1}, days{3}};

// What a job, or else a closure, takes of one node.
struct Claim {
  std::uint32_t place = 0;
  Window window;
  std::int64_t cpus = 0;
  std::int64_t memory_mib = 0;
  const Job* job = nullptr;
  const Reservation* reservation = nullptr;
};

// How many CPUs a job could have on one node, from `time` until the next step.
struct Step {
  Instant time;
  std::int64_t cpus = 0;
};

// A job that is ending, or overdue, still holds its nodes for a moment.
Window window_of(const Job& job, Instant now) {
  Instant end = job.outcome ? now : job.due().value_or(Instant::max());
  if (job.run->preemption) end = std::min(end, job.run->preemption->grace.end);
  return {job.run->start, std::max(end, now + Seconds{1})};
}

void add_closures(std::vector<Claim>& claims, const Scene& scene, const Reservation& reservation,
                  const std::vector<bool>& is_wanted, Instant horizon) {
  for (Instant from = scene.now; from < horizon;) {
    const auto next = next_occurrence(reservation, scene.floor.calendar(), from);
    if (!next || next->start >= horizon) return;
    for (const std::uint32_t place : scene.floor.nodes_in(reservation)) {
      if (is_wanted[place])
        claims.push_back({place, *next, scene.floor.site().nodes[place].cpus(), 0, nullptr, &reservation});
    }
    from = next->end;
  }
}

// In order of place and then of start.
std::vector<Claim> claims_on(const Scene& scene, std::span<const Booking> bookings,
                             const Floor::Places& places, Instant horizon) {
  std::vector<bool> is_wanted(scene.nodes.size());
  for (const std::uint32_t place : places) is_wanted[place] = true;
  std::vector<Claim> claims;
  for (const auto& [key, job] : scene.queue.running()) {
    const Window window = window_of(*job, scene.now);
    for (const Share& share : job->run->placement) {
      if (const auto place = scene.floor.place_of(share.node); place && is_wanted[*place])
        claims.push_back({*place, window, static_cast<std::int64_t>(share.cpus.size()),
                          static_cast<std::int64_t>(share.memory_mib), job.get()});
    }
  }
  for (const auto& [job, room] : bookings) {
    if (room->window.start >= horizon || room->window.end <= scene.now) continue;
    for (const Room::Part& part : room->parts) {
      if (part.node < is_wanted.size() && is_wanted[part.node])
        claims.push_back({part.node, room->window, part.cpus, part.memory_mib, job});
    }
  }
  for (const Reservation& each : scene.floor.site().reservations)
    add_closures(claims, scene, each, is_wanted, horizon);
  std::ranges::stable_sort(claims, {},
                           [](const Claim& each) { return std::pair{each.place, each.window.start}; });
  return claims;
}

// For a job that leaves its memory to the partition's default.
std::int64_t cpus_for(std::int64_t memory_mib, const Node& node, const Partition& partition) {
  if (memory_mib <= 0) return 0;
  const auto free_mib = static_cast<std::uint64_t>(memory_mib);
  if (const auto& wanted = partition.default_memory_per_node_mib)
    return free_mib >= (*wanted == 0 ? node.memory_mib : std::min(*wanted, node.memory_mib)) ? node.cpus()
                                                                                             : 0;
  const std::uint64_t each_mib =
      std::min(partition.default_memory_per_cpu_mib, node.memory_mib / node.cpus());
  return static_cast<std::int64_t>(free_mib / std::max<std::uint64_t>(1, each_mib));
}

// What no listed job accounts for, as where Slurm hides other users' jobs, is taken to be held for good.
std::vector<Step> steps_of(const Scene& scene, const Partition& partition, std::uint32_t place,
                           std::span<const Claim> claims) {
  struct Change {
    Instant time;
    std::int64_t cpus = 0;
    std::int64_t memory_mib = 0;
  };
  const Node& node = scene.floor.site().nodes[place];
  std::int64_t unexplained_cpus = scene.nodes[place].allocated_cpus;
  std::vector<Change> changes{{scene.now, node.cpus(), static_cast<std::int64_t>(node.memory_mib)}};
  changes.reserve((2 * claims.size()) + 1);
  for (const Claim& claim : claims) {
    changes.push_back({std::max(claim.window.start, scene.now), -claim.cpus, -claim.memory_mib});
    changes.push_back({claim.window.end, claim.cpus, claim.memory_mib});
    if (claim.job != nullptr && claim.job->run) unexplained_cpus -= claim.cpus;
  }
  changes.front().cpus -= std::max<std::int64_t>(0, unexplained_cpus);
  std::ranges::sort(changes, {}, &Change::time);
  std::vector<Step> steps;
  Change left;
  for (const Change& change : changes) {
    left.cpus += change.cpus;
    left.memory_mib += change.memory_mib;
    if (steps.empty() || steps.back().time != change.time) steps.push_back({change.time});
    steps.back().cpus = std::clamp<std::int64_t>(left.cpus, 0, cpus_for(left.memory_mib, node, partition));
  }
  return steps;
}

// The free CPUs of many nodes on a grid of times. Within a cell of it, a node counts with its least.
class FreeCurve {
 public:
  FreeCurve(Instant now, Seconds span)
      : now_(now), cell_(std::chrono::ceil<Seconds>(Millis{span} / kFreeSteps)) {}

  void add(const std::vector<Step>& steps) {
    std::int64_t counted = 0;
    std::int64_t cpus = 0;
    for (auto step = steps.begin(); step != steps.end() && cell_of(step->time) < kFreeSteps;) {
      const std::int64_t cell = cell_of(step->time);
      std::int64_t least = step->time == start_of(cell) ? step->cpus : cpus;
      for (; step != steps.end() && cell_of(step->time) == cell; ++step)
        least = std::min(least, cpus = step->cpus);
      changes_.at(cell) += least - counted;
      changes_.at(cell + 1) += cpus - least;
      counted = cpus;
    }
  }

  [[nodiscard]] std::vector<FreeStep> steps() const {
    std::vector<FreeStep> curve;
    std::int64_t cpus = 0;
    for (std::int64_t cell = 0; cell < kFreeSteps; ++cell) {
      cpus += changes_.at(cell);
      if (cell == 0 || changes_.at(cell) != 0)
        curve.push_back({start_of(cell), static_cast<std::uint64_t>(cpus)});
    }
    return curve;
  }

 private:
  [[nodiscard]] std::int64_t cell_of(Instant time) const { return (time - now_) / cell_; }
  [[nodiscard]] Instant start_of(std::int64_t cell) const { return now_ + (cell * cell_); }

  Instant now_;
  Seconds cell_;
  std::array<std::int64_t, kFreeSteps + 1> changes_{};
};

std::vector<Vacancy> limits_to_try(const Partition& partition) {
  std::vector<Vacancy> vacancies;
  for (const Minutes limit : kUsualLimits) {
    vacancies.push_back({std::min(limit, partition.max_time.value_or(limit))});
    if (vacancies.back().time_limit == partition.max_time) break;
  }
  return vacancies;
}

// Gives the node's part.
std::uint32_t add_vacancy(Vacancy& vacancy, const std::vector<Step>& steps, const Node& node) {
  const Instant end = steps.front().time + vacancy.time_limit;
  std::uint32_t least = node.cpus();
  for (auto step = steps.begin(); step != steps.end() && step->time < end; ++step)
    least = std::min(least, static_cast<std::uint32_t>(step->cpus));
  vacancy.cpus += least;
  vacancy.whole_nodes += least == node.cpus() ? 1 : 0;
  vacancy.most_cpus_on_a_node = std::max(vacancy.most_cpus_on_a_node, least);
  return least;
}

Closure::Kind kind_of(const Reservation& reservation) {
  if (reservation.maintenance) return Closure::Kind::maintenance;
  return reservation.automatic && reservation.weekly ? Closure::Kind::owners : Closure::Kind::reservation;
}

PlanRow row_of(const Scene& scene, NodeCell node, std::span<const Claim> claims, Instant end) {
  PlanRow row{std::move(node)};
  for (const Claim& claim : claims) {
    if (claim.window.start >= end) break;
    if (const Job* job = claim.job; job != nullptr && row.stays.size() < kStaysInRow)
      row.stays.push_back({link_of(*job), job->request().name.substr(0, kNameBytes),
                           scene.informant.name_of(job->user()), job->user(), !job->run, claim.window,
                           static_cast<std::uint32_t>(claim.cpus)});
    if (claim.reservation != nullptr && row.closures.size() < kClosuresInRow)
      row.closures.push_back({claim.reservation->name, kind_of(*claim.reservation), claim.window});
  }
  return row;
}

bool takes_jobs(NodeLook look) { return look != NodeLook::down && look != NodeLook::drained; }

}  // namespace

std::optional<PlanView> plan_view(const Scene& scene, std::span<const Booking> bookings,
                                  const AskPlan& asked) {
  const Site& site = scene.floor.site();
  const Partition* partition =
      asked.partition.empty() ? &site.default_partition() : named(site.partitions, asked.partition);
  if (partition == nullptr) return std::nullopt;
  const Floor::Places& places = scene.floor.nodes_in(*partition);
  const Seconds span = std::clamp<Seconds>(asked.span, Minutes{1}, kLongestPlan);
  PlanView view{.partition = partition->name,
                .node_count = static_cast<std::uint32_t>(places.size()),
                .from = asked.from < places.size() ? asked.from : 0,
                .vacancies = limits_to_try(*partition)};
  for (const Partition& each : site.partitions) view.partitions.push_back(each.name);

  const Instant horizon = scene.now + std::max<Seconds>(span, view.vacancies.back().time_limit);
  const std::vector<Claim> claims = claims_on(scene, bookings, places, horizon);
  const std::vector<NodeLook> looks = looks_of(scene);
  FreeCurve free{scene.now, span};
  for (std::size_t at = 0; at < places.size(); ++at) {
    const std::uint32_t place = places[at];
    const std::span<const Claim> own = std::ranges::equal_range(claims, place, {}, &Claim::place);
    const bool is_open = partition->state == PartitionState::up && takes_jobs(looks[place]);
    const std::vector<Step> steps =
        is_open ? steps_of(scene, *partition, place, own) : std::vector<Step>{{scene.now}};
    free.add(steps);
    std::vector<std::uint32_t> vacant;
    vacant.reserve(view.vacancies.size());
    for (Vacancy& each : view.vacancies) vacant.push_back(add_vacancy(each, steps, site.nodes[place]));
    if (at < view.from || view.rows.size() == kRowsInPlan) continue;
    view.rows.push_back(row_of(scene, cell_of(scene, place, looks[place]), own, scene.now + span));
    view.rows.back().vacant_cpus = std::move(vacant);
  }
  view.free = free.steps();
  return view;
}

}  // namespace allot::overview
