#include "guide/examples/trials.h"

#include <array>
#include <set>

#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "core/admit/verdict.h"

namespace allot::guide {
namespace {

using Per = MemoryRequest::Per;

// Work is counted in looks at a node.
constexpr std::int64_t kWorkForScript = 100'000'000;
constexpr std::int64_t kWorkForExample = 15'000'000;
constexpr std::size_t kWorkOfTrial = 300;

constexpr std::size_t kMostQos = 16;    // in one partition
constexpr std::size_t kMostPlaces = 8;  // that serve only some of the members
constexpr std::array kTimes{Minutes{30}, Minutes{10}, Minutes{5}, Minutes{2}};
constexpr std::array<std::uint64_t, 5> kMemoriesMib{512, 256, 128, 64, 16};

Partitions best_first(const Survey& survey) {
  const auto shut = survey.reserved_by(survey.now);
  const Partitions with_cpus_alone =
      survey.partitions_with([](const Node& node) { return node.gpus.empty(); });
  const std::set<const Partition*> plain(with_cpus_alone.begin(), with_cpus_alone.end());
  Partitions all = survey.partitions_with([](const Node&) { return true; });
  std::erase_if(all, [](const Partition* each) {
    return each->state == PartitionState::drain || each->state == PartitionState::inactive ||
           !can_be_typed(each->name);
  });
  std::ranges::stable_sort(all, {}, [&](const Partition* each) {
    return std::tuple{each->state != PartitionState::up,
                      shut.contains(each),
                      !each->is_default,
                      !plain.contains(each),
                      each->min_nodes > 1,
                      each->exclusive,
                      each->preempt_mode != PreemptMode::off};
  });
  return all;
}

JobRequest request_in(const Partition& partition, const std::string& qos, const Wish& wish) {
  JobRequest request{.name = "first", .partitions = {partition.name}, .qos = qos, .time_limit = wish.time};
  request.work_dir = "/";
  request.requeue_left_to_site = true;
  ResourceRequest& size = request.resources;
  size.min_nodes = size.max_nodes = size.tasks = std::max(1U, partition.min_nodes);
  size.cpus_per_task = 1;
  size.memory = {Per::node, wish.memory_mib};
  if (wish.edit) wish.edit(request);
  return request;
}

// What admission does that the pool does not count.
std::size_t further_work(const Site& site, const Partition& partition, const JobRequest& request) {
  const bool reads_each_node = !request.resources.constraint.empty() || request.resources.gpus;
  const bool has_hours =
      std::ranges::any_of(site.reservations, [](const Reservation& each) { return each.weekly.has_value(); });
  return (reads_each_node ? site.nodes.size() : 0) +
         (has_hours ? partition.nodes.size() * (2 + site.reservations.size() / 8) : 0);
}

}  // namespace

bool can_be_typed(std::string_view name) {
  constexpr std::size_t kLongestBytes = 128;
  return name.size() <= kLongestBytes && printable(name) == name &&
         name.find_first_of("\\,") == std::string_view::npos;
}

Trials::Trials(const Survey& survey)
    : survey_(survey), ground_(survey.rules), preferred_(best_first(survey)) {
  for (const Qos& upper : survey.site().qos) {
    for (const std::string& lower : upper.preempts) preempted_.insert(to_lower(lower));
  }
}

std::optional<Fit> Trials::find(const Wish& wish, const Members& members, const JobRequest* base) {
  work_left_ = base == nullptr ? kWorkForScript : kWorkForExample;
  Partitions partitions = in_order(wish, base);
  auto fit = best_of(partitions, false, wish, members, base);
  std::erase_if(partitions, [](const Partition* each) { return each->allow_groups.empty(); });
  if (!fit) fit = best_of(partitions, true, wish, members, base);
  if (fit) grow(*fit, wish);
  return fit;
}

Partitions Trials::in_order(const Wish& wish, const JobRequest* base) const {
  Partitions all = preferred_;
  if (wish.partitions) {
    const std::set<const Partition*> wanted(wish.partitions->begin(), wish.partitions->end());
    std::erase_if(all, [&](const Partition* each) { return !wanted.contains(each); });
  }
  std::ranges::stable_partition(
      all, [&](const Partition* each) { return base != nullptr && each->name == base->partitions.front(); });
  return all;
}

Names Trials::qos_to_try(const Partition& partition, const Names& usable, const JobRequest* base) const {
  Names names{base == nullptr ? "" : base->qos};
  for (const std::string& each : usable) {
    if (names.size() == kMostQos || survey_.site().qos.size() == 1) break;
    const bool is_allowed =
        (partition.allow_qos.empty() || core::lists_in_any_case(partition.allow_qos, each)) &&
        !core::lists_in_any_case(partition.deny_qos, each);
    if (is_allowed && each != names.front() && can_be_typed(each)) names.push_back(each);
  }
  return names;
}

std::optional<Fit> Trials::best_of(const Partitions& partitions, bool lends_group, const Wish& wish,
                                   const Members& members, const JobRequest* base) {
  const auto is_risky = [&](const std::string& qos) { return preempted_.contains(to_lower(qos)); };
  Names usable;
  for (const Member* each : members) std::ranges::move(survey_.qos_of(*each), std::back_inserter(usable));
  drop_repeats(usable);
  std::ranges::stable_partition(usable, [&](const std::string& each) { return !is_risky(each); });
  std::optional<Fit> best;
  std::size_t places = 0;
  for (const Partition* partition : partitions) {
    for (const std::string& qos : wish.qos ? Names{*wish.qos} : qos_to_try(*partition, usable, base)) {
      // That it serves more users does not make up for being preempted.
      if (best && !wish.qos && is_risky(qos) && !is_risky(best->request.qos)) continue;
      auto fit = fit_at({partition, qos, lends_group}, wish, members);
      if (!fit) continue;
      if (!best || fit->served.size() > best->served.size()) best = std::move(fit);
      if (best->served.size() == members.size() || ++places == kMostPlaces) return best;
    }
    if (work_left_ <= 0) break;
  }
  return best;
}

// Whoever can have any such job there can have the smallest.
std::optional<Fit> Trials::fit_at(const Place& place, const Wish& wish, const Members& members) {
  JobRequest smallest = request_in(*place.partition, place.qos, wish);
  if (!wish.is_time_fixed) smallest.time_limit = Minutes{1};
  if (!wish.is_memory_fixed) smallest.resources.memory->mib = 1;
  return judge(std::move(smallest), place.lends_group, members);
}

void Trials::grow(Fit& fit, const Wish& wish) {
  const auto takes = [&](Minutes time, std::uint64_t memory_mib) {
    JobRequest larger = fit.request;
    larger.time_limit = time;
    larger.resources.memory->mib = memory_mib;
    auto tried = judge(std::move(larger), fit.needs_group, fit.served);
    // More memory is not worth further CPUs.
    if (!tried || tried->served.size() < fit.served.size() ||
        (tried->admitted.cpus_raised && !wish.is_memory_fixed))
      return false;
    fit = std::move(*tried);
    return true;
  };
  work_left_ = std::max(work_left_, kWorkForExample);
  if (takes(wish.time, wish.memory_mib)) return;
  const std::uint64_t least_mib = fit.request.resources.memory->mib;
  if (!wish.is_time_fixed && !takes(wish.time, least_mib)) {
    for (const Minutes time : kTimes) {
      if (time < wish.time && takes(time, least_mib)) break;
    }
  }
  const Minutes time = *fit.request.time_limit;
  if (wish.is_memory_fixed || takes(time, wish.memory_mib)) return;
  for (const std::uint64_t mib : kMemoriesMib) {
    if (mib < wish.memory_mib && takes(time, mib)) break;
  }
}

std::optional<Fit> Trials::judge(JobRequest request, bool lends_group, const Members& members) {
  Fit fit{.request = std::move(request), .needs_group = lends_group};
  for (const Member* member : members) {
    if (work_left_ <= 0) return std::nullopt;
    auto admitted = admit(fit.request, lends_group, *member);
    if (!admitted) continue;
    if (fit.served.empty()) fit.admitted = std::move(*admitted);
    fit.served.push_back(member);
  }
  return fit.served.empty() ? std::nullopt : std::optional{std::move(fit)};
}

std::optional<core::Admitted> Trials::admit(JobRequest request, bool lends_group, const Member& member) {
  const Site& site = survey_.site();
  const Partition& partition = *survey_.rules->partition(request.partitions.front());
  Person person = person_of(member);
  const UserId user = person.user;
  if (lends_group) person.groups.push_back(partition.allow_groups.front());
  ground_.people = {};
  ground_.people.learn(std::move(person));
  if (!survey_.scheduler.counts_memory) request.resources.memory->mib = 1;

  const std::uint64_t looks_before = ground_.nodes.looks();
  const std::size_t further = further_work(site, partition, request);
  auto admitted = core::admit_without_advice(
      ground_, {.owner = {user}, .time = survey_.now, .request = std::move(request)}, survey_.now);
  work_left_ -= static_cast<std::int64_t>(kWorkOfTrial + 4 * site.reservations.size() + further +
                                          ground_.nodes.looks() - looks_before);
  return admitted ? std::optional{std::move(*admitted)} : std::nullopt;
}

}  // namespace allot::guide
