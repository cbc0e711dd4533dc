// sacctmgr's `add` and `modify`, for QOS, accounts, users and the cluster.
#include <algorithm>

#include "base/text/strings.h"
#include "slurm/import/accounting/keys.h"
#include "slurm/import/accounting/ledger.h"
#include "slurm/import/read/script.h"
#include "slurm/import/read/text.h"

namespace allot::slurm {
namespace {

using List = std::vector<std::string>;

enum class Entity : std::uint8_t { qos, account, user, cluster };

struct Change {
  Entity entity = Entity::qos;
  bool adds = false;
  Origin origin;
  List names;
  List accounts;  // these two are of users
  List partitions;
  List clusters;
  std::vector<Setting> settings;
};

bool abbreviates(std::string_view word, std::string_view whole) {
  return word.size() >= 3 && starts_with_ignoring_case(whole, word);
}

std::optional<Entity> entity_of(std::string_view word) {
  using enum Entity;
  for (const auto& [name, entity] : {std::pair{"qos", qos},
                                     {"accounts", account},
                                     {"acct", account},
                                     {"users", user},
                                     {"clusters", cluster}}) {
    if (abbreviates(word, name)) return entity;
  }
  return std::nullopt;
}

// Null unless the key says whom the change is for.
List* selection_by(std::string_view key, Change& change) {
  if (key == "Name" || (key == "User" && change.entity == Entity::user)) return &change.names;
  if (key == "Account") return change.entity == Entity::account ? &change.names : &change.accounts;
  if (key == "Cluster") return &change.clusters;
  return key == "Partition" ? &change.partitions : nullptr;
}

// Nothing for a command that does anything else, or chooses by anything but names.
std::optional<Change> change_of(const Command& command) {
  const auto& words = command.words;
  const bool adds = abbreviates(words[0], "add") || abbreviates(words[0], "create");
  const auto entity = words.size() > 1 ? entity_of(words[1]) : std::nullopt;
  if (!entity || (!adds && !abbreviates(words[0], "modify") && !abbreviates(words[0], "update")))
    return std::nullopt;
  Change change{*entity, adds, command.origin};
  bool sets = adds;
  for (std::size_t at = 2; at < words.size(); ++at) {
    if (is_among(words[at], "set,where")) {
      sets = adds || equals_ignoring_case(words[at], "set");
      continue;
    }
    const auto [key, value] = cut(words[at], '=');
    Setting setting = accounting_setting(value ? key : "Name", value.value_or(key), command.origin);
    if (List* list = selection_by(setting.key, change)) {
      for (const std::string_view name : split(setting.value, ',')) list->emplace_back(name);
    } else if (sets) {
      change.settings.push_back(std::move(setting));
    } else {
      return std::nullopt;
    }
  }
  return change;
}

bool admits(const List& names, std::string_view name) {
  return names.empty() || std::ranges::any_of(names, [&](const std::string& each) {
           return equals_ignoring_case(each, name);
         });
}

Result<> add_user(const Change& change, const std::string& user, Ledger& ledger) {
  Record given{.settings = change.settings};
  List accounts = change.accounts;
  if (accounts.empty()) accounts.emplace_back(given.value("DefaultAccount"));
  if (accounts[0].empty()) return fail_at(change.origin, "a new user needs an account; add Account=NAME");
  if (given.find("DefaultAccount") == nullptr && ledger.memberships_of(user).empty())
    given.settings.push_back({"DefaultAccount", accounts[0], change.origin});
  for (const std::string& account : accounts) {
    for (const std::string& partition : change.partitions.empty() ? List{""} : change.partitions)
      ALLOT_TRY(ledger.add(ledger.member(account, user, partition, change.origin), given.settings));
  }
  return {};
}

Result<> modify_user(const Change& change, const std::string& user, Ledger& ledger) {
  const auto places = ledger.memberships_of(user);
  if (places.empty())
    return fail_at(change.origin,
                   "user " + user + " has not been added; give the dump or file that adds them first");
  for (const std::size_t place : places) {
    Association& each = ledger.records().associations[place];
    if (admits(change.accounts, each.account) && admits(change.partitions, each.partition))
      ALLOT_TRY(ledger.add(each.record, change.settings));
  }
  return {};
}

Result<> apply(const Change& change, const std::string& name, Ledger& ledger) {
  switch (change.entity) {
    case Entity::qos: return ledger.add(ledger.qos(name, change.origin), change.settings);
    case Entity::account: return ledger.add(ledger.account(name, change.origin), change.settings);
    case Entity::cluster: return ledger.add(ledger.account("root", change.origin), change.settings);
    case Entity::user: break;
  }
  return change.adds ? add_user(change, name, ledger) : modify_user(change, name, ledger);
}

}  // namespace

Result<> read_sacctmgr_commands(std::string_view text, const std::string& path, Ledger& ledger) {
  Records& records = ledger.records();
  const auto commands =
      read_script(text, path, "sacctmgr", "add,create,modify,update,delete,remove", records);
  ALLOT_TRY(commands);
  const std::string_view cluster = records.conf.value("ClusterName");
  for (const Command& command : *commands) {
    if (is_among(command.words[0], "show,list")) continue;
    const auto change = change_of(command);
    const bool is_elsewhere =
        change && !cluster.empty() &&
        !admits(change->entity == Entity::cluster ? change->names : change->clusters, cluster);
    if (!change || change->names.empty() || is_elsewhere) {
      pass_over(command, records);
      continue;
    }
    for (const std::string& name : change->names) ALLOT_TRY(apply(*change, name, ledger));
  }
  return {};
}

}  // namespace allot::slurm
