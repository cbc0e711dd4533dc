// Who may submit, and who may use licensed software.
#include "base/text/strings.h"
#include "guide/sections/sections.h"

namespace allot::guide {
namespace {

constexpr std::size_t kMostGroups = 4;  // of one account

Text members_text(const Survey& survey, const Account& account) {
  Texts groups;
  const auto [first, end] = survey.group_memberships.equal_range(account.name);
  for (auto each = first; each != end && groups.size() < kMostGroups; ++each) {
    const Membership& member = each->second;
    const Names& qos = member.entitlement.qos;
    const Text terms = joined({member.until ? "until " + survey.until_text(*member.until) : "",
                               qos.empty() ? Text{} : say("QOS {}", {some_of(qos)}),
                               limits_text(member.entitlement.limits, "each user")},
                              "; ");
    groups.push_back(terms.empty() ? name(member.name) : say("{} ({})", {name(member.name), terms}));
  }
  return series(groups, " and ", survey.group_memberships.count(account.name));
}

Text qos_text(const Entitlement& given) {
  const Text usual = given.default_qos.empty() ? Text{} : say("{} (default)", {name(given.default_qos)});
  Names others = given.qos;
  std::erase_if(others,
                [&](const std::string& each) { return equals_ignoring_case(each, given.default_qos); });
  return joined({usual, some_of(others, ", ")}, ", ");
}

Table table_of_accounts(const Survey& survey) {
  const auto& all = survey.site().accounts;
  const bool shares_differ =
      std::ranges::any_of(all, [](const Account& each) { return each.entitlement.shares != 1; });
  Table table{{"Account", "Within", "Unix groups", "QOS", "Shares", "Limits", "Notes"}};
  for (const Account& each : all) {
    if (table.rows.size() == kMostRows) break;
    if (each.parent.empty()) continue;
    const Entitlement& given = each.entitlement;
    table.rows.push_back({name(each.name), each.parent == kRootAccount ? Text{} : name(each.parent),
                          members_text(survey, each), survey.site().qos.size() > 1 ? qos_text(given) : Text{},
                          shares_differ ? std::to_string(given.shares) : "", limits_text(given.limits),
                          equals_ignoring_case(each.description, each.name) ? "" : each.description});
  }
  return table;
}

}  // namespace

Section accounts(const Survey& survey, Examples& /*examples*/) {
  Section section{"Accounts and access"};
  const std::size_t count = survey.site().accounts.size() - 1;
  if (count == 0) return section;
  const bool has_groups = !survey.group_memberships.empty();
  section.add(
      say("A job is charged to an account{}.{}{}",
          {survey.requires_account ? ", and only a member of one can submit" : ", if you have one",
           has_groups ? say(" Everybody in an account's Unix group is a member; `id -Gn` lists your groups.")
                      : Text{},
           count > 1 ? say(" If you have several, choose with `--account=NAME`.") : Text{}}));
  add_first_rows(section, table_of_accounts(survey), count, "sacctmgr show account");
  section.blocks.emplace_back(Listing{"To see which accounts and QOS you have:",
                                      {"sacctmgr show assoc user=$USER format=account%20,qos%40"}});
  if (!survey.requires_account) return section;
  section.add(
      say("If `sbatch` says `Invalid account or account/partition combination specified`, you are not a "
          "member, or your membership has run out. Ask {}.{}",
          {support_text(survey), has_groups ? " Once you are back in the group, it works at once." : ""}));
  return section;
}

Section licences(const Survey& survey, Examples& examples) {
  Section section{"Licences"};
  const auto& all = survey.site().licences;
  if (all.empty()) return section;
  section.add(
      say("A job that runs licensed software must ask for the licence, and waits until one is free. "
          "`scontrol show licenses` shows how many are in use."));
  Table table{{"Licence", "Count", "For"}};
  for (const Licence& each : all) {
    if (table.rows.size() == kMostRows) break;
    table.rows.push_back({name(each.name), std::to_string(each.count),
                          each.accounts.empty() ? "everybody" : labelled("account", each.accounts)});
  }
  add_first_rows(section, std::move(table), all.size(), "scontrol show licenses");
  const std::string& first = all.front().name;
  if (!can_be_typed(first)) return section;
  examples.show(section, "To ask for one",
                examples.sbatch({.edit = [&](JobRequest& request) { request.licences = first + ":1"; }}));
  return section;
}

}  // namespace allot::guide
