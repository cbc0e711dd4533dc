// Accounts, their members, and what holds for a user in all of them.
#include <algorithm>

#include "base/text/strings.h"
#include "slurm/import/convert/parts.h"
#include "slurm/import/convert/values.h"

namespace allot::slurm {
namespace {

constexpr std::string_view kSharesOfParent = "parent,2147483647";

class Tree {
 public:
  Tree(Conversion& conversion, const Regime& regime)
      : conversion_(conversion), site_(conversion.site), regime_(regime) {}

  // Requires: its parent has been added, if it is to inherit from that.
  void add_account(const Association& association) {
    Fields fields{conversion_, Subject::Kind::account, association.record};
    Account account{.name = to_lower(association.account)};
    const Setting* parent = fields.take("Parent");
    if (account.name != kRootAccount)
      account.parent = parent != nullptr ? to_lower(parent->value) : kRootAccount;
    if (!account.parent.empty()) declare(account.parent);
    // Where it is given none, Slurm makes these up from the names.
    const Setting* description = fields.take("Description");
    if (description != nullptr && description->value != account.name &&
        description->value != "default root account")
      account.description = description->value;
    const Setting* organization = fields.take("Organization");
    if (organization != nullptr && organization->value != account.name &&
        organization->value != account.parent)
      account.organization = organization->value;
    read_entitlement(fields, account.parent, account.entitlement);
    fields.finish();
    conversion_.accounts.insert(account.name);
    usable_qos_[account.name] =
        account.entitlement.qos.empty() ? usable_qos_[account.parent] : account.entitlement.qos;
    site_.accounts.push_back(std::move(account));
  }

  void add_member(const Association& association) {
    Membership member{.account = to_lower(association.account), .name = association.record.name};
    Fields fields{conversion_, Subject::Kind::member, association.record, member.account};
    const Setting partition{"Partition", association.partition, association.record.origin};
    if (!members_.emplace(member.account, member.name).second)
      return fields.omit(partition, Loss::scheduling,
                         "a member has the same rights in every partition, so these are left out");
    if (!association.partition.empty())
      fields.omit(partition, Loss::scheduling,
                  "a member has the same rights in every partition, so these hold in all");
    declare(member.account);
    read_user(fields, member.name);
    read_entitlement(fields, member.account, member.entitlement);
    fields.finish();
    const auto is_plain = [](const Setting& each) {
      return is_among(each.key, "DefaultAccount,AdminLevel") ||
             (each.key == "Fairshare" && each.value == "1");
    };
    const bool is_built_in = member.name == "root" && member.account == kRootAccount &&
                             std::ranges::all_of(association.record.settings, is_plain);
    if (!is_built_in) site_.memberships.push_back(std::move(member));
  }

  // Only a user of several accounts needs to be told which is the default.
  void add_users() {
    std::map<std::string_view, std::size_t> counts;
    for (const Membership& member : site_.memberships) ++counts[member.name];
    for (const auto& [user, account] : default_accounts_) {
      if (counts[user] > 1 && members_.contains({account, user}))
        site_.users.push_back({.name = user, .default_account = account});
    }
  }

 private:
  // PrivateData may hide an account from its members.
  void declare(const std::string& account) {
    if (!conversion_.accounts.insert(account).second || account == kRootAccount) return;
    site_.accounts.push_back({.name = account, .parent = std::string{kRootAccount}});
  }

  void read_user(Fields& fields, const std::string& user) {
    if (const Setting* account = fields.take("DefaultAccount"))
      default_accounts_[user] = to_lower(account->value);
    const Setting* level = fields.take("AdminLevel");
    if (level == nullptr || user == "root" || is_among(level->value, "None,Not Set") ||
        !ranked_.insert(user).second)
      return;
    if (starts_with_ignoring_case(level->value, "Admin") ||
        starts_with_ignoring_case(level->value, "Super")) {
      site_.administrator_names.push_back(user);
    } else {
      fields.omit(*level, Loss::behaviour, "allot has only `administrators`");
    }
  }

