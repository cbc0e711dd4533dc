#include "core/policy/rules.h"

#include <cctype>

#include "base/text/repeats.h"
#include "base/text/strings.h"

namespace allot::core {
namespace {

constexpr std::size_t kMostFormerGroups = 64;

auto found_in(const auto& index, const auto& key) {
  const auto found = index.find(key);
  return found == index.end() ? decltype(found->second){} : found->second;
}

bool any(const auto& things, const auto& test) { return std::any_of(things.begin(), things.end(), test); }

// A user's own comes first, and then the one that lasts longest.
bool counts_before(const Membership& a, const Membership& b) {
  if (a.of_group != b.of_group) return b.of_group;
  return a.until.value_or(Instant::max()) > b.until.value_or(Instant::max());
}

}  // namespace

Person People::operator[](UserId user) const {
  const auto found = known_.find(user);
  if (found != known_.end()) return found->second;
  return {.user = user, .name = user == UserId::root ? "root" : std::to_string(number(user))};
}

bool People::learn(Person person) {
  Person& known = known_[person.user];
  auto& former = person.former_groups;
  former.insert(former.end(), known.groups.begin(), known.groups.end());
  former.insert(former.end(), known.former_groups.begin(), known.former_groups.end());
  std::erase_if(former, [&](const std::string& group) { return lists(person.groups, group); });
  drop_repeats(former);
  former.resize(std::min(former.size(), kMostFormerGroups));
  return std::exchange(known, person) != person;
}

bool lists_in_any_case(const std::vector<std::string>& names, std::string_view name) {
  return any(names, [&](const std::string& each) { return equals_ignoring_case(each, name); });
}

bool Rules::IgnoringCase::operator()(std::string_view a, std::string_view b) const {
  const auto folded = [](unsigned char each) { return each >= 'A' && each <= 'Z' ? each - 'A' + 'a' : each; };
  return std::ranges::lexicographical_compare(a, b, {}, folded, folded);
}

Rules::Rules(Site site, Calendar calendar) : site_(std::move(site)), calendar_(std::move(calendar)) {
  for (const Partition& each : site_.partitions) partitions_.emplace(each.name, &each);
  for (const Qos& each : site_.qos) qos_.emplace(each.name, &each);
  for (const Account& each : site_.accounts) accounts_.emplace(each.name, &each);
  for (const User& each : site_.users) users_.emplace(each.name, &each);
  for (const Membership& each : site_.memberships) {
    memberships_.emplace(std::pair{each.of_group, std::string_view{each.name}}, &each);
  }
  rank_qos();
  take_stock();
}

// From the bottom up. What is never reached that way lies on a cycle, or above one.
void Rules::rank_qos() {
  std::multimap<const Qos*, const Qos*> preemptors;
  std::map<const Qos*, std::size_t> unranked_below;
  for (const Qos& upper : site_.qos) {
    for (const std::string& name : upper.preempts) {
      const Qos* lower = qos(name);
      if (lower == nullptr) continue;
      preemptors.emplace(lower, &upper);
      ++unranked_below[&upper];
      standings_[lower] = standings_[&upper] = 0;
    }
  }
  std::vector<const Qos*> ranked;
  for (const auto& [each, standing] : standings_) {
    if (!unranked_below.contains(each)) ranked.push_back(each);
  }
  for (std::size_t next = 0; next < ranked.size(); ++next) {
    for (auto [edge, end] = preemptors.equal_range(ranked[next]); edge != end; ++edge) {
      const auto [lower, upper] = *edge;
      standings_[upper] = std::max(standings_[upper], standings_[lower] + 1);
      if (--unranked_below[upper] == 0) ranked.push_back(upper);
    }
  }
  has_preemption_cycle_ = ranked.size() < standings_.size();
}

void Rules::take_stock() {
  preempts_ = !standings_.empty() || any(site_.partitions, [](const Partition& each) {
    return each.preempt_mode != PreemptMode::off;
  });
  names_people_ = site_.memberships.size() > 1 || !site_.users.empty() || !site_.reservations.empty() ||
                  any(site_.partitions, [](const Partition& each) { return !each.allow_groups.empty(); });
  limits_members_ =
      any(site_.accounts, [](const Account& each) { return is_limited(each.entitlement.limits.per_user); }) ||
      any(site_.users, [](const User& each) { return is_limited(each.exception.per_user); }) ||
      any(site_.memberships, [](const Membership& each) {
        return is_limited(each.entitlement.limits.per_user) || is_limited(each.entitlement.limits.total);
      });
}

const Partition* Rules::partition(std::string_view name) const { return found_in(partitions_, name); }
const Qos* Rules::qos(std::string_view name) const { return found_in(qos_, name); }
const Account* Rules::account(std::string_view name) const { return found_in(accounts_, name); }
const User* Rules::user(std::string_view name) const { return found_in(users_, name); }

std::vector<const Account*> Rules::lineage(std::string_view account) const {
  std::vector<const Account*> line;
  const Account* next = this->account(account);
  if (next == nullptr) next = this->account(kRootAccount);
  for (; next != nullptr && line.size() <= kDeepestAccount; next = this->account(next->parent)) {
    line.push_back(next);
  }
  return line;
}

bool Rules::is_within(std::string_view account, const std::vector<std::string>& accounts) const {
  if (accounts.empty()) return false;
  return lists_in_any_case(accounts, account) || any(lineage(account), [&](const Account* above) {
           return lists_in_any_case(accounts, above->name);
         });
}

std::vector<const Membership*> Rules::memberships_naming(std::string_view name, bool group) const {
  std::vector<const Membership*> found;
  for (auto [entry, end] = memberships_.equal_range({group, name}); entry != end; ++entry) {
    found.push_back(entry->second);
  }
  return found;
}

std::vector<const Membership*> Rules::memberships_of(const Person& person) const {
  std::map<const Account*, const Membership*> best;  // accounts lie in one vector, so this is their order
  const auto consider = [&](std::string_view name, bool group) {
    for (const Membership* each : memberships_naming(name, group)) {
      const Membership*& kept = best[account(each->account)];
      if (kept == nullptr || counts_before(*each, *kept)) kept = each;
    }
  };
  consider(person.name, false);
  for (const std::string& group : person.groups) consider(group, true);
  std::vector<const Membership*> found;
  found.reserve(best.size());
  for (const auto& [account, membership] : best) found.push_back(membership);
  return found;
}

const Membership* Rules::membership(const Person& person, std::string_view account) const {
  for (const Membership* each : memberships_of(person)) {
    if (equals_ignoring_case(each->account, account)) return each;
  }
  return nullptr;
}

std::uint32_t Rules::standing(std::string_view qos) const {
  if (standings_.empty()) return 0;
  const Qos* own = this->qos(qos);
  return found_in(standings_, standings_.contains(own) ? own : this->qos(kNormalQos));
}

}  // namespace allot::core
