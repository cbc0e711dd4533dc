#include "core/policy/amendments.h"

#include <array>
#include <set>

#include "base/text/strings.h"
#include "core/policy/completion.h"
#include "core/policy/ranges.h"
#include "model/limits.h"

namespace allot::core {
namespace {

using Kind = ObjectName::Kind;
using Fault = std::optional<Rejection>;

Rejection because(Cause cause, std::string subject) {
  return {.cause = cause, .subject = std::move(subject)};
}

// Nothing if the site has no such object.
std::optional<std::uint32_t> line_of(const Rules& rules, const ObjectName& object) {
  const auto line = [](const auto* thing) {
    return thing == nullptr ? std::nullopt : std::optional{thing->line};
  };
  switch (object.kind) {
    case Kind::partition: return line(rules.partition(object.name));
    case Kind::qos: return line(rules.qos(object.name));
    case Kind::account: return line(rules.account(object.name));
    case Kind::user: return line(rules.user(object.name));
    case Kind::reservation: return line(named(rules.site().reservations, object.name));
    case Kind::membership: break;
  }
  for (const Membership* each : rules.memberships_naming(object.name, object.of_group)) {
    if (equals_ignoring_case(each->account, object.account)) return each->line;
  }
  return std::nullopt;
}

bool is_built_in(const ObjectName& object) {
  return (object.kind == Kind::qos && object.name == kNormalQos) ||
         (object.kind == Kind::account && object.name == kRootAccount) ||
         object == ObjectName{Kind::membership, std::string(kRootAccount), std::string(kRootAccount)};
}

Fault unknown_node_among(const Site& site, const std::vector<std::string>& names) {
  std::set<std::string_view> computing;
  for (const Node& node : site.nodes) {
    if (node.role == NodeRole::compute) computing.insert(node.name);
  }
  for (const std::string& name : names) {
    if (!computing.contains(name)) return because(Cause::unknown_node, name);
  }
  return std::nullopt;
}

Fault fault_in_reference(const Rules& rules, const Amendment& amendment) {
  if (const auto* partition = std::get_if<Partition>(&amendment))
    return unknown_node_among(rules.site(), partition->nodes);
  const auto* reservation = std::get_if<Reservation>(&amendment);
  if (reservation == nullptr) return std::nullopt;
  if (reservation->nodes.empty() && !reservation->partition.empty() &&
      rules.partition(reservation->partition) == nullptr) {
    return because(Cause::unknown_partition, reservation->partition);
  }
  return unknown_node_among(rules.site(), reservation->nodes);
}

void forget_qos(Amendment& amendment, const std::string& name) {
  const auto is_it = [&](const std::string& each) { return equals_ignoring_case(each, name); };
  const auto forget = [&](Entitlement& entitlement) {
    std::erase_if(entitlement.qos, is_it);
    if (is_it(entitlement.default_qos)) entitlement.default_qos.clear();
  };
  if (auto* qos = std::get_if<Qos>(&amendment)) std::erase_if(qos->preempts, is_it);
  if (auto* account = std::get_if<Account>(&amendment)) forget(account->entitlement);
  if (auto* membership = std::get_if<Membership>(&amendment)) forget(membership->entitlement);
  if (auto* partition = std::get_if<Partition>(&amendment); partition != nullptr && is_it(partition->qos))
    partition->qos.clear();
}

// Only a built-in partition needs its removal remembered.
void carry_out_removals(SiteSource& source) {
  std::set<ObjectName> removed;
  for (const Amendment& each : source.amendments) {
    if (std::holds_alternative<Removal>(each)) removed.insert(name_of(each));
  }
  std::erase_if(source.amendments, [&](const Amendment& each) {
    const ObjectName object = name_of(each);
    if (object.kind == Kind::partition && named(source.declared.partitions, object.name) != nullptr)
      return false;
    return removed.contains(object) ||
           (object.kind == Kind::membership && removed.contains({Kind::account, object.account}));
  });
  for (const ObjectName& object : removed) {
    if (object.kind != Kind::qos) continue;
    for (Amendment& each : source.amendments) forget_qos(each, object.name);
  }
}

void take_default_from_others(SiteSource& source, const std::string& chosen) {
  for (Amendment& each : source.amendments) {
    if (auto* partition = std::get_if<Partition>(&each); partition != nullptr && partition->name != chosen)
      partition->is_default = false;
  }
}

// Checks one amended object against the site that results.
struct Referee {
  const Rules& before;
  const Rules& after;

  [[nodiscard]] Fault known_qos(const std::vector<std::string>& names) const {
    for (const std::string& name : names) {
      if (!name.empty() && after.qos(name) == nullptr) return because(Cause::unknown_qos, name);
    }
    return std::nullopt;
  }
  [[nodiscard]] Fault known(const Entitlement& entitlement) const {
    auto fault = known_qos(entitlement.qos);
    return fault ? fault : known_qos({entitlement.default_qos});
  }

