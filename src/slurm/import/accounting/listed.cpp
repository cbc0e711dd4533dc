#include "slurm/import/accounting/listed.h"

#include <algorithm>
#include <map>

#include "base/text/printed.h"
#include "base/text/strings.h"
#include "slurm/ask/table.h"
#include "slurm/import/accounting/keys.h"

namespace allot::slurm {
namespace {

constexpr const char* kCommand = "sacctmgr";

using Cells = std::vector<std::string_view>;

std::string account_fields() { return "Cluster,Account,ParentName," + std::string{kAssociationFields}; }
std::string member_fields() {
  return "Cluster,Account,User,Partition,DefaultAccount,AdminLevel," + std::string{kAssociationFields};
}

Query listing(std::initializer_list<std::string> words) {
  Query query{{kCommand, "--noheader", "--parsable2"}};
  query.words.insert(query.words.end(), words);
  return query;
}

// The cells from `first` on are its settings.
Record record_of(std::string_view name, const Cells& keys, const Cells& cells, std::size_t first) {
  Record record{std::string{name}, {kCommand}};
  for (std::size_t at = first; at < keys.size(); ++at) {
    if (cells[at].empty()) continue;
    const std::string_view key = keys[at] == "ParentName" ? "Parent" : keys[at];
    record.settings.push_back({std::string{key}, std::string{cells[at]}, record.origin});
  }
  return record;
}

bool is_of_cluster(std::string_view cluster, const Records& records) {
  return equals_ignoring_case(cluster, records.conf.value("ClusterName"));
}

// The accounts' own settings, with which to tell what a record inherits. WOPLimits would leave that out, but
// it shows a QOS that is added to the parent's as if it were the only one.
class Ancestry {
 public:
  explicit Ancestry(const std::vector<Association>& associations) {
    for (const Association& each : associations) accounts_.emplace(each.account, each.record);
  }

  void drop_inherited(Record& record, std::string_view account) const {
    std::erase_if(record.settings, [&](const Setting& setting) {
      const bool is_handed_down = setting.key.starts_with("Max") || setting.key.starts_with("Min") ||
                                  is_among(setting.key, "QOS,DefaultQOS,Priority");
      return is_handed_down && value_at(account, setting.key) == setting.value;
    });
  }

 private:
  [[nodiscard]] std::string_view value_at(std::string_view account, std::string_view key) const {
    for (std::size_t steps = 0; steps < accounts_.size(); ++steps) {
      const auto found = accounts_.find(account);
      if (found == accounts_.end()) break;
      if (const Setting* own = found->second.find(key)) return own->value;
      account = found->second.value("Parent");
    }
    return "";
  }

  std::map<std::string, Record, std::less<>> accounts_;
};

}  // namespace

Query qos_query() { return listing({"show", "qos", "format=" + std::string{kQosFields}}); }

Query accounts_query() { return listing({"show", "associations", "users=", "format=" + account_fields()}); }

Query members_query(const std::optional<std::string>& user) {
  Query query = listing({"show", "users", "withassoc", "format=" + member_fields()});
  if (user) query.words.push_back("names=" + *user);
  return query;
}

Result<> read_listed_rules(const Output& of_qos, const Output& of_accounts, Records& records) {
  const Cells qos_keys = split(kQosFields, ',');
  std::vector<Record> qos;
  for (const std::string_view line : split(of_qos.text, '\n')) {
    const Cells cells = cells_of(line);
    if (cells.size() != qos_keys.size()) return unreadable(kCommand, "a line", line);
    qos.push_back(record_of(cells[0], qos_keys, cells, 1));
  }
  if (qos.empty()) return fail("Slurm's sacctmgr listed no QOS");
  const std::string fields = account_fields();
  const Cells account_keys = split(fields, ',');
  std::vector<Association> accounts;
  for (const std::string_view line : split(of_accounts.text, '\n')) {
    const Cells cells = cells_of(line);
    if (cells.size() != account_keys.size()) return unreadable(kCommand, "a line", line);
    if (is_of_cluster(cells[0], records))
      accounts.push_back(
          {.account = std::string{cells[1]}, .record = record_of(cells[1], account_keys, cells, 2)});
  }
  const Ancestry ancestry{accounts};
  for (Association& each : accounts)
    ancestry.drop_inherited(each.record, std::string{each.record.value("Parent")});
  records.qos = std::move(qos);
  records.associations = std::move(accounts);
  return {};
}

Result<> read_listed_members(const Output& output, Records& records) {
  const std::string fields = member_fields();
  const Cells keys = split(fields, ',');
  const Ancestry ancestry{records.associations};
  std::vector<Association> members;
  for (const std::string_view line : split(output.text, '\n')) {
    const Cells cells = cells_of(line);
    if (cells.size() != keys.size()) return unreadable(kCommand, "a line", line);
    if (!is_of_cluster(cells[0], records)) continue;
    members.push_back(
        {std::string{cells[1]}, true, std::string{cells[3]}, record_of(cells[2], keys, cells, 4)});
    ancestry.drop_inherited(members.back().record, cells[1]);
  }
  std::ranges::move(members, std::back_inserter(records.associations));
  return {};
}

Query text_query(Text text) {
  if (text == Text::qos_description) return listing({"show", "qos", "format=Name,Description"});
  return listing({"show", "accounts",
                  text == Text::organization ? "format=Account,Organization" : "format=Account,Description"});
}

void read_listed_text(const Output& output, Text text, Records& records) {
  std::map<std::string_view, Record*> unseen;
  if (text == Text::qos_description) {
    for (Record& qos : records.qos) unseen.emplace(qos.name, &qos);
  } else {
    for (Association& each : records.associations) {
      if (!each.of_user) unseen.emplace(each.account, &each.record);
    }
  }
  Record* open = nullptr;  // whose text a line with no name continues
  for (const std::string_view line : split(output.text, '\n')) {
    const auto [name, words] = cut(line, '|');
    if (!words) {
      if (open != nullptr) open->settings.back().value += ' ' + std::string{line};
      continue;
    }
    const auto entry = unseen.extract(name);
    open = entry.empty() ? nullptr : entry.mapped();
    if (open != nullptr)
      open->settings.push_back(
          {text == Text::organization ? "Organization" : "Description", std::string{*words}, {kCommand}});
  }
}

}  // namespace allot::slurm
