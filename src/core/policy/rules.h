// A site's rules, indexed for the questions that each job raises. They never change, so any thread may read
// them; a changed site gets new ones.
#pragma once

#include <map>

#include "base/calendar.h"
#include "core/fit/topology.h"
#include "model/site/site.h"

namespace allot::core {

inline constexpr std::size_t kDeepestAccount = 64;

// A user whom the directory was never asked about goes by number, and is in no group.
class People {
 public:
  [[nodiscard]] Person operator[](UserId user) const;
  // Says whether that changed anything. A group that the person has left is kept as a former one.
  bool learn(Person person);
  [[nodiscard]] const std::map<UserId, Person>& all() const { return known_; }

 private:
  std::map<UserId, Person> known_;
};

class Rules {
 public:
  // Requires: the site is complete, as site_of() makes it.
  Rules(Site site, Calendar calendar);
  Rules(const Rules&) = delete;  // the indexes point into the site
  Rules& operator=(const Rules&) = delete;

  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] const Calendar& calendar() const { return calendar_; }
  [[nodiscard]] const Topology& topology() const { return topology_; }

  // Each is null if there is none of that name. As in Slurm, accounts and QOS match in any letter case.
  [[nodiscard]] const Partition* partition(std::string_view name) const;
  [[nodiscard]] const Qos* qos(std::string_view name) const;
  [[nodiscard]] const Account* account(std::string_view name) const;
  [[nodiscard]] const User* user(std::string_view name) const;

  // The account and those above it, up to `root`. Jobs with an account that the site lacks count under
  // `root`.
  [[nodiscard]] std::vector<const Account*> lineage(std::string_view account) const;
  // Whether the account is one of these, or beneath one.
  [[nodiscard]] bool is_within(std::string_view account, const std::vector<std::string>& accounts) const;

  // Those that name the user, or the group.
  [[nodiscard]] std::vector<const Membership*> memberships_naming(std::string_view name, bool group) const;
  // The one that counts in each of the person's accounts, expired or not, in the order of the site's
  // accounts.
  [[nodiscard]] std::vector<const Membership*> memberships_of(const Person& person) const;
  [[nodiscard]] const Membership* membership(const Person& person, std::string_view account) const;

  // A QOS stands higher than all that it preempts. One that has no part in preemption stands with `normal`.
  [[nodiscard]] std::uint32_t standing(std::string_view qos) const;
  [[nodiscard]] bool has_preemption_cycle() const { return has_preemption_cycle_; }

  [[nodiscard]] bool preempts() const { return preempts_; }
  // Whether some rule depends on a user's name or groups.
  [[nodiscard]] bool names_people() const { return names_people_; }
  // Whether an account, a membership or an exception limits what one user's jobs have between them.
  [[nodiscard]] bool limits_members() const { return limits_members_; }

 private:
  struct IgnoringCase {
    bool operator()(std::string_view a, std::string_view b) const;
  };

  void rank_qos();
  void take_stock();

  Site site_;
  Calendar calendar_;
  Topology topology_{site_};
  std::map<std::string_view, const Partition*> partitions_;
  std::map<std::string_view, const Qos*, IgnoringCase> qos_;
  std::map<std::string_view, const Account*, IgnoringCase> accounts_;
  std::map<std::string_view, const User*> users_;
  std::multimap<std::pair<bool, std::string_view>, const Membership*> memberships_;
  std::map<const Qos*, std::uint32_t> standings_;  // of those that have a part in preemption
  bool has_preemption_cycle_ = false;
  bool preempts_ = false;
  bool names_people_ = false;
  bool limits_members_ = false;
};

[[nodiscard]] inline bool is_limited(const Allowance& allowance) {
  return allowance.running_jobs || allowance.submitted_jobs || !allowance.resources.empty();
}

[[nodiscard]] inline bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}
[[nodiscard]] bool lists_in_any_case(const std::vector<std::string>& names, std::string_view name);

}  // namespace allot::core