  void read_entitlement(Fields& fields, const std::string& above, Entitlement& entitlement) {
    if (is_among(fields.record().value("Fairshare"), kSharesOfParent)) {
      const Setting* shares = fields.take("Fairshare");
      fields.omit(*shares, Loss::scheduling, "each has its own shares in allot, so it gets 1", "parent");
    }
    if (std::optional<std::uint32_t> shares; fields.read("Fairshare", shares, count_limit))
      entitlement.shares = shares.value_or(1);
    read_limits(fields, entitlement.limits, conversion_.traits.enforces_limits);
    if (const Setting* qos = fields.take("DefaultQOS"); qos != nullptr && !means_no_limit(qos->value)) {
      std::vector<std::string> names = items_of(to_lower(qos->value));
      fields.keep_known(*qos, names, conversion_.qos, kNoSuchQos);
      if (!names.empty()) entitlement.default_qos = names.front();
    }
    std::vector<std::string> usable = usable_qos_[above];
    const Setting* list = read_name_list(fields, "QOS", usable);
    if (list == nullptr) return;
    if (!regime_.enforces_qos) {
      if (usable.size() == 1 && usable[0] != kNormalQos && entitlement.default_qos.empty() &&
          conversion_.qos.contains(usable[0]))
        entitlement.default_qos = usable[0];
      return fields.omit(*list, Loss::none,
                         "any QOS may be used, since AccountingStorageEnforce lacks `qos`");
    }
    fields.keep_known(*list, usable, conversion_.qos, kNoSuchQos);
    if (usable.empty() && list->value.starts_with('-'))
      fields.omit(*list, Loss::scheduling, "allot cannot allow no QOS at all");
    entitlement.qos = std::move(usable);
  }

  Conversion& conversion_;
  Site& site_;
  const Regime& regime_;
  // By account. A new cluster's root has QOS normal.
  std::map<std::string, std::vector<std::string>> usable_qos_{
      {"", {std::string{kNormalQos}}}, {std::string{kRootAccount}, {std::string{kNormalQos}}}};
  std::set<std::pair<std::string, std::string>> members_;  // account and user
  std::map<std::string, std::string> default_accounts_;
  Names ranked_;  // the users whose AdminLevel has been read
};

// Each comes after its parent. One whose parents go round in a circle is an error.
std::vector<const Association*> accounts_from_the_top(Conversion& conversion) {
  std::map<std::string, std::vector<const Association*>> children;
  Names names;
  for (const Association& each : conversion.records->associations) {
    if (!each.of_user) names.insert(to_lower(each.account));
  }
  for (const Association& each : conversion.records->associations) {
    if (each.of_user) continue;
    const std::string parent = to_lower(each.record.value("Parent"));
    children[names.contains(parent) && to_lower(each.account) != kRootAccount ? parent : ""].push_back(&each);
  }
  std::vector<const Association*> ordered;
  std::vector<const Association*> open = std::move(children[""]);
  children.erase("");
  std::ranges::reverse(open);
  while (!open.empty()) {
    ordered.push_back(open.back());
    open.pop_back();
    if (const auto below = children.extract(to_lower(ordered.back()->account)))
      open.insert(open.end(), below.mapped().rbegin(), below.mapped().rend());
  }
  if (!children.empty() && !conversion.mistake)
    conversion.mistake = {*children.begin()->second.front()->record.find("Parent"),
                          "the accounts' parents go round in a circle"};
  return ordered;
}

// With accounts, allot allows only the default QOS unless it is told more. With none, it allows any.
void settle_root(Conversion& conversion, const Regime& regime) {
  std::vector<Account>& accounts = conversion.site.accounts;
  if (accounts.empty()) return;
  auto root = std::ranges::find(accounts, kRootAccount, &Account::name);
  if (root == accounts.end()) root = accounts.insert(accounts.begin(), {.name = std::string{kRootAccount}});
  std::vector<std::string>& qos = root->entitlement.qos;
  if (!regime.enforces_qos && accounts.size() > 1) qos.assign(conversion.qos.begin(), conversion.qos.end());
  if (qos.size() == 1 && qos[0] == kNormalQos && (accounts.size() > 1 || conversion.qos.size() == 1))
    qos.clear();
  Fields conf{conversion, Subject::Kind::cluster, conversion.records->conf};
  if (accounts.size() > 1 && !conversion.traits.enforces_accounts)
    conf.remark("Accounts that are not enforced", Loss::behaviour,
                "only members and administrators can submit to allot");
  if (accounts.size() == 1 && conversion.traits.enforces_accounts)
    conf.remark("AccountingStorageEnforce=associations", Loss::behaviour,
                "anyone can submit to a site with no account but root");
}

}  // namespace

void convert_associations(Conversion& conversion, const Regime& regime) {
  Tree tree{conversion, regime};
  conversion.accounts.emplace(kRootAccount);
  for (const Association* account : accounts_from_the_top(conversion)) tree.add_account(*account);
  // An association for all partitions comes before those for one.
  for (const bool confined : {false, true}) {
    for (const Association& each : conversion.records->associations) {
      if (each.of_user && each.partition.empty() != confined) tree.add_member(each);
    }
  }
  tree.add_users();
  settle_root(conversion, regime);
}

}  // namespace allot::slurm
