#include "slurm/read/snapshot.h"

#include <map>
#include <set>

#include "base/text/strings.h"
#include "core/policy/completion.h"
#include "slurm/read/holdings.h"

namespace allot::slurm {
namespace {

constexpr std::uint32_t kFirstMadeUpUser = 4'000'000'000;

// Slurm has let each job in, by groups that only the directory knows.
void add_owners(Snapshot& snapshot, const std::vector<Listed>& jobs) {
  std::map<UserId, Person> people;
  std::set<std::pair<UserId, std::string_view>> partitions;
  std::set<std::pair<std::string_view, std::string_view>> reservations;
  for (const Listed& each : jobs) {
    const JobRequest& request = each.job.request();
    if (!people.contains(each.job.user()))
      people.emplace(each.job.user(), Person{each.job.user(), each.owner});
    for (const std::string& name : request.partitions) partitions.emplace(each.job.user(), name);
    if (!request.reservation.empty()) reservations.emplace(request.reservation, each.owner);
  }
  for (const auto& [user, name] : partitions) {
    const Partition* partition = named(snapshot.site.partitions, name);
    if (partition != nullptr && !partition->allow_groups.empty())
      people[user].groups.push_back(partition->allow_groups.front());
  }
  for (Reservation& reservation : snapshot.site.reservations) {
    for (auto next = reservations.lower_bound({reservation.name, ""});
         next != reservations.end() && next->first == reservation.name; ++next)
      reservation.users.emplace_back(next->second);
  }
  for (auto& [user, person] : people) snapshot.people.push_back(std::move(person));
}

void add_nodes(Snapshot& snapshot, const std::vector<NodeLoad>& loads) {
  std::map<std::string_view, const NodeStatus*> statuses;
  for (const NodeLoad& load : loads) statuses.emplace(load.status.name, &load.status);
  for (const Node& node : snapshot.site.nodes) {
    const auto found = statuses.find(node.name);
    snapshot.nodes.push_back(found != statuses.end()
                                 ? *found->second
                                 : NodeStatus{node.name, Availability::down, "sinfo does not list it"});
  }
}

// The core always counts memory, and takes none for all of it.
void make_memory_free(Job& job) {
  Submission submission = *job.submission;
  submission.request.resources.memory = {MemoryRequest::Per::node, 1};
  submission.asked.memory_mib = submission.asked.nodes;
  job.submission = std::make_shared<const Submission>(std::move(submission));
  if (!job.run) return;
  for (Share& share : job.run->placement) share.memory_mib = 0;
}

}  // namespace

LiveSite completed(LiveSite live) {
  live.site = core::site_of({std::move(live.site)}, {});
  if (!live.traits.weighs_jobs) live.site.priority.reset();
  // Slurm's powered-off nodes count as idle, and its scripts are none of ours to run.
  live.site.power = {};
  return live;
}

void enrol(Site& site, const std::string& user, const JobRequest& request) {
  const auto is_its = [&](const std::string& account) {
    return equals_ignoring_case(account, request.account);
  };
  const auto has_it = [&](const Membership& each) { return each.name == user && is_its(each.account); };
  if (request.account.empty() || std::ranges::any_of(site.memberships, has_it)) return;
  if (std::ranges::none_of(site.accounts, is_its, &Account::name))
    site.accounts.push_back({.name = request.account, .parent = std::string(kRootAccount)});
  Membership& added = site.memberships.emplace_back(Membership{request.account, user});
  if (!request.qos.empty()) added.entitlement.qos = {request.qos};
}

Snapshot snapshot_of(LiveSite live, const std::vector<Listed>& jobs, const std::vector<NodeLoad>& nodes,
                     Instant now) {
  Snapshot snapshot{.time = now, .site = std::move(live.site), .ranked_at = now};
  add_owners(snapshot, jobs);
  add_nodes(snapshot, nodes);
  snapshot.jobs.reserve(jobs.size());
  for (const Listed& each : jobs) {
    if (each.job.settled()) continue;
    snapshot.jobs.push_back({each.job});
    if (!live.traits.schedules_memory) make_memory_free(snapshot.jobs.back().job);
  }
  std::vector<NodeLoad> loads = nodes;
  for (NodeLoad& load : loads) load.memory_mib *= live.traits.schedules_memory ? 1 : 0;
  settle_holdings(snapshot, loads);
  return snapshot;
}

Snapshot snapshot_of(Site site, const std::vector<ShareRow>& shares, const Person& known, Instant now) {
  Snapshot snapshot{.time = now, .people = {known}, .ranked_at = now};
  site.accounts = {{.name = std::string(kRootAccount)}};
  site.memberships.clear();
  std::vector<std::string> lineage{std::string(kRootAccount)};
  std::map<std::string, UserId> ids{{known.name, known.user}};
  // A user has a row for each partition in which the site gives them an association.
  std::map<std::pair<UserId, std::string>, double> usages;
  for (const ShareRow& row : shares) {
    if (row.user.empty() && row.account != kRootAccount) {
      lineage.resize(std::clamp<std::size_t>(row.depth, 1, lineage.size()));
      site.accounts.push_back({.name = row.account, .parent = lineage.back(), .entitlement = {row.shares}});
      lineage.push_back(row.account);
    }
    if (row.user.empty()) continue;
    // PrivateData hides the account's own row.
    if (row.account != kRootAccount && row.account != site.accounts.back().name &&
        named(site.accounts, row.account) == nullptr)
      site.accounts.push_back({.name = row.account, .parent = std::string(kRootAccount)});
    const auto [id, is_new] = ids.try_emplace(row.user, UserId(kFirstMadeUpUser + ids.size()));
    if (is_new) snapshot.people.push_back({id->second, row.user});
    if (!usages.contains({id->second, row.account}))
      site.memberships.push_back({.account = row.account, .name = row.user, .entitlement = {row.shares}});
    usages[{id->second, row.account}] += row.usage;
  }
  for (const auto& [payer, usage] : usages)
    snapshot.consumptions.push_back({payer.first, payer.second, usage, now});
  snapshot.site = std::move(site);
  return snapshot;
}

}  // namespace allot::slurm
