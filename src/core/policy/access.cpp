#include "core/policy/access.h"

#include "base/text/strings.h"

namespace allot::core {
namespace {

constexpr std::size_t kMostChoices = 16;

bool declares_accounts(const Site& site) {
  return std::any_of(site.accounts.begin(), site.accounts.end(),
                     [](const Account& each) { return each.line > 0 && !each.parent.empty(); });
}

}  // namespace

tl::unexpected<Refusal> wrong_name(Cause cause, std::string_view name, std::vector<std::string> choices) {
  if (choices.size() > kMostChoices) choices.resize(kMostChoices);
  return tl::make_unexpected(
      Refusal{.rejections = {{.cause = cause, .subject = std::string(name)}}, .choices = std::move(choices)});
}

Access::Access(const Rules& rules, const Person& person, bool administrator, Instant now)
    : rules_(rules),
      person_(person),
      administrator_(administrator),
      now_(now),
      memberships_(rules.memberships_of(person)) {
  // Root rehearses a site as one of its users would, unless root asks for account `root`.
  if (person.user == UserId::root && declares_accounts(rules.site())) {
    std::erase_if(memberships_,
                  [](const Membership* each) { return each->line == 0 && each->account == kRootAccount; });
  }
}

bool Access::is_current(const Membership* membership) const {
  return membership != nullptr && now_ < membership->until.value_or(Instant::max());
}

std::vector<std::string> Access::usable_accounts() const {
  std::vector<std::string> names;
  for (const Membership* each : memberships_) {
    if (is_current(each)) names.push_back(each->account);
  }
  if (!administrator_) return names;
  for (const Account& each : rules_.site().accounts) {
    if (names.size() >= kMostChoices) break;
    if (!each.parent.empty() && !lists(names, each.name)) names.push_back(each.name);
  }
  return names;
}

// For an empty `account`: of any.
Rejection Access::why_no_member(const std::string& account) const {
  const auto matters = [&](const Membership* each) { return account.empty() || each->account == account; };
  if (const auto found = std::find_if(memberships_.begin(), memberships_.end(), matters);
      found != memberships_.end()) {
    return {.cause = Cause::membership_expired,
            .allowed = static_cast<std::uint64_t>(unix_seconds(*(*found)->until)),
            .subject = (*found)->account};
  }
  for (const std::string& group : person_.former_groups) {
    const auto given = rules_.memberships_naming(group, true);
    if (std::any_of(given.begin(), given.end(), matters))
      return {.cause = Cause::left_group, .subject = group};
  }
  return {.cause = Cause::not_a_member, .subject = account};
}

Result<std::string, Refusal> Access::default_account(const std::string& qos) const {
  if (const User* user = rules_.user(person_.name)) {
    const Membership* chosen = rules_.membership(person_, user->default_account);
    if (is_current(chosen)) return chosen->account;
  }
  for (const Membership* each : memberships_) {
    if (is_current(each)) return each->account;
  }
  const bool required = declares_accounts(rules_.site());
  if (administrator_ && required) {
    const auto accounts = usable_accounts();
    const auto has_qos = [&](const std::string& each) { return lists_in_any_case(usable_qos(each), qos); };
    const auto fitting = std::find_if(accounts.begin(), accounts.end(), has_qos);
    return fitting == accounts.end() ? accounts.front() : *fitting;
  }
  Rejection why = why_no_member("");
  if (!required && (administrator_ || why.cause == Cause::not_a_member)) return "";
  return tl::make_unexpected(Refusal{{std::move(why)}});
}

Result<std::string, Refusal> Access::account(const std::string& asked, const std::string& qos) const {
  if (asked.empty()) return default_account(qos);
  if (rules_.site().accounts.size() == 1) return asked;
  const Account* account = rules_.account(asked);
  if (account == nullptr) return wrong_name(Cause::unknown_account, asked, usable_accounts());
  if (administrator_ || is_current(rules_.membership(person_, asked))) return account->name;
  auto refusal = wrong_name(Cause::not_a_member, account->name, usable_accounts());
  refusal.value().rejections = {why_no_member(account->name)};
  return refusal;
}

Access::Granted Access::granted(const std::string& account) const {
  Granted found;
  const auto inherit = [&](const Entitlement& from) {
    if (found.qos.empty()) found.qos = from.qos;
    if (found.default_qos.empty()) found.default_qos = from.default_qos;
  };
  if (const Membership* own = rules_.membership(person_, account)) inherit(own->entitlement);
  for (const Account* each : rules_.lineage(account)) inherit(each->entitlement);
  const auto may_use = [&](std::string_view name) {
    return found.qos.empty() || lists_in_any_case(found.qos, name);
  };
  if (found.default_qos.empty() || !may_use(found.default_qos)) {
    found.default_qos = may_use(kNormalQos) ? std::string(kNormalQos) : found.qos.front();
  }
  return found;
}

bool Access::is_listed_by_anyone(const std::string& qos) const {
  const auto lists_it = [&](const auto& holder) { return lists_in_any_case(holder.entitlement.qos, qos); };
  const Site& site = rules_.site();
  return std::any_of(site.accounts.begin(), site.accounts.end(), lists_it) ||
         std::any_of(site.memberships.begin(), site.memberships.end(), lists_it);
}

std::vector<std::string> Access::usable_qos(const std::string& account) const {
  Granted given = granted(account);
  if (!given.qos.empty()) return std::move(given.qos);
  std::vector<std::string> names{given.default_qos};
  const bool has_accounts = rules_.site().accounts.size() > 1;
  for (const Qos& each : rules_.site().qos) {
    const bool open = administrator_ || (!has_accounts && !is_listed_by_anyone(each.name));
    if (open && !equals_ignoring_case(each.name, given.default_qos)) names.push_back(each.name);
  }
  return names;
}

Result<std::string, Refusal> Access::qos(const std::string& asked, const std::string& account) const {
  std::string name = asked.empty() ? granted(account).default_qos : asked;
  const Qos* qos = rules_.qos(name);
  if (qos == nullptr && rules_.site().qos.size() == 1) return name;
  if (qos == nullptr) return wrong_name(Cause::unknown_qos, name, usable_qos(account));
  if (asked.empty()) return qos->name;
  auto usable = usable_qos(account);
  if (!lists_in_any_case(usable, name))
    return wrong_name(Cause::qos_not_granted, qos->name, std::move(usable));
  return qos->name;
}

}  // namespace allot::core
