// A site as its guide may show it, with what several sections need worked out once.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/policy/rules.h"
#include "guide/examples/members.h"
#include "guide/guide.h"
#include "guide/phrases.h"
#include "model/hosts/rules.h"

namespace allot::guide {

// Nodes that differ only in name.
struct NodeKind {
  const Node* node = nullptr;
  Names names;
  std::vector<std::size_t> partitions;  // those with one of them, as positions in Site::partitions
};

using Partitions = std::vector<const Partition*>;

struct Survey {
  // Requires: as for guide_to().
  Survey(Site whole, const Calendar& zone, Instant time, const Scheduler& given);

  // It has no users, and no memberships but those of the audience.
  [[nodiscard]] const Site& site() const { return rules->site(); }
  [[nodiscard]] const HostRules& hosts() const { return host_rules_of(site()); }
  [[nodiscard]] const Calendar& calendar() const { return rules->calendar(); }
  [[nodiscard]] std::string until_text(Instant end) const { return end_text(calendar().local(end)); }

  // Those with such a compute node, in the site's order.
  [[nodiscard]] Partitions partitions_with(const std::function<bool(const Node&)>& test) const;
  // Those that have no other nodes.
  [[nodiscard]] Partitions partitions_within(const Names& nodes) const;
  // Those whose nodes are all reserved, if only at some hours, from that time or earlier. Not for
  // maintenance.
  [[nodiscard]] std::set<const Partition*> reserved_by(Instant time) const;
  // "all nodes", "partition gpu", or a host list.
  [[nodiscard]] Text place_text(const Names& nodes) const;

  // The QOS that a member may use. The first is their default, unless the site lacks that.
  [[nodiscard]] Names qos_of(const Member& member) const;
  // "account a and group b". Empty if they are the whole audience.
  [[nodiscard]] Text whom(const Members& members) const;

  Instant now;
  Scheduler scheduler;
  Audience audience;  // with a user who has no account, if such a one may submit
  bool requires_account = false;
  std::multimap<std::string, Membership> group_memberships;  // by account; none that has expired
  std::shared_ptr<const core::Rules> rules;
  std::vector<NodeKind> compute_kinds;
  std::vector<NodeKind> other_kinds;
  std::size_t compute_nodes = 0;
  std::vector<const Reservation*> reservations;  // those that are not over, the next first
};

[[nodiscard]] Names names_of(const Partitions& partitions);
[[nodiscard]] Person person_of(const Member& member);

}  // namespace allot::guide
