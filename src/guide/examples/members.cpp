#include "guide/examples/members.h"

#include <map>
#include <set>
#include <unordered_map>

#include "base/codec.h"
#include "base/text/strings.h"
#include "core/policy/rules.h"

namespace allot::guide {
namespace {

constexpr std::size_t kAccountsNamed = 8;

enum class Detail : std::uint8_t { whole, for_a_small_job };

bool has_terms(const Entitlement& given) {
  const Limits& limits = given.limits;
  return !given.qos.empty() || !given.default_qos.empty() || limits.time || !limits.per_job.empty() ||
         core::is_limited(limits.per_user) || core::is_limited(limits.total);
}

// Makes alike all the limits that the guide's script stays well within.
void level(Limits& limits) {
  if (limits.time) limits.time = std::min(*limits.time, Minutes{10});
  for (Allowance* each : {&limits.per_user, &limits.total}) {
    each->running_jobs = std::min(each->running_jobs.value_or(1), 1U);
    each->submitted_jobs = std::min(each->submitted_jobs.value_or(1), 1U);
  }
  for (Quantities* each : {&limits.per_job, &limits.per_user.resources, &limits.total.resources}) {
    for (auto& [resource, count] : *each)
      count = std::min<std::uint64_t>(count, resource.kind == Resource::Kind::memory ? 1024 : 2);
  }
}

// The accounts and groups that a partition, a licence or a reservation singles out.
struct Named {
  explicit Named(const Site& site) {
    const auto add_accounts = [&](const std::vector<std::string>& names) {
      for (const std::string& each : names) accounts.insert(to_lower(each));
    };
    for (const Partition& each : site.partitions) {
      add_accounts(each.allow_accounts);
      add_accounts(each.deny_accounts);
      groups.insert(each.allow_groups.begin(), each.allow_groups.end());
    }
    for (const Licence& each : site.licences) add_accounts(each.accounts);
    for (const Reservation& each : site.reservations) {
      add_accounts(each.accounts);
      groups.insert(each.groups.begin(), each.groups.end());
    }
  }

  std::set<std::string> accounts;
  std::set<std::string> groups;
};

using Accounts = std::unordered_map<std::string_view, const Account*>;

// Numbers memberships so that those which admission treats alike have the same number.
class Classifier {
 public:
  Classifier(const Accounts& accounts, const Named& named, Detail detail)
      : accounts_(accounts), named_(named), detail_(detail) {}

  std::size_t kind_of(const Membership& member) {
    const bool is_named = member.of_group && named_.groups.contains(member.name);
    return narrowed(kind_of(member.account, 0), member.entitlement, is_named ? '@' + member.name : "");
  }

 private:
  std::size_t kind_of(std::string_view name, std::size_t depth) {
    const auto found = accounts_.find(name);
    if (found == accounts_.end() || depth > core::kDeepestAccount) return 0;
    const Account& account = *found->second;
    if (const auto known = of_accounts_.find(&account); known != of_accounts_.end()) return known->second;
    const bool is_named = named_.accounts.contains(to_lower(account.name));
    const std::size_t kind =
        narrowed(kind_of(account.parent, depth + 1), account.entitlement, is_named ? account.name : "");
    return of_accounts_[&account] = kind;
  }

  std::size_t narrowed(std::size_t above, Entitlement terms, const std::string& mark) {
    if (!has_terms(terms) && mark.empty()) return above;
    terms.shares = 1;
    if (detail_ == Detail::for_a_small_job) level(terms.limits);
    return kinds_.try_emplace({above, mark, codec::encode(terms)}, kinds_.size() + 1).first->second;
  }

  const Accounts& accounts_;
  const Named& named_;
  Detail detail_;
  std::unordered_map<const Account*, std::size_t> of_accounts_;
  std::map<std::tuple<std::size_t, std::string, std::string>, std::size_t> kinds_;
};

// Sorts memberships into kinds.
class Census {
 public:
  Census(const Accounts& accounts, const Named& named)
      : named_(named),
        exact_(accounts, named, Detail::whole),
        rough_(accounts, named, Detail::for_a_small_job) {}

  // Requires: those of one account come one after the other.
  void add(const Membership& member) {
    const bool group_matters =
        member.of_group && (named_.groups.contains(member.name) || has_terms(member.entitlement));
    const std::string group = group_matters ? member.name : "";
    const std::pair key{exact_.kind_of(member), group};
    auto found = known_.find(key);
    if (found == known_.end()) {
      const bool is_distinct = rough_kinds_.insert(rough_.kind_of(member)).second;
      auto& kept = is_distinct ? distinct_ : similar_;
      ++kinds_;
      if (kept.size() == Audience::kMostKinds) return;
      found = known_.emplace(key, Kind{{.membership = member, .group = group}}).first;
      kept.push_back(&found->second.member);
    }
    auto& [kind, last_account] = found->second;
    if (std::exchange(last_account, member.account) == member.account) return;
    if (++kind.account_count <= kAccountsNamed) kind.accounts.push_back(member.account);
  }

  [[nodiscard]] bool is_whole() const { return kinds_ <= Audience::kMostKinds; }

  [[nodiscard]] std::vector<Member> kinds() const {
    std::vector<Member> all;
    for (const auto* kept : {&distinct_, &similar_}) {
      for (const Member* each : *kept) {
        if (all.size() < Audience::kMostKinds) all.push_back(*each);
      }
    }
    return all;
  }

 private:
  struct Kind {
    Member member;
    std::string last_account;
  };

  const Named& named_;
  Classifier exact_;
  Classifier rough_;
  std::map<std::pair<std::size_t, std::string>, Kind> known_;
  std::set<std::size_t> rough_kinds_;
  Members distinct_;
  Members similar_;
  std::size_t kinds_ = 0;
};

void disguise(Audience& audience) {
  std::size_t count = 0;
  for (auto* kinds : {&audience.ordinary, &audience.special}) {
    for (Member& each : *kinds) {
      Membership& own = each.membership;
      own = {.account = own.account,
             .name = "member " + std::to_string(++count),
             .entitlement = own.entitlement};
    }
  }
}

}  // namespace

Audience audience_of(const Site& site, Instant now) {
  Accounts accounts;
  std::unordered_map<std::string_view, std::vector<const Membership*>> members;
  std::set<std::string_view> parents{kRootAccount};
  for (const Account& each : site.accounts) {
    accounts.emplace(each.name, &each);
    parents.insert(each.parent);
  }
  for (const Membership& each : site.memberships) {
    const bool is_root = !each.of_group && each.name == "root";
    if (!is_root && now < each.until.value_or(Instant::max())) members[each.account].push_back(&each);
  }
  const Named named{site};
  Census ordinary{accounts, named};
  Census special{accounts, named};
  // Those that no rule names stand for the most, and so must not be crowded out.
  std::vector<std::reference_wrapper<const Account>> in_order(site.accounts.begin(), site.accounts.end());
  std::ranges::stable_partition(
      in_order, [&](const Account& each) { return !named.accounts.contains(to_lower(each.name)); });
  for (const Account& account : in_order) {
    const auto found = members.find(account.name);
    if (found == members.end()) {
      if (!parents.contains(account.name)) ordinary.add({account.name});
      continue;
    }
    for (const Membership* each : found->second) {
      ordinary.add(each->of_group ? *each : Membership{account.name});
      if (!each->of_group && has_terms(each->entitlement)) special.add(*each);
    }
  }
  Audience audience{ordinary.kinds(), special.kinds(), ordinary.is_whole()};
  disguise(audience);
  return audience;
}

}  // namespace allot::guide
