// What `sacctmgr` and `scontrol` do to a site, and the record of it.
#pragma once

#include <variant>

#include "model/site/site.h"

namespace allot {

// Names one object of a site.
struct ObjectName {
  enum class Kind : std::uint8_t { partition, qos, account, membership, user, reservation };
  Kind kind = Kind::partition;
  std::string name;
  std::string account;  // these two are for a membership
  bool of_group = false;

  friend auto operator<=>(const ObjectName&, const ObjectName&) = default;
  static void fields(auto& s, auto& f) { f(1, s.kind)(2, s.name)(3, s.account)(4, s.of_group); }
};

struct Removal {
  ObjectName object;

  static void fields(auto& s, auto& f) { f(1, s.object); }
};

// The one change that a command may make to what the site file declares, since it is operational.
struct PartitionStateChange {
  std::string name;
  PartitionState state = PartitionState::up;

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.state); }
};

// An object is added, or replaces the one of its name whole.
using Amendment =
    std::variant<Partition, Qos, Account, Membership, User, Reservation, Removal, PartitionStateChange>;

// All that a cluster's site is made of.
struct SiteSource {
  Site declared;                      // by the site file, or by the machine if there is none
  std::vector<Amendment> amendments;  // at most one for each object; one that the file declares is ignored

  static void fields(auto& s, auto& f) { f(1, s.declared)(2, s.amendments); }
};

// A line of the audit trail for policy: a row of `sacctmgr show transactions`.
struct PolicyChange {
  Instant time;  // the cluster fills in these two
  UserId actor{};
  std::string action;  // "Add Accounts", "Modify QOS", "Create Reservation", "Reconfigure", "Raise Job Limit"
  std::string objects;  // their names
  std::string details;  // the settings as they were given

  static void fields(auto& s, auto& f) { f(1, s.time)(2, s.actor)(3, s.action)(4, s.objects)(5, s.details); }
};

}  // namespace allot