  Fault operator()(const Partition& partition) const {
    if (partition.is_default && !after.partition(partition.name)->is_default) {
      return because(Cause::contradiction, "the site file says which partition is the default");
    }
    return known_qos({partition.qos});
  }
  Fault operator()(const Qos& qos) const {
    if (after.has_preemption_cycle() && !before.has_preemption_cycle()) {
      return because(Cause::contradiction,
                     "QOS " + qos.name + " would preempt itself, or one that preempts it");
    }
    return known_qos(qos.preempts);
  }
  Fault operator()(const Account& account) const {
    if (!account.parent.empty() && after.account(account.parent) == nullptr)
      return because(Cause::unknown_account, account.parent);
    if (!after.lineage(account.name).back()->parent.empty()) {
      return because(Cause::contradiction, "account " + account.name +
                                               " would lie beneath itself, or more than " +
                                               std::to_string(kDeepestAccount) + " levels deep");
    }
    return known(account.entitlement);
  }
  Fault operator()(const Membership& membership) const {
    if (after.account(membership.account) == nullptr)
      return because(Cause::unknown_account, membership.account);
    return known(membership.entitlement);
  }
  Fault operator()(const Removal& removal) const {
    const ObjectName& object = removal.object;
    if (object.kind == Kind::partition && after.partition(object.name) != nullptr) {
      return because(Cause::contradiction, "a cluster needs a partition; create another first");
    }
    if (object.kind != Kind::account) return std::nullopt;
    for (const Account& each : before.site().accounts) {
      const Account* left =
          equals_ignoring_case(each.parent, object.name) ? after.account(each.name) : nullptr;
      if (left != nullptr && left->parent == kRootAccount)
        return because(Cause::in_use, describe(object) + " has account " + each.name + " beneath it");
    }
    return std::nullopt;
  }
  Fault operator()(const auto& /*other*/) const { return std::nullopt; }
};

Fault too_many_objects(const Site& site) {
  const std::size_t most = std::max({site.partitions.size(), site.qos.size(), site.accounts.size(),
                                     site.memberships.size(), site.users.size(), site.reservations.size()});
  if (most <= limits::kSiteObjects) return std::nullopt;
  return Rejection{Cause::over_limit, Outlook::never, most, limits::kSiteObjects,
                   "objects of one kind in the site"};
}

}  // namespace

std::string describe(const ObjectName& object) {
  constexpr std::array<std::string_view, 6> kKinds{"partition ",         "QOS ",  "account ",
                                                   "the membership of ", "user ", "reservation "};
  return std::string(kKinds.at(number(object.kind))) + object.name +
         (object.kind == Kind::membership ? " in account " + object.account : "");
}

Fault fault_in(const Rules& rules, const Amendment& amendment) {
  const ObjectName object = name_of(amendment);
  const auto line = line_of(rules, object);
  const bool sets_state = std::holds_alternative<PartitionStateChange>(amendment);
  if (line > 0U && !sets_state)
    return Rejection{.cause = Cause::declared_in_file, .allowed = *line, .subject = rules.site().file};
  if (auto fault = out_of_range(amendment)) return because(Cause::malformed, std::move(*fault));
  if (sets_state) return line ? Fault{} : because(Cause::unknown_partition, object.name);
  if (!std::holds_alternative<Removal>(amendment)) return fault_in_reference(rules, amendment);
  if (is_built_in(object))
    return because(Cause::contradiction, describe(object) + " is built in, and cannot be removed");
  return std::nullopt;
}

void merge_amendments(SiteSource& source, const std::vector<Amendment>& amendments) {
  auto& kept = source.amendments;
  std::map<ObjectName, std::size_t> places;
  for (const Amendment& each : kept) places.emplace(name_of(each), places.size());
  for (const Amendment& each : amendments) {
    const auto [place, is_new] = places.try_emplace(name_of(each), kept.size());
    Amendment& slot = is_new ? kept.emplace_back(each) : kept[place->second];
    const auto* change = std::get_if<PartitionStateChange>(&each);
    auto* made = std::get_if<Partition>(&slot);
    const Partition* declared = change == nullptr ? nullptr : named(source.declared.partitions, change->name);
    if (change != nullptr && made != nullptr && (declared == nullptr || declared->line == 0)) {
      made->state = change->state;
    } else {
      slot = each;
    }
    const auto* partition = std::get_if<Partition>(&each);
    if (partition != nullptr && partition->is_default) take_default_from_others(source, partition->name);
  }
  carry_out_removals(source);
}

Fault contradiction_in(const Rules& before, const Rules& after, const std::vector<Amendment>& amendments) {
  std::map<ObjectName, const Amendment*> last;
  for (const Amendment& each : amendments) last[name_of(each)] = &each;
  for (const auto& [object, amendment] : last) {
    if (auto fault = std::visit(Referee{before, after}, *amendment)) return fault;
  }
  return too_many_objects(after.site());
}

}  // namespace allot::core
