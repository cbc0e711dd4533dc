#include "slurm/import/accounting/ledger.h"

#include "base/text/strings.h"
#include "site/bounds.h"
#include "slurm/import/read/files.h"
#include "slurm/import/read/text.h"

namespace allot::slurm {
namespace {

constexpr std::size_t kMostSettingsOfOne = 1000;

auto key_of(const Association& each) {
  return std::tuple{each.of_user ? each.record.name : "", each.account, each.partition};
}

std::string_view first_line_that_counts(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = trim(next_line(text));
    if (!line.empty() && !line.starts_with('#')) return line;
  }
  return "";
}

}  // namespace

Ledger::Ledger(Records& records) : records_(&records) {
  for (std::size_t at = 0; at < records.qos.size(); ++at) qos_.emplace(records.qos[at].name, at);
  for (std::size_t at = 0; at < records.associations.size(); ++at)
    associations_.emplace(key_of(records.associations[at]), at);
}

Record& Ledger::qos(std::string_view name, const Origin& origin) {
  const auto [entry, is_new] = qos_.emplace(to_lower(name), records_->qos.size());
  if (is_new) records_->qos.push_back({entry->first, origin});
  return records_->qos[entry->second];
}

Record& Ledger::account(std::string_view name, const Origin& origin) {
  return association({.account = to_lower(name), .record = {to_lower(name), origin}});
}

Record& Ledger::member(std::string_view account, const std::string& user, const std::string& partition,
                       const Origin& origin) {
  return association({to_lower(account), true, partition, {user, origin}});
}

Record& Ledger::association(Association wanted) {
  const auto [entry, is_new] = associations_.emplace(key_of(wanted), records_->associations.size());
  if (is_new) records_->associations.push_back(std::move(wanted));
  return records_->associations[entry->second].record;
}

std::vector<std::size_t> Ledger::memberships_of(const std::string& user) const {
  std::vector<std::size_t> places;
  for (auto each = associations_.lower_bound({user, "", ""});
       each != associations_.end() && std::get<0>(each->first) == user; ++each)
    places.push_back(each->second);
  return places;
}

Result<> Ledger::add(Record& record, const std::vector<Setting>& settings) {
  bytes_ += record.name.size() + bytes_of(settings);
  if (records_->qos.size() > site::bounds::kRules)
    return fail_at(record.origin, "allot takes at most 1000 QOS");
  if (bytes_ > kMostRecordBytes) return too_much(record.origin);
  if (record.settings.size() + settings.size() > kMostSettingsOfOne)
    return fail_at(record.origin, "allot reads at most 1000 settings of one QOS or association");
  record.settings.insert(record.settings.end(), settings.begin(), settings.end());
  return {};
}

Result<> read_accounting(const std::string& path, Records& records) {
  std::size_t budget_bytes = kMostInputBytes;
  const auto text = read_text(path, budget_bytes);
  ALLOT_TRY(text);
  Ledger ledger{records};
  const std::string_view first = first_line_that_counts(*text);
  if (trim(*text).empty())
    return fail_at({path}, "it is empty; write it with `sacctmgr dump CLUSTER file=FILE`");
  if (is_among(trim(cut(first, '-').first), "Cluster,QOS,Parent,Account,User"))
    return read_dump(*text, path, ledger);
  if (first.find('|') != std::string_view::npos && first.find("sacctmgr") == std::string_view::npos &&
      first.find('=') == std::string_view::npos)
    return read_qos_table(*text, path, ledger);
  if (first.starts_with("Name")) return fail_at({path}, "list the QOS with -P, as in `sacctmgr -P show qos`");
  return read_sacctmgr_commands(*text, path, ledger);
}

}  // namespace allot::slurm
