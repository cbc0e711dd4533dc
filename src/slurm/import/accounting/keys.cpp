#include "slurm/import/accounting/keys.h"

#include <array>

#include "base/text/strings.h"

namespace allot::slurm {
namespace {

struct Alias {
  std::string_view spelling;
  std::string_view key;
  std::string_view resource = {};  // of which its value is a count
};

constexpr std::string_view kOtherKeys =
    "Description,Organization,Parent,DefaultAccount,DefaultWCKey,AdminLevel,Coordinator,WCKeys,Comment,"
    "Account,User,Cluster,Partition";

constexpr auto kAliases = std::to_array<Alias>({
    {"Names", "Name"},
    {"Accounts", "Account"},
    {"Users", "User"},
    {"Clusters", "Cluster"},
    {"Partitions", "Partition"},
    {"ParentName", "Parent"},
    {"Shares", "Fairshare"},
    {"QosLevel", "QOS"},
    {"MaxWallDurationPerJob", "MaxWall"},
    {"GrpCPUs", "GrpTRES", "cpu"},
    {"GrpMemory", "GrpTRES", "mem"},
    {"GrpNodes", "GrpTRES", "node"},
    {"GrpCPUMins", "GrpTRESMins", "cpu"},
    {"GrpCPURunMins", "GrpTRESRunMins", "cpu"},
    {"MaxCPUsPerJob", "MaxTRESPerJob", "cpu"},
    {"MaxNodesPerJob", "MaxTRESPerJob", "node"},
    {"MaxCPUsPerUser", "MaxTRESPerUser", "cpu"},
    {"MaxNodesPerUser", "MaxTRESPerUser", "node"},
    {"MaxCPUMinsPerJob", "MaxTRESMinsPerJob", "cpu"},
    {"MinCPUsPerJob", "MinTRESPerJob", "cpu"},
});

// "MaxSubmitPU" is "maxsubmitjobsperuser".
std::string written_out(std::string_view spelling) {
  std::string word = to_lower(spelling);
  if (!word.starts_with("max") || word == "maxcpu") return word;
  for (const auto& [brief, whole] :
       {std::pair{"pu", "peruser"}, {"pa", "peraccount"}, {"pj", "perjob"}, {"pn", "pernode"}}) {
    if (word.ends_with(brief)) word.replace(word.size() - 2, 2, whole);
  }
  if (word.starts_with("maxsubmitper")) word.insert(word.find("per"), "jobs");
  return word;
}

std::vector<Alias> all_spellings() {
  std::vector<Alias> all{kAliases.begin(), kAliases.end()};
  for (const std::string_view list : {kQosFields, kAssociationFields, kOtherKeys}) {
    for (const std::string_view key : split(list, ',')) all.push_back({key, key});
  }
  return all;
}

// The shortest spelling that begins so.
const Alias* meaning_of(std::string_view spelling) {
  static const std::vector<Alias> spellings = all_spellings();
  const std::string word = written_out(spelling);
  const Alias* best = nullptr;
  for (const Alias& each : spellings) {
    if (word.size() >= 3 && starts_with_ignoring_case(each.spelling, word) &&
        (best == nullptr || each.spelling.size() < best->spelling.size()))
      best = &each;
  }
  return best;
}

}  // namespace

Setting accounting_setting(std::string_view key, std::string_view value, const Origin& origin) {
  key = trim(key);
  value = trim(value);
  if (value.size() > 1 && (value[0] == '\'' || value[0] == '"') && value.back() == value[0])
    value = value.substr(1, value.size() - 2);
  Setting setting{std::string{key}, std::string{value}, origin};
  if (key.ends_with('+') || key.ends_with('-')) {
    std::vector<std::string> items;
    for (const std::string_view item : split(value, ','))
      items.push_back(key.back() + std::string{trim(item)});
    setting = {std::string{key.substr(0, key.size() - 1)}, join(items, ","), origin};
  }
  const Alias* meant = meaning_of(setting.key);
  if (meant == nullptr) return setting;
  setting.key = meant->key;
  if (!meant->resource.empty()) setting.value.insert(0, std::string{meant->resource} + '=');
  return setting;
}

}  // namespace allot::slurm
