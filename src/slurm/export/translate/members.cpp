// Who is in which account today, and with which QOS. The core's own rules of access decide that.
#include <fmt/core.h>

#include "base/text/shell.h"
#include "base/text/strings.h"
#include "core/policy/access.h"
#include "slurm/export/translation.h"

namespace allot::slurm::exporting {
namespace {

// The rules go by name, but make allowances for root's number.
constexpr UserId kNotRoot{1};

bool has_any(const Limits& limits) {
  return limits.time || !limits.per_job.empty() || core::is_limited(limits.per_user) ||
         core::is_limited(limits.per_account) || core::is_limited(limits.total);
}

struct Grant {
  std::vector<std::string> qos;
  std::string default_qos;
};

Grant grant_of(const Translation& work, const Person& person, const std::string& account) {
  const core::Access access{work.rules, person, false, work.origin.now};
  return {access.usable_qos(account), access.qos("", account).value_or(std::string(kNormalQos))};
}

Grant grant_of(const Translation& work, const std::string& account) {
  return grant_of(work, Person{.user = kNotRoot}, account);
}

void state(Entitlement& entitlement, const Grant& own, const Grant& inherited) {
  if (own.qos != inherited.qos) entitlement.qos = own.qos;
  if (!entitlement.default_qos.empty() || own.default_qos != inherited.default_qos)
    entitlement.default_qos = own.default_qos;
}

// Slurm 22.05 loads no default QOS for the cluster itself, so nothing counts on inheriting one from `root`.
Grant inherited_from(const Translation& work, const std::string& account) {
  Grant grant = account.empty() ? Grant{.qos = {std::string(kNormalQos)}} : grant_of(work, account);
  if (account.empty() || account == kRootAccount) grant.default_qos = kNormalQos;
  return grant;
}

std::map<std::string, Person> people_of(const Translation& work) {
  std::map<std::string, Person> people;
  const auto add = [&](const std::string& name) -> Person& {
    return people.try_emplace(name, Person{.user = kNotRoot, .name = name}).first->second;
  };
  const Directory& directory = work.origin.directory;
  for (const auto& [group, members] : directory.members) {
    for (const std::string& name : members) add(name).groups.push_back(group);
  }
  for (const Membership& each : work.site.memberships) {
    if (!each.of_group) add(each.name);
  }
  for (const std::string& name : work.site.administrator_names) add(name);
  for (const std::string& name : directory.people) add(name);
  return people;
}

bool is_current(const Translation& work, const Membership& membership) {
  return work.origin.now < membership.until.value_or(Instant::max());
}

std::vector<Membership> memberships_of(const Translation& work, const Person& person) {
  const auto given = work.rules.memberships_of(person);
  std::vector<Membership> kept;
  for (const Membership* each : given) {
    if (is_current(work, *each))
      kept.push_back({.account = each->account, .name = person.name, .entitlement = each->entitlement});
  }
  const bool open_to_all = work.enforces && work.site.accounts.size() == 1 && given.empty();
  if (kept.empty() && (open_to_all || core::lists(work.site.administrator_names, person.name)))
    kept.push_back({.account = std::string(kRootAccount), .name = person.name});
  for (Membership& each : kept)
    state(each.entitlement, grant_of(work, person, each.account), inherited_from(work, each.account));
  return kept;
}

User user_of(const Translation& work, const std::vector<Membership>& memberships) {
  const Membership& first = memberships.front();
  const User* declared = work.rules.user(first.name);
  User user = declared != nullptr ? *declared : User{.name = first.name};
  const auto is_default = [&](const Membership& each) { return each.account == user.default_account; };
  if (std::ranges::none_of(memberships, is_default)) user.default_account = first.account;
  return user;
}

Note group_note(const Translation& work, const Membership& group) {
  const auto& known = work.origin.directory.members;
  const auto found = known.find(group.name);
  std::string has = "This host knows no such group, so sacctmgr.cfg has none of its members.";
  if (found != known.end()) {
    has = fmt::format("sacctmgr.cfg has the {} that this host lists today, and will not follow the group.",
                      found->second.size());
  }
  return {
      Topic::group_members,
      {"accounts", group.account, "groups"},
      fmt::format("Slurm's accounts cannot have a Unix group such as {} as their members. {}", group.name,
                  has),
      fmt::format("For each who joins or leaves it, run `sacctmgr add user NAME Account={0}` or `sacctmgr "
                  "delete user NAME Account={0}`.",
                  group.account),
      group.line};
}

Note expiry_note(const Translation& work, const Membership& member, Instant until) {
  const bool current = is_current(work, member);
  return {Topic::expiry,
          {"accounts", member.account, member.of_group ? "groups" : "users"},
          fmt::format("Slurm's memberships never expire. That of {}{} in {} {} at {}{}.",
                      member.of_group ? "group " : "", member.name, member.account,
                      current ? "should end" : "ended", clock_text(work, until),
                      current ? "" : ", and is left out"),
          fmt::format("{} `sacctmgr {} user {} Account={}`.",
                      current ? "On that day, run" : "To renew it, run", current ? "delete" : "add",
                      member.of_group ? "NAME" : shell_word(member.name), member.account),
          member.line};
}

void note_access(Translation& work) {
  for (const Membership& each : work.rules.site().memberships) {
    if (each.of_group && is_current(work, each)) work.notes.push_back(group_note(work, each));
    if (each.until) work.notes.push_back(expiry_note(work, each, *each.until));
  }
  if (!work.site.administrator_names.empty()) {
    work.notes.push_back({Topic::administrators,
                          {"administrators"},
                          "Under Slurm an administrator can submit only in their own accounts, and rules on "
                          "groups hold for them too. One who is in no account was put in root.",
                          "Add them to the accounts and groups that they need."});
  }
  if (work.site.accounts.size() > 1) return;
  work.notes.push_back(
      {Topic::open_access,
       {},
       work.enforces
           ? fmt::format("Slurm enforces limits and QOS only if every user is in an account, and this site "
                         "declares none. So the {} users that this host lists today are in root. Nobody else "
                         "can submit, and no job can name another account.",
                         work.origin.directory.people.size())
           : "The site declares no accounts, so anybody can submit. Slurm keeps fair share only for users "
             "who "
             "are in an account, and so has none to go by.",
       work.enforces ? "For each new user, run `sacctmgr add user NAME Account=root`."
                     : "For fair share, run `sacctmgr add user NAME Account=root` for each user."});
}

void note_names(Translation& work, const std::vector<std::string>& unquotable) {
  std::vector<std::string> capitalised;
  for (const User& user : work.site.users) {
    if (to_lower(user.name) != user.name) capitalised.push_back(user.name);
  }
  if (!capitalised.empty()) {
    work.notes.push_back(
        {Topic::user_name,
         {},
         fmt::format("Slurm's database keeps names in lower case, and would then not know {}.",
                     some_of(capitalised)),
         "Put Parameters=PreserveCaseUser in slurmdbd.conf before you load sacctmgr.cfg."});
  }
  if (!unquotable.empty()) {
    work.notes.push_back(
        {Topic::user_name,
         {},
         fmt::format(
             "sacctmgr cannot read a name with a quote or a control character, so its file leaves out {}.",
             printable(some_of(unquotable))),
         "Give those users other names."});
  }
}

}  // namespace

bool needs_enforcement(const Site& site) {
  const auto is_special = [](const User& user) { return user.blocked || has_any(user.exception); };
  return site.accounts.size() > 1 || site.memberships.size() > 1 || site.qos.size() > 1 ||
         has_any(site.qos.front().limits) || has_any(site.accounts.front().entitlement.limits) ||
         std::ranges::any_of(site.users, is_special);
}

void translate_members(Translation& work) {
  Site& site = work.site;
  for (Account& each : site.accounts)
    state(each.entitlement, grant_of(work, each.name), inherited_from(work, each.parent));

  const auto people = people_of(work);
  site.memberships.clear();
  site.users.clear();
  std::vector<std::string> unquotable;
  for (const auto& [name, person] : people) {
    const auto own = memberships_of(work, person);
    if (own.empty()) continue;
    if (name != printable(name) || name.find_first_of("'\"") != std::string::npos) {
      unquotable.push_back(name);
      continue;
    }
    site.users.push_back(user_of(work, own));
    site.memberships.insert(site.memberships.end(), own.begin(), own.end());
  }
  note_access(work);
  note_names(work, unquotable);
}

}  // namespace allot::slurm::exporting
