#include "cli/sacctmgr/show/show.h"

#include <pwd.h>

#include <set>

#include "base/os/group_ids.h"
#include "base/text/strings.h"
#include "cli/accounting/indentation.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"

namespace allot::cli::sacctmgr {
namespace {

std::vector<std::string> groups_of(const std::string& user) {
  const passwd* entry = ::getpwnam(user.c_str());
  if (entry == nullptr) return {};
  const auto ids = group_ids_of(user.c_str(), entry->pw_gid);
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const gid_t id : ids) names.push_back(group_name(GroupId{id}));
  return names;
}

// Those who have submitted, the caller, and those asked about. A directory service may not list a group's
// members, so the others are not known.
Answer<std::vector<Visitor>> visitors_of(const Site& site, const Selection& selection) {
  const auto in_use = ask<wire::Associations>(wire::call::QueryAssociations{});
  ALLOT_TRY(in_use);
  std::map<std::string, std::vector<std::string>> accounts{{user_name(calling_user()), {}}};
  for (const auto& [user, account] : in_use->list) {
    auto& used = accounts[user_name(user)];
    if (!account.empty()) used.push_back(account);
  }
  std::set<std::string> groups;
  for (const Membership& membership : site.memberships) {
    if (membership.of_group) groups.insert(membership.name);
  }
  const auto groups_that_count = [&](const std::string& user) {
    auto own = groups.empty() ? std::vector<std::string>{} : groups_of(user);
    std::erase_if(own, [&](const std::string& group) { return !groups.contains(group); });
    return own;
  };
  if (const auto* names = selection.values_of(&Record::user)) {
    for (const std::string& name : *names) {
      if (!groups_that_count(name).empty()) accounts.try_emplace(name);
    }
  }
  std::vector<Visitor> visitors;
  visitors.reserve(accounts.size());
  for (auto& [name, used] : accounts) visitors.push_back({name, groups_that_count(name), std::move(used)});
  return visitors;
}

Selection with_subaccounts(Selection selection, const Directory& directory) {
  const auto* tops = selection.values_of(&Record::account);
  if (tops == nullptr) return selection;
  accounting::Words beneath;
  for (const std::string& top : *tops) {
    for (const Branch& branch : directory.subtree(to_lower(top))) beneath.push_back(branch.account.name);
  }
  selection.add(&Record::account, beneath);
  return selection;
}

void indent_accounts(std::vector<Record>& records) {
  accounting::Indentation indentation;
  for (Record& record : records) {
    record.account = record.user.empty() ? indentation.of_account(record.account, record.parent_name)
                                         : indentation.of_member(record.account);
  }
}

// A list of users or groups has their own associations, and is in their order.
std::vector<Record> associations(const Question& question, const Selection& selection,
                                 const Directory& directory) {
  const Entity entity = selection.entity;
  auto records = selection.among(
      association_records(directory, question.own_limits_only ? Inheritance::hidden : Inheritance::shown));
  std::erase_if(records, [&](const Record& record) {
    if (question.only_defaults && record.account != record.default_account) return true;
    if (entity != Entity::user && entity != Entity::group) return false;
    return record.membership == nullptr || record.membership->of_group != (entity == Entity::group);
  });
  if (question.as_tree) {
    indent_accounts(records);
  } else if (entity != Entity::association) {
    const Cell key = key_of(entity);
    std::stable_sort(records.begin(), records.end(), [&](auto& a, auto& b) { return a.*key < b.*key; });
  }
  return records;
}

bool depends_on_members(Entity entity) {
  return entity == Entity::account || entity == Entity::association || entity == Entity::group ||
         entity == Entity::user;
}

Answer<std::vector<Record>> ask_cluster(const Question& question) {
  const bool with_members = depends_on_members(question.selection.entity);
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{.with_members = with_members});
  ALLOT_TRY(cluster);
  ALLOT_TRY(check_complete(cluster->site));
  if (question.selection.entity != Entity::transaction) {
    const auto visitors =
        with_members ? visitors_of(cluster->site, question.selection) : std::vector<Visitor>{};
    ALLOT_TRY(visitors);
    auto records = answer_to(question, Directory(cluster->site, *visitors), cluster->daemon.host);
    for (Record& record : records) record.membership = nullptr;  // the directory is gone
    return records;
  }
  const auto changes = ask<wire::PolicyChanges>(question.window);
  ALLOT_TRY(changes);
  std::vector<Record> records;
  for (const PolicyChange& change : changes->list)
    records.push_back(transaction_record(change, cluster->site.name));
  return question.selection.among(std::move(records));
}

}  // namespace

std::vector<Record> answer_to(const Question& question, const Directory& directory, const std::string& host) {
  const Selection selection =
      question.with_subaccounts ? with_subaccounts(question.selection, directory) : question.selection;
  switch (selection.entity) {
    case Entity::cluster: return selection.among({cluster_record(directory, host)});
    case Entity::qos: return selection.among(qos_records(directory.site()));
    case Entity::tres: return selection.among(tres_records(directory.site()));
    case Entity::account:
    case Entity::user:
      if (!question.with_associations) return selection.holders_in(directory);
      break;
    default: break;
  }
  return associations(question, selection, directory);
}

Result<> show(const Question& question, const accounting::TableStyle& style) {
  const auto records = ask_cluster(question);
  if (!records) return fail(error_line(slurm_message(records.error())));
  print(header_text(style, columns_of(question.fields)));
  for (const Record& record : *records) print(row_text(style, question.fields, record));
  return {};
}

}  // namespace allot::cli::sacctmgr
