#include "guide/survey.h"

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/text/repeats.h"
#include "core/policy/access.h"
#include "model/site/occurrences.h"

namespace allot::guide {
namespace {

constexpr UserId kImaginedUser{0x7fff'fffe};

void keep_only(Site& site, const Audience& audience) {
  site.users = {};
  site.memberships = {};
  site.administrator = UserId::root;
  site.administrators = {};
  for (const auto* kinds : {&audience.ordinary, &audience.special}) {
    for (const Member& each : *kinds) site.memberships.push_back(each.membership);
  }
}

std::vector<NodeKind> kinds_of(const Site& site, bool compute) {
  const auto traits = [](const Node& n) {
    return std::tie(n.role, n.sockets, n.cores_per_socket, n.threads_per_core, n.memory_mib,
                    n.installed_memory_mib, n.clock_mhz, n.tmp_disk_mib, n.gpus, n.features, n.description);
  };
  std::vector<NodeKind> kinds;
  std::map<decltype(traits(Node{})), std::size_t> places;
  std::unordered_map<std::string_view, std::size_t> kind_of;
  for (const Node& node : site.nodes) {
    if ((node.role == NodeRole::compute) != compute) continue;
    const auto [place, is_new] = places.try_emplace(traits(node), kinds.size());
    if (is_new) kinds.push_back({&node});
    kinds[place->second].names.push_back(node.name);
    kind_of.emplace(node.name, place->second);
  }
  for (std::size_t partition = 0; compute && partition < site.partitions.size(); ++partition) {
    for (const std::string& node : site.partitions[partition].nodes) {
      auto& found = kinds[kind_of.at(node)].partitions;
      if (found.empty() || found.back() != partition) found.push_back(partition);
    }
  }
  return kinds;
}

std::vector<const Reservation*> still_to_hold(const core::Rules& rules, Instant now) {
  std::multimap<Instant, const Reservation*> by_start;
  for (const Reservation& each : rules.site().reservations) {
    const auto next = next_occurrence(each, rules.calendar(), now);
    // Owners' hours keep their place whatever the day is.
    if (next && !each.nodes.empty()) by_start.emplace(std::max(each.start, now), &each);
  }
  std::vector<const Reservation*> all;
  for (const auto& [start, each] : by_start) all.push_back(each);
  return all;
}

}  // namespace

Survey::Survey(Site whole, const Calendar& zone, Instant time, const Scheduler& given)
    : now(time), scheduler(given), audience(audience_of(whole, time)) {
  for (Membership& each : whole.memberships) {
    if (each.of_group && now < each.until.value_or(Instant::max()))
      group_memberships.emplace(each.account, std::move(each));
  }
  keep_only(whole, audience);
  rules = std::make_shared<const core::Rules>(std::move(whole), zone);

  const Member stranger{.membership = {.name = "no member"}};
  const bool is_open = core::Access{*rules, person_of(stranger), false, now}.account("", "").has_value();
  requires_account = scheduler.requires_account.value_or(!is_open);
  if (is_open && (!requires_account || audience.ordinary.empty()))
    audience.ordinary.insert(audience.ordinary.begin(), stranger);

  compute_kinds = kinds_of(site(), true);
  other_kinds = kinds_of(site(), false);
  for (const NodeKind& kind : compute_kinds) compute_nodes += kind.names.size();
  reservations = still_to_hold(*rules, now);
}

Partitions Survey::partitions_with(const std::function<bool(const Node&)>& test) const {
  std::vector<bool> has_one(site().partitions.size());
  for (const NodeKind& kind : compute_kinds) {
    if (!test(*kind.node)) continue;
    for (const std::size_t place : kind.partitions) has_one[place] = true;
  }
  Partitions found;
  for (std::size_t place = 0; place < has_one.size(); ++place) {
    if (has_one[place]) found.push_back(&site().partitions[place]);
  }
  return found;
}

Partitions Survey::partitions_within(const Names& nodes) const {
  const std::unordered_set<std::string_view> given(nodes.begin(), nodes.end());
  const auto is_given = [&](const std::string& node) { return given.contains(node); };
  Partitions found;
  for (const Partition& each : site().partitions) {
    if (!each.nodes.empty() && each.nodes.size() <= nodes.size() && std::ranges::all_of(each.nodes, is_given))
      found.push_back(&each);
  }
  return found;
}

std::set<const Partition*> Survey::reserved_by(Instant time) const {
  Names nodes;
  for (const Reservation* each : reservations) {
    if (!each->maintenance && each->start <= time)
      nodes.insert(nodes.end(), each->nodes.begin(), each->nodes.end());
  }
  const Partitions reserved = partitions_within(nodes);
  return {reserved.begin(), reserved.end()};
}

Text Survey::place_text(const Names& nodes) const {
  if (nodes.size() == compute_nodes) return "all nodes";
  for (const Partition* each : partitions_within(nodes)) {
    if (each->nodes.size() == nodes.size()) return say("partition {}", {name(each->name)});
  }
  return hosts_text(nodes);
}

Names Survey::qos_of(const Member& member) const {
  const Person person = person_of(member);
  const core::Access access{*rules, person, false, now};
  Names usable = access.usable_qos(member.membership.account);
  if (const auto usual = access.qos("", member.membership.account)) usable.insert(usable.begin(), *usual);
  std::erase_if(usable, [&](const std::string& each) { return rules->qos(each) == nullptr; });
  for (std::string& each : usable) each = rules->qos(each)->name;
  drop_repeats(usable);
  return usable;
}

Text Survey::whom(const Members& members) const {
  const auto is_among = [&](const Member& each) { return std::ranges::count(members, &each) > 0; };
  if (std::ranges::all_of(audience.ordinary, is_among)) return {};
  Names accounts;
  Names groups;
  std::size_t unnamed = 0;
  Texts parts;
  for (const Member* each : members) {
    if (each->accounts.empty()) parts.emplace_back("users with no account");
    if (!each->group.empty()) groups.push_back(each->group);
    if (!each->group.empty()) continue;
    accounts.insert(accounts.end(), each->accounts.begin(), each->accounts.end());
    unnamed += each->account_count - each->accounts.size();
  }
  drop_repeats(accounts);
  drop_repeats(groups);
  if (!accounts.empty()) parts.push_back(labelled("account", accounts, accounts.size() + unnamed));
  if (!groups.empty()) parts.push_back(labelled("group", groups));
  if (!audience.is_whole) parts.emplace_back("perhaps others");
  return series(parts);
}

Names names_of(const Partitions& partitions) {
  Names names;
  for (const Partition* each : partitions) names.push_back(each->name);
  return names;
}

Person person_of(const Member& member) {
  return {kImaginedUser, member.membership.name, member.group.empty() ? Names{} : Names{member.group}};
}

}  // namespace allot::guide
