// [qos.NAME], [accounts.NAME] with their members, [users.NAME] and [licences.NAME].
#include <fmt/core.h>

#include "model/limits.h"
#include "site/bounds.h"
#include "site/read/parts.h"
#include "site/text/amounts.h"
#include "site/text/moments.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

void read_until(Section& section, std::optional<Instant>& until) {
  section.read("until", until,
               [&](std::string_view text) { return moment(text, section.draft().calendar, DayEdge::end); });
}

void read_entitlement(Section& section, Entitlement& entitlement) {
  const Declared* qos = &section.draft().qos;
  section.read("shares", entitlement.shares, count);
  section.read_restriction("qos", entitlement.qos, folded_name, qos);
  section.read_name("default_qos", entitlement.default_qos, folded_name, qos);
  read_own_limits(section, entitlement.limits);
  read_allowance(section, "total", entitlement.limits.total);
}

// A name, or a table that has one.
Membership read_member(Section& account, const Value& item, Membership member) {
  member.line = item.place.line;
  if (item.kind != Value::Kind::table) {
    account.take_name(item, member.name, unix_name);
    return member;
  }
  for (const Value& entry : item.items) {
    if (entry.key == "name") member.name = unix_name(entry.text).value_or("");
  }
  const std::string path = member.name.empty() ? account.path() + '.' + item.key : path_of(member);
  Section::read_table(account.draft(), item, path, [&](Section& section) {
    section.read_name("name", member.name, unix_name);
    section.require("name", R"([{ name = "NAME", until = 2027-03-31 }])");
    read_until(section, member.until);
    read_entitlement(section, member.entitlement);
  });
  return member;
}

void read_members(Section& section, std::string_view key, const Membership& blank) {
  std::vector<Membership>& members = section.draft().site.memberships;
  const Value* list = section.find(key);
  if (list == nullptr) return;
  std::map<std::string, std::uint32_t> lines;
  section.each_item(*list, [&](const Value& item) {
    Membership member = read_member(section, item, blank);
    if (member.name.empty()) return;
    if (members.size() == limits::kSiteObjects)
      return section.refuse(
          *list, {fmt::format("the site has more than {} members", limits::kSiteObjects), "use groups"});
    const auto [first, is_new] = lines.emplace(member.name, member.line);
    if (is_new) return members.push_back(std::move(member));
    section.refuse(item, {fmt::format("{} is also listed on line {}", in_quotes(member.name), first->second),
                          "keep one of the two"});
  });
}

void read_blocked(Section& section, User& user) {
  std::string reason;
  if (!section.read("blocked", reason, prose)) return;
  const auto yes_or_no = flag(reason);
  if (reason.empty() || reason == "0" || reason == "1") {
    section.draft().findings.error(section.place("blocked"), "blocked: this gives no reason",
                                   "write the reason that the user is to see, or true or false");
  }
  if (yes_or_no.value_or(true)) user.blocked = yes_or_no ? "blocked by the site's administrators" : reason;
}

// A limit that is left out gives way to the QOS's, so the model has no word for an exception with none.
void refuse_unlimited(Section& exception, const Value& value) {
  if (means_unlimited(value.text))
    exception.refuse(value, {"an exception is a figure", "write one that is high enough"});
  for (const Value& item : value.items) refuse_unlimited(exception, item);
}

}  // namespace

void read_qos(Section& top) {
  Draft& draft = top.draft();
  top.read_named("qos", folded_name, bounds::kRules, [&](const std::string& name, Section& section) {
    Qos qos{.name = name, .line = section.place().line};
    section.read("description", qos.description, prose);
    section.read("priority", qos.priority, count);
    read_own_limits(section, qos.limits);
    read_allowance(section, "per_account", qos.limits.per_account);
    read_allowance(section, "total", qos.limits.total);
    section.read_names("preempts", qos.preempts, folded_name, &draft.qos);
    section.read("when_preempted", qos.preempt_mode, preempt_mode);
    section.read("grace", qos.grace, duration);
    section.read("usage_factor", qos.usage_factor, factor);
    section.read("over_partition_time", qos.over_partition_time, flag);
    section.read("over_partition_nodes", qos.over_partition_nodes, flag);
    draft.site.qos.push_back(std::move(qos));
  });
}

void read_accounts(Section& top) {
  Draft& draft = top.draft();
  top.read_named(
      "accounts", folded_name, limits::kSiteObjects, [&](const std::string& name, Section& section) {
        Account account{.name = name, .line = section.place().line, .parent = std::string{kRootAccount}};
        section.read_name("parent", account.parent, folded_name, &draft.accounts);
        if (name == kRootAccount) {
          if (section.has("parent"))
            draft.findings.error(section.place("parent"), "account root is the top of the tree",
                                 "remove its parent");
          account.parent.clear();
        }
        section.read("description", account.description, prose);
        section.read("organization", account.organization, prose);
        read_members(section, "users", {.account = name});
        read_members(section, "groups", {.account = name, .of_group = true});
        read_entitlement(section, account.entitlement);
        draft.site.accounts.push_back(std::move(account));
      });
}

void read_users(Section& top) {
  Draft& draft = top.draft();
  top.read_named("users", unix_name, limits::kSiteObjects, [&](const std::string& name, Section& section) {
    User user{.name = name, .line = section.place().line};
    section.read_name("default_account", user.default_account, folded_name, &draft.accounts);
    read_blocked(section, user);
    section.read_table("exception", [&](Section& exception) {
      read_own_limits(exception, user.exception);
      read_until(exception, user.exception_until);
    });
    if (const Value* exception = section.find("exception")) refuse_unlimited(section, *exception);
    draft.site.users.push_back(std::move(user));
  });
}

void read_licences(Section& top) {
  Draft& draft = top.draft();
  top.read_named("licences", simple_name, bounds::kRules, [&](const std::string& name, Section& section) {
    Licence licence{.name = name, .line = section.place().line};
    section.read("count", licence.count, positive_count);
    section.require("count", "count = 10");
    section.read_restriction("accounts", licence.accounts, folded_name, &draft.accounts);
    draft.site.licences.push_back(std::move(licence));
  });
}

}  // namespace allot::site
