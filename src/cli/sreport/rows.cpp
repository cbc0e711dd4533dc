#include "cli/sreport/rows.h"

#include <algorithm>
#include <set>

#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "cli/sreport/capacity.h"

namespace allot::cli::sreport {
namespace {

using accounting::allows;

// What stands for a row of each resource.
struct Entry {
  std::string account;
  std::optional<UserId> user;
  Amounts amounts;
};

bool is_wanted(const Words& users, UserId user) {
  return allows(users, user_name(user)) || allows(users, std::to_string(number(user)));
}

bool is_any(const Amounts& amounts) {
  return std::ranges::any_of(amounts, [](double amount) { return amount > 0; });
}

// By user

std::vector<Entry> ranked_users(const Question& question, const Ledger& ledger) {
  std::map<std::pair<std::string, std::string>, Entry> by_name;
  for (const auto& [holder, amounts] : ledger.by_holder()) {
    if (!is_any(amounts) || !allows(question.accounts, holder.account) ||
        !is_wanted(question.users, holder.user))
      continue;
    Entry& entry = by_name[{user_name(holder.user), question.group ? "" : holder.account}];
    entry.account += (entry.user ? ", " : "") + holder.account;
    entry.user = holder.user;
    add_to(entry.amounts, amounts);
  }
  std::vector<Entry> entries;
  entries.reserve(by_name.size());
  for (auto& [name, entry] : by_name) entries.push_back(std::move(entry));
  std::ranges::stable_sort(entries, std::greater{}, [](const Entry& entry) { return entry.amounts.front(); });
  if (question.report == Report::top_users && entries.size() > question.top_count)
    entries.resize(question.top_count);
  return entries;
}

// By account

// From `root` down to the account. One that the site does not have, or has no more, is directly under `root`.
Words path_to(const Site& site, std::string account) {
  Words path;
  while (account != kRootAccount && path.size() <= site.accounts.size()) {
    const auto found = std::ranges::find_if(
        site.accounts, [&](const Account& each) { return equals_ignoring_case(each.name, account); });
    path.push_back(std::move(account));
    account = found != site.accounts.end() && !found->parent.empty() ? to_lower(found->parent)
                                                                     : std::string(kRootAccount);
  }
  path.emplace_back(kRootAccount);
  std::ranges::reverse(path);
  return path;
}

// Each account is followed by its users and then its accounts. With users=, only those users are listed.
std::vector<Entry> account_tree(const Question& question, const Ledger& ledger, const Site& site) {
  std::map<std::pair<Words, std::string>, Entry> tree;
  const auto add = [&](const Words& path, std::optional<UserId> user, const Amounts& amounts) {
    Entry& entry = tree[{path, user ? user_name(*user) : ""}];
    const std::size_t depth = path.size() - (user ? 0 : 1);
    entry.account = std::string(question.tree ? depth : 0, ' ') + path.back();
    entry.user = user;
    add_to(entry.amounts, amounts);
  };
  for (const auto& [holder, amounts] : ledger.by_holder()) {
    Words path = path_to(site, holder.account);
    path.erase(path.begin(), std::ranges::find_if(path, [&](const std::string& name) {
                 return allows(question.accounts, name);
               }));
    if (path.empty() || !is_any(amounts) || !is_wanted(question.users, holder.user)) continue;
    add(path, holder.user, amounts);
    for (; question.users.empty() && !path.empty(); path.pop_back()) add(path, std::nullopt, amounts);
  }
  std::vector<Entry> entries;
  entries.reserve(tree.size());
  for (auto& [place, entry] : tree) entries.push_back(std::move(entry));
  return entries;
}

// The cluster

// Only an outage that still lasts is on record.
double down_time(const wire::ClusterState& cluster, const Resource& resource, const Window& span) {
  double sum = 0;
  for (std::size_t at = 0; at < cluster.nodes.size(); ++at) {
    const wire::NodeState& node = cluster.nodes[at];
    if (node.status.availability == Availability::up || node.allocated_cpus > 0) continue;
    const Window outage{std::chrono::floor<Seconds>(node.status.reason_time), span.end};
    sum += capacity(cluster.site, cluster.site.nodes[at], resource) * overlap_seconds(outage, span);
  }
  return sum;
}

double maintenance_time(const wire::ClusterState& cluster, const Resource& resource, const Window& span) {
  const Site& site = cluster.site;
  std::map<std::string_view, double> seconds;
  for (const auto& [name, stretch] : cluster.reservations) seconds[name] += overlap_seconds(stretch, span);
  double sum = 0;
  for (const Reservation& reservation : site.reservations) {
    const double length = seconds[reservation.name];
    const std::set<std::string_view> names(reservation.nodes.begin(), reservation.nodes.end());
    for (const Node& node : site.nodes)
      sum += names.contains(node.name) ? capacity(site, node, resource) * length : 0;
  }
  return sum;
}

// As in Slurm, idle CPUs are set against waiting jobs hour by hour.
void count_waiting(Row& row, const Ledger& ledger, const Window& span) {
  double awaited = 0;
  for (const auto& [hour, cpus] : ledger.by_hour()) {
    const double idle = (row.count * overlap_seconds({hour, hour + Minutes{60}}, span)) - cpus.allocated;
    row.planned += std::min(cpus.awaited, std::max(0.0, idle));
    awaited += cpus.awaited;
  }
  row.planned = std::min(row.planned, row.idle);
  row.idle -= row.planned;
  row.overcommitted = awaited - row.planned;
}

void split_unused(Row& row, const Ledger& ledger, const wire::ClusterState& cluster, const Window& span) {
  row.reported = std::max(row.reported, row.used);  // nodes may have been removed since
  row.idle = row.reported - row.used;
  row.planned_down = std::min(row.idle, maintenance_time(cluster, row.resource, span));
  row.idle -= row.planned_down;
  row.down = std::min(row.idle, down_time(cluster, row.resource, span));
  row.idle -= row.down;
  if (row.resource.kind == Resource::Kind::cpu) count_waiting(row, ledger, span);
}

std::vector<Entry> entries_of(const Question& question, const Ledger& ledger, const Site& site) {
  if (question.report == Report::accounts_by_user) return account_tree(question, ledger, site);
  if (question.report != Report::utilization) return ranked_users(question, ledger);
  Entry whole{.amounts = Amounts(ledger.resources().size())};
  for (const auto& [holder, amounts] : ledger.by_holder()) add_to(whole.amounts, amounts);
  return {whole};
}

}  // namespace

std::vector<Row> rows_of(const Question& question, const Ledger& ledger, const wire::ClusterState& cluster,
                         Instant began) {
  const Window span{std::max<Instant>(ledger.period().start, std::chrono::floor<Seconds>(began)),
                    ledger.period().end};
  if (span.end < span.start) return {};
  std::vector<Row> blanks;
  for (const Resource& resource : ledger.resources()) {
    const double count = capacity(cluster.site, resource);
    blanks.push_back({.resource = resource, .count = count, .reported = count * overlap_seconds(span, span)});
  }
  std::vector<Row> rows;
  for (const Entry& entry : entries_of(question, ledger, cluster.site)) {
    for (std::size_t at = 0; at < blanks.size(); ++at) {
      Row& row = rows.emplace_back(blanks[at]);
      row.account = entry.account;
      row.user = entry.user;
      row.used = entry.amounts[at];
      if (question.report == Report::utilization) split_unused(row, ledger, cluster, span);
    }
  }
  return rows;
}

}  // namespace allot::cli::sreport
