#include "core/plan/search.h"

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "core/fit/bisect.h"
#include "core/fit/gathering.h"
#include "core/plan/sleepers.h"
#include "model/hosts/rules.h"

namespace allot::core {
namespace {

// Among so few, no index is quicker than a look at each.
constexpr std::size_t kFewNodes = 16;
// After some release times, the search strides over ever more of them. It may then plan a job later than it
// need be, and its cost stays bounded. On a large cluster it strides sooner, and over those of some nodes
// alone.
constexpr std::size_t kExactSearchSteps = 64;
constexpr std::size_t kManyNodes = 512;

Window window_of(Instant start, std::optional<Minutes> limit) {
  return {start, start + limit.value_or(kPlanningHorizon)};
}

// A limit on nodes is met by spreading the job less, and not only by refusing a layout that is too wide.
Bounds bounds_with_caps(const Terms& terms, const ResourceRequest& request) {
  Bounds bounds = terms.bounds;
  for (const Cap& cap : terms.caps) {
    if (cap.is_of_nodes() &&
        cap.allowed < bounds.max_nodes.value_or(request.max_nodes.value_or(UINT32_MAX))) {
      bounds.max_nodes = static_cast<std::uint32_t>(cap.allowed);
    }
  }
  return bounds;
}

// For a request that does not fit the nodes. It names no path, since it stands for all the jobs of a shape.
std::optional<Rejection> lack_of_mounts(const Ground& ground, const Terms& terms,
                                        const ResourceRequest& request) {
  if (request.file_systems.empty()) return std::nullopt;
  ResourceRequest anywhere = request;
  anywhere.file_systems.clear();
  const Demand demand{anywhere, terms.bounds, Demand::Breadth::fewest_nodes};
  const auto suitable = ground.nodes.suitable(*terms.partition, terms.reservation, demand);
  if (!lay_out_on_idle(demand, suitable->all.sample_for(demand))) return std::nullopt;
  std::vector<std::string> paths;
  for (const FileSystem& each : host_rules_of(ground.site()).file_systems) {
    if (lists(request.file_systems, each.name)) paths.push_back(each.path);
  }
  return Rejection{.cause = Cause::path_not_mounted,
                   .subject = "it needs " + join(paths, " and ") + ", and the nodes of partition " +
                              terms.partition->name + " that could run it lack that"};
}

}  // namespace

Search::Search(const Ground& ground, const JobRequest& request, Terms terms, Instant now)
    : ground_(ground),
      request_(request),
      terms_(std::move(terms)),
      demand_(request.resources, bounds_with_caps(terms_, request.resources)),
      suitable_(ground.nodes.suitable(*terms_.partition, terms_.reservation, demand_)),
      now_(now),
      any_asleep_(suitable_->any_asleep && ground.site().power.saves_power()) {}

bool Search::is_plain() const {
  const auto is_shared = [](const Cap& cap) {
    return cap.tally && cap.limit.measure != LimitName::Measure::submitted_jobs;
  };
  return terms_.barriers.empty() && terms_.reservation == nullptr && !request_.time_min &&
         !request_.deadline && longest_stay(now_) == request_.time_limit &&
         std::none_of(terms_.caps.begin(), terms_.caps.end(), is_shared);
}

bool Search::has_limit_on_nodes() const {
  return std::any_of(terms_.caps.begin(), terms_.caps.end(),
                     [](const Cap& cap) { return cap.is_of_nodes(); });
}

Search::Fitted Search::fit(const Demand& demand, const std::vector<Candidate>& among,
                           const Headroom& headroom, const FreeOn& free_on) const {
  std::optional<Rejection> passed;
  const auto is_allowed = [&](const Layout& layout) {
    if (headroom.is_unlimited()) return true;
    auto limit = headroom.passed_by(ground_.claim(terms_, layout, demand.gpu_model()));
    if (limit && !passed) passed = limit;
    return !limit;
  };
  if (!is_allowed({})) return tl::make_unexpected(passed);
  ground_.nodes.count_looks(among.size());
  auto layout = lay_out(demand, among, free_on);
  if (!layout) return tl::make_unexpected(passed);
  if (is_allowed(*layout)) return std::move(*layout);
  // Smaller nodes may do, or fewer, or those that the owner is using already.
  layout = lay_out(demand.on_fewest_nodes(), among, [&](const Candidate& each) {
    const Amounts free = free_on(each);
    const Slot least{each.index, 0, demand.need(*each.node, demand.least())};
    return free.covers(least.amounts) && is_allowed({least}) ? free : Amounts{};
  });
  if (layout && is_allowed(*layout)) return std::move(*layout);
  return tl::make_unexpected(passed);
}

Search::Fitted Search::fit_idle(const std::vector<Candidate>& among, Counting counting) const {
  return fit(demand_.on_fewest_nodes(), among, ground_.tallies.headroom(terms_.caps, counting, {}),
             [&](const Candidate& each) { return free_when_idle(each, demand_); });
}

// Under a limit on nodes, those that the owner has already are not like the others of their kind.
Search::Fitted Search::fit_idle(const NodeSet& among, Counting counting) const {
  if (among.nodes.size() <= kFewNodes || (counting != Counting::nobody && has_limit_on_nodes()))
    return fit_idle(among.nodes, counting);
  return fit_idle(among.sample_for(demand_.on_fewest_nodes()), counting);
}

Result<Layout, Rejection> Search::alone() const {
  auto fitted = fit_idle(suitable_->all, Counting::nobody);
  if (fitted) return std::move(*fitted);
  if (fitted.error()) return tl::make_unexpected(*fitted.error());
  const Demand uncapped{request_.resources, terms_.bounds, Demand::Breadth::fewest_nodes};
  const auto layout = lay_out_on_idle(uncapped, suitable_->all.sample_for(uncapped));
  const Headroom headroom = ground_.tallies.headroom(terms_.caps, Counting::nobody, {});
  const auto passed = layout ? headroom.passed_by(ground_.claim(terms_, *layout, demand_.gpu_model()))
                             : lack_of_mounts(ground_, terms_, request_.resources);
  return tl::make_unexpected(
      passed.value_or(Rejection{.cause = Cause::node_layout, .subject = terms_.partition->name}));
}

std::optional<Rejection> Search::lack_of_gap() const {
  const auto recurs = [](const Reservation* each) { return each->weekly.has_value(); };
  if (std::none_of(terms_.barriers.begin(), terms_.barriers.end(), recurs)) return std::nullopt;
  std::optional<Minutes> least = request_.time_min ? request_.time_min : request_.time_limit;
  if (const Reservation* own = terms_.reservation; own != nullptr && own->end && !own->weekly)
    least = std::min(least.value_or(Minutes::max()), std::chrono::ceil<Minutes>(*own->end - own->start));
  std::optional<Rejection> lack;
  std::vector<Candidate> open;
  for (const Candidate& each : suitable_->all.nodes) {
    const auto gap = fences().longest_gap(each.index);
    if (!gap || (least && *least < gap->first)) {
      open.push_back(each);
      continue;
    }
    const auto allowed = static_cast<std::uint64_t>(std::max(Minutes{1}, gap->first).count() - 1);
    if (lack && lack->allowed >= allowed) continue;
    lack = {Cause::no_gap, Outlook::never, static_cast<std::uint64_t>(least.value_or(Minutes{0}).count()),
            allowed, gap->second->name};
  }
  return lack && fit_idle(open, Counting::nobody) ? std::nullopt : lack;
}

std::optional<Rejection> Search::obstacle() const {
  const auto fitted = fit_idle(nodes(), Counting::running);
  if (fitted) return std::nullopt;
  if (fitted.error() && fitted.error()->outlook == Outlook::not_now) return fitted.error();
  // These two are for a job that was admitted under other rules.
  const std::uint32_t least = request_.resources.min_nodes.value_or(1);
  if (const auto most = terms_.bounds.max_nodes; most && least > *most)
    return Rejection{Cause::node_count, Outlook::never, least, *most, terms_.partition->name};
  if (const auto layout = alone(); !layout) return layout.error();
  std::string away = suitable_->away;
  if (const auto& required = request_.resources.required_nodes; required.size() >= demand_.min_nodes()) {
    std::vector<std::string> names;
    for (const Candidate& each : suitable_->all.nodes) {
      if (each.required && !ground_.nodes[each.index].takes_work()) names.push_back(each.node->name);
    }
    away = compress_hostlist(names);
  }
  if (away.empty() && fitted.error()) return fitted.error();
  return Rejection{
      .cause = Cause::nodes_unavailable, .outlook = Outlook::not_now, .subject = std::move(away)};
}

bool Search::is_overtaken(const Rejection& obstacle, Turn waiting_since) const {
  return obstacle.cause == Cause::policy_limit && obstacle.outlook == Outlook::not_now &&
         ground_.tallies.any_started_since(terms_.caps, waiting_since) && fit_idle(nodes(), Counting::nobody);
}

std::optional<Rejection> Search::deferral(Instant now) const {
  if (terms_.reservation != nullptr && !fences().time_left(now)) {
    return Rejection{.cause = Cause::reservation_not_open,
                     .outlook = Outlook::not_now,
                     .subject = terms_.reservation->name};
  }
  const auto met = fences().met(now, request_.time_min ? request_.time_min : longest_stay(now));
  if (met.empty()) return std::nullopt;
  const Reservation* blamed = nullptr;
  std::vector<Candidate> open;
  for (const Candidate& each : candidates()) {
    const Reservation* reservation = fences().over(each.index, met);
    if (reservation == nullptr) open.push_back(each);
    if (reservation != nullptr && (blamed == nullptr || each.required)) blamed = reservation;
  }
  if (blamed == nullptr || fit_idle(open, Counting::nobody)) return std::nullopt;
  return fences().wait_for(*blamed, now);
}

std::optional<Rejection> Search::lack_of_licences(Instant now) const {
  if (terms_.licences.empty()) return std::nullopt;
  const Headroom headroom =
      ground_.tallies.headroom(terms_.caps, Counting::in_fact, window_of(now, longest_stay(now)));
  const auto passed = headroom.passed_by({terms_.licences});
  return passed && passed->cause == Cause::licences_busy ? passed : std::nullopt;
}

std::optional<Minutes> Search::longest_stay(Instant start) const {
  std::optional<Minutes> limit = request_.time_limit;
  const auto cap = [&](std::optional<Minutes> most) {
    if (most && *most < limit.value_or(Minutes::max())) limit = most;
  };
  cap(terms_.longest_time());
  if (request_.deadline) cap(std::max(Minutes{1}, std::chrono::floor<Minutes>(*request_.deadline - start)));
  if (terms_.reservation != nullptr) cap(fences().time_left(start));
  return limit;
}

std::optional<Opening> Search::opening(const Demand& demand, const std::vector<Candidate>& among,
                                       Counting counting, Window boot, std::optional<Minutes> limit) const {
  if (terms_.reservation != nullptr && !(fences().time_left(boot.start) && fences().time_left(boot.end)))
    return std::nullopt;
  const Window whole{boot.start,
                     std::max(boot.end, window_of(boot.end, limit).end - terms_.planning.lateness)};
  const Window window{
      boot.start, std::min(whole.end, boot.end + terms_.planning.expected.value_or(kPlanningHorizon * 1000))};
  // A reservation is never left to a prediction.
  const auto met = fences().met(
      boot.start, limit ? std::optional{*limit + std::chrono::ceil<Minutes>(boot.end - boot.start)} : limit);
  const auto free = counting == Counting::in_fact ? &NodePool::free_in_fact : &NodePool::free_by_plan;
  const Headroom headroom = ground_.tallies.headroom(terms_.caps, counting, whole);
  const FreeOn free_on = [&](const Candidate& each) {
    const bool is_open = fences().over(each.index, met) == nullptr &&
                         demand.constraint().each_node.passes(each.node->features);
    if (!is_open) return Amounts{};
    const Amounts room = (ground_.nodes.*free)(each, window, demand, terms_.planning.others);
    // A guarantee bears on starts alone: a later booking is made again before it is taken up.
    if (counting != Counting::in_fact || ground_.nodes[each.index].guarantees == 0) return room;
    return lower(room, ground_.nodes.free_in_fact(each, whole, demand, Planned::at_worst));
  };
  const auto fit_on = [&](const std::vector<Candidate>& some) {
    auto fitted = fit(demand, some, headroom, free_on);
    return fitted ? std::optional{std::move(*fitted)} : std::nullopt;
  };
  auto layout = fit_on(among);
  if (const Topology& topology = ground_.rules->topology(); layout && topology.has_switches()) {
    layout = gather({topology, demand, among, free_on, fit_on}, std::move(*layout),
                    window.start < terms_.switches_until ? request_.resources.switches : std::nullopt);
  }
  if (!layout) return std::nullopt;
  if (window.end == whole.end) return Opening{terms_.partition->name, std::move(*layout), whole, limit};
  return Opening{terms_.partition->name, std::move(*layout),      window, limit,
                 std::nullopt,           terms_.planning.expected};
}

std::optional<Opening> Search::shortened(const std::vector<Candidate>& among, Window boot,
                                         std::optional<Minutes> limit) const {
  const auto lasting = [&](std::uint64_t minutes) {
    return opening(demand_, among, Counting::in_fact, boot, Minutes(minutes));
  };
  const auto shortest = static_cast<std::uint64_t>(request_.time_min->count());
  const auto longest = static_cast<std::uint64_t>(limit.value_or(kPlanningHorizon).count());
  if (shortest > longest || !lasting(shortest)) return std::nullopt;
  return lasting(largest_fitting(shortest, longest,
                                 [&](std::uint64_t minutes) { return lasting(minutes).has_value(); }));
}

std::optional<Opening> Search::free_now(const std::vector<Candidate>& among, Window boot) const {
  const auto limit = longest_stay(boot.end);
  if (!request_.resources.prefer.empty()) {
    if (auto preferred = opening(demand_.preferring(), among, Counting::in_fact, boot, limit))
      return preferred;
  }
  auto whole = opening(demand_, among, Counting::in_fact, boot, limit);
  return whole || !request_.time_min ? whole : shortened(among, boot, limit);
}

std::vector<Candidate> Search::vacant(const Amounts& need, std::size_t most) const {
  const auto indexes = ground_.nodes.vacancies().among(nodes().members, need, most);
  std::vector<Candidate> found;
  found.reserve(indexes.size());
  for (const NodeIndex index : indexes) found.push_back({index, &ground_.nodes.node(index)});
  return found;
}

// The first few vacant nodes will do if they give a layout on as few nodes as any could.
std::optional<Opening> Search::on_vacant_nodes(Instant start) const {
  const Extent extent = extent_of(demand_, nodes());
  if (extent.nodes > candidates().size()) return std::nullopt;
  const bool is_choosy = (demand_.wants_most_nodes() && demand_.max_nodes() > demand_.min_nodes()) ||
                         request_.time_min || !request_.resources.prefer.empty() ||
                         !demand_.constraint().alternatives.empty() ||
                         (extent.nodes > 1 && ground_.rules->topology().has_switches());
  if (!is_choosy) {
    const std::size_t most = (2 * extent.nodes) + kFewNodes;
    const auto first = vacant(extent.amounts, most);
    if (first.size() < extent.nodes) return std::nullopt;
    auto found = free_now(first, {start, start});
    if (first.size() < most || (found && found->layout.size() == extent.nodes)) return found;
  }
  return free_now(vacant(extent.amounts, SIZE_MAX), {start, start});
}

std::optional<Opening> Search::now(Instant start) const {
  if (!any_asleep_) {
    const bool look_at_each = candidates().size() <= kFewNodes || nodes().any_required;
    return look_at_each ? free_now(candidates(), {start, start}) : on_vacant_nodes(start);
  }
  const auto can_boot = [](const NodeStatus& status, Instant /*up*/) {
    return status.power != Power::going_off;
  };
  const auto is_asleep = [&](const Slot& slot) { return !ground_.nodes[slot.node].is_awake(); };
  std::optional<Opening> best;
  Sleepers{ground_, candidates(), start, can_boot}.try_fewest(
      [&](const std::vector<Candidate>& among, Instant all_up) {
        auto found = free_now(among, {start, all_up});
        if (!found) return false;
        if (std::any_of(found->layout.begin(), found->layout.end(), is_asleep)) found->boots_until = all_up;
        best = std::move(found);
        return true;
      });
  return best;
}

bool Search::has_room_at(Instant now) const {
  return opening(demand_, candidates(), Counting::in_fact, {now, now}, Minutes{0}).has_value();
}

std::optional<Opening> Search::at(Instant start, const std::vector<Candidate>& among) const {
  const auto limit = longest_stay(start);
  if (!any_asleep_) return opening(demand_, among, Counting::by_plan, {start, start}, limit);
  const auto is_up_in_time = [&](const NodeStatus& /*status*/, Instant up) { return up <= start; };
  std::optional<Opening> best;
  Sleepers{ground_, among, now_, is_up_in_time}.try_fewest(
      [&](const std::vector<Candidate>& some, Instant /*all_up*/) {
        auto found = opening(demand_, some, Counting::by_plan, {start, start}, limit);
        if (!found) return false;
        best = std::move(found);
        return true;
      });
  return best;
}

std::vector<Instant> Search::moments_from(Instant not_before, Instant& all_idle) const {
  std::vector<Instant> moments{not_before};
  Instant last = not_before;
  const std::size_t one_in = (candidates().size() / kManyNodes) + 1;
  for (const Candidate& each : candidates()) {
    const NodeRecord& record = ground_.nodes[each.index];
    if (each.required || number(each.index) % one_in == 0)
      record.plan(terms_.planning.others).append_releases(not_before, moments);
    last = std::max(last, record.plan(terms_.planning.others).end().value_or(last));
    if (!record.is_awake())
      moments.push_back(std::max(not_before, up_by(record.status, ground_.site().power, now_)));
  }
  moments.push_back(last);
  ground_.tallies.append_releases(terms_.caps, not_before, moments);
  if (not_before < terms_.switches_until) moments.push_back(*terms_.switches_until);
  all_idle = *std::max_element(moments.begin(), moments.end());
  fences().append_openings(not_before, moments);
  fences().append_openings(all_idle, moments);
  std::sort(moments.begin(), moments.end());
  moments.erase(std::unique(moments.begin(), moments.end()), moments.end());
  return moments;
}

std::optional<Search::Chance> Search::first_chance(Instant not_before) const {
  const Extent extent = extent_of(demand_, nodes());
  const Millis length = std::min<Millis>(longest_stay(not_before).value_or(kPlanningHorizon),
                                         terms_.planning.expected.value_or(kPlanningHorizon * 1000));
  std::vector<std::pair<Instant, const Candidate*>> lulls;
  for (const NodeSet::Kind& kind : nodes().kinds) {
    const Node& like = *kind.nodes.front().node;
    const Amounts most = capacity(like) - demand_.need(like, extent.load);
    if (!most.covers({})) continue;
    for (const Candidate& each : kind.nodes)
      lulls.emplace_back(
          ground_.nodes[each.index].plan(terms_.planning.others).first_lull(not_before, length, most), &each);
  }
  ground_.nodes.count_looks(2 * lulls.size());
  if (lulls.size() < extent.nodes) return std::nullopt;
  const auto last_needed =
      lulls.begin() + static_cast<std::ptrdiff_t>(std::max<std::size_t>(extent.nodes, 1) - 1);
  std::nth_element(lulls.begin(), last_needed, lulls.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  Chance chance{last_needed->first};
  for (const auto& [time, node] : lulls) {
    if (time <= chance.time) chance.among.push_back(*node);
  }
  std::sort(chance.among.begin(), chance.among.end(),
            [](const Candidate& a, const Candidate& b) { return a.index < b.index; });
  return chance;
}

std::optional<Opening> Search::later(Instant not_before) const {
  // These two make the stay shorter the later it begins.
  if (request_.deadline || terms_.reservation != nullptr) return at_some_release(not_before);
  const auto chance = first_chance(not_before);
  if (!chance) return std::nullopt;
  auto found = at(chance->time, chance->among);
  return found ? found : at_some_release(chance->time);
}

std::optional<Opening> Search::at_some_release(Instant not_before) const {
  const bool is_large = candidates().size() > kManyNodes;
  Instant all_idle;
  const auto moments = moments_from(not_before, all_idle);
  const auto idle =
      static_cast<std::size_t>(std::find(moments.begin(), moments.end(), all_idle) - moments.begin());
  std::size_t stride = 1;
  for (std::size_t index = 0; index < moments.size();
       index = index < idle ? std::min(index + stride, idle) : index + 1) {
    if (auto found = at(moments[index], candidates())) return found;
    if (is_large) stride += stride / 2 + 1;
    if (!is_large && index >= kExactSearchSteps) stride += stride / 8 + 1;
  }
  return std::nullopt;
}

}  // namespace allot::core
