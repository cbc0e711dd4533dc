// `scontrol update`, of jobs and of nodes. It hands partitions and reservations on.
#include <array>
#include <set>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "cli/common/options.h"
#include "cli/listing/node_facts.h"
#include "cli/scontrol/change_jobs.h"
#include "cli/scontrol/job_settings.h"
#include "cli/scontrol/site/changes.h"

namespace allot::cli::scontrol {
namespace {

int complain_of_key(const Setting& setting) {
  return complain("Update of this parameter is not supported: " + setting.text() + "\nRequest aborted");
}

Result<change::Update, Exit> read_job_update(const Settings& settings) {
  if (settings.empty()) return tl::make_unexpected(Exit{complain("No changes specified")});
  change::Update update;
  const Instant now = wall_clock();
  for (const Setting& setting : settings) {
    const auto known = apply_job_setting(setting, now, update);
    if (!known) return tl::make_unexpected(Exit{complain_of_input(known.error())});
    if (!*known) return tl::make_unexpected(Exit{complain_of_key(setting)});
  }
  return update;
}

// The jobs are those of `ids`, or else those named `name`.
int update_jobs(const Style& style, const std::optional<std::string>& ids, const std::string& name,
                Settings settings) {
  JobFilter filter;
  if (const auto user = take(settings, {"UserID", 3})) {
    const auto id = find_user(*user);
    if (!id) return complain("Invalid UserID: " + printable(*user) + "\nRequest aborted");
    filter.users = {*id};
  }
  if (!ids) filter.names = {name};
  const auto make = [&](const JobChange& change) {
    return ids ? change_jobs(style, *ids, change, filter) : change_jobs_by_name(style, filter, change);
  };
  auto update = read_job_update(settings);
  if (!update) return update.error().status;
  if (update->priority != 0U) return make(*update);
  // Priority 0 is Slurm's way to say "held".
  update->priority.reset();
  if (settings.size() > 1 && make(*update) != 0) return 1;
  return make(change::PutOnHold{});
}

enum class NodeOrder : std::uint8_t { drain, down, resume, undrain, idle, unsupported };

struct NodeStateWord {
  Keyword keyword;
  NodeOrder order = NodeOrder::unsupported;
};

constexpr auto kNodeStates = std::to_array<NodeStateWord>({
    {{"DRAIN", 3}, NodeOrder::drain},
    {{"DOWN", 3}, NodeOrder::down},
    {{"RESUME", 3}, NodeOrder::resume},
    {{"UNDRAIN", 3}, NodeOrder::undrain},
    {{"IDLE", 3}, NodeOrder::idle},
    {{"CANCEL_REBOOT", 3}},
    {{"FAIL", 3}},
    {{"FUTURE", 3}},
    {{"NoResp", 3}},
    {{"POWER_DOWN_ASAP", 7}},
    {{"POWER_DOWN_FORCE", 7}},
    {{"POWER_UP", 7}},
});

Availability availability_after(NodeOrder order) {
  if (order == NodeOrder::drain) return Availability::drained;
  return order == NodeOrder::down ? Availability::down : Availability::up;
}

// Makes `change` fit the state that its nodes are in: "ALL" becomes their names, and UNDRAIN leaves out those
// that are down. False if RESUME names a node that is up already, which Slurm reports and passes over.
bool fit_to_nodes(NodeChange& change, std::optional<NodeOrder> order, const wire::ClusterState& cluster) {
  const bool all = change.nodes.size() == 1 && equals_ignoring_case(change.nodes.front(), "ALL");
  if (all) change.nodes.clear();
  std::set<std::string> names(change.nodes.begin(), change.nodes.end());
  bool fits = true;
  const NodeIndex nodes(cluster, wall_clock());
  for (const NodeView& view : nodes.all()) {
    if (all) names.insert(view.node->name);
    if (order == NodeOrder::undrain && view.condition() == NodeCondition::down) names.erase(view.node->name);
    if (order == NodeOrder::resume && view.is_up() && names.contains(view.node->name)) fits = false;
  }
  change.nodes.assign(names.begin(), names.end());
  return fits;
}

int change_nodes(const Style& style, NodeChange change, std::optional<NodeOrder> order) {
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) return complain_of_call(style, "slurm_update", cluster.error());
  const bool fits = fit_to_nodes(change, order, *cluster);
  const auto done = ask<wire::Done>(wire::call::ChangeNodes{std::move(change)});
  if (!done) return complain_of_call(style, "slurm_update", done.error());
  return fits ? 0 : complain_unless_quiet(style, "slurm_update error: Invalid node state specified");
}

int update_nodes(const Style& style, const std::string& hostlist, Settings settings) {
  NodeChange change{.reason = take(settings, {"Reason", 1})};
  const auto state = take(settings, {"State", 1});
  if (!settings.empty()) return complain_of_key(settings.front());
  if (!state && !change.reason) return complain("No changes specified");
  auto names = expand_hostlist(hostlist);
  if (!names || names->empty()) return complain("slurm_update error: Invalid node name specified");
  change.nodes = std::move(*names);
  if (!state) return change_nodes(style, std::move(change), std::nullopt);

  const NodeStateWord* word = find_keyword(kNodeStates, *state);
  if (word == nullptr) {
    return complain("Invalid input: state=" + printable(*state) +
                    "\nRequest aborted\nValid states are: DRAIN DOWN RESUME UNDRAIN IDLE");
  }
  if (word->order == NodeOrder::unsupported)
    return report({"State=" + printable(*state) + " is not supported yet"});
  change.availability = availability_after(word->order);
  if (change.availability != Availability::up && change.reason.value_or("").empty()) {
    return complain("You must specify a reason when DOWNING or DRAINING a node. Request denied");
  }
  return change_nodes(style, std::move(change), word->order);
}

}  // namespace

int update(const Style& style, Words words) {
  if (words.empty()) return complain("too few arguments for update keyword");
  auto settings = parse_settings(words);
  if (!settings)
    return complain("Invalid input: " + printable(settings.error().message) + "\nRequest aborted");
  if (const auto ids = take(*settings, {"JobId", 3}))
    return update_jobs(style, ids, "", std::move(*settings));
  if (const auto name = take(*settings, {"JobName", 4}))
    return update_jobs(style, std::nullopt, *name, std::move(*settings));
  if (const auto nodes = take(*settings, {"NodeName", 3}))
    return update_nodes(style, *nodes, std::move(*settings));
  if (const auto name = take(*settings, kReservationKey)) return update_reservation(style, *name, *settings);
  if (const auto name = take(*settings, kPartitionKey)) return update_partition(*name, *settings);
  for (const Keyword other : {Keyword{"StepId", 4}, {"FrontendName", 2}}) {
    if (take(*settings, other))
      return report({"update " + std::string(other.name) + " is not supported yet"});
  }
  return complain(
      "No valid entity in update command\n"
      R"(Input line must include "NodeName", "PartitionName", "Reservation", "JobId", or "SlurmctldDebug")");
}

}  // namespace allot::cli::scontrol
