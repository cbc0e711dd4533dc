#include "core/change/site_changes.h"

#include "base/text/strings.h"
#include "core/change/mounts.h"
#include "core/change/reservations.h"
#include "core/life/records.h"
#include "core/life/running/charges.h"
#include "core/nodes/host_rules.h"
#include "core/nodes/tending.h"
#include "core/policy/amendments.h"
#include "core/policy/completion.h"
#include "model/limits.h"

namespace allot::core {
namespace {

using Kind = ObjectName::Kind;

std::vector<Node> nodes_to_keep(const State& state, const Site& declared) {
  std::set<std::string_view> staying;
  for (const Node& node : declared.nodes) staying.insert(node.name);
  std::vector<Node> kept;
  for (const Node& node : state.site().nodes) {
    if (!staying.contains(node.name) && !state.nodes[*state.nodes.find(node.name)].jobs.empty())
      kept.push_back(node);
  }
  return kept;
}

std::shared_ptr<const Rules> rules_of(const State& state, const SiteSource& source, Calendar calendar) {
  return std::make_shared<const Rules>(site_of(source, nodes_to_keep(state, source.declared)),
                                       std::move(calendar));
}

// Gives the nodes that are new to the site.
std::vector<NodeIndex> move_nodes(State& state, NodePool next) {
  for (const NodeRecord& record : state.nodes.records()) {
    state.absent_nodes.insert_or_assign(record.status.name, record.status);
    if (const auto index = next.find(record.status.name)) next[*index].idle_since = record.idle_since;
  }
  const NodePool former = std::exchange(state.nodes, std::move(next));
  state.tending = {};
  for (auto& [name, status] : std::exchange(state.absent_nodes, {})) restore(state, std::move(status));
  std::vector<NodeIndex> gained;
  for (const NodeRecord& record : state.nodes.records()) {
    if (!former.find(record.status.name)) gained.push_back(*state.nodes.find(record.status.name));
  }
  return gained;
}

void greet_nodes(State& state, const std::vector<NodeIndex>& gained, bool brief_again) {
  for (const NodeIndex node : gained) {
    start_afresh(state, node);
    state.effects.orders.push_back({state.nodes.node(node).name, {}, order::Enlist{}});
  }
  hand_out_errands(state);
  for (std::uint32_t node = 0; brief_again && node < state.site().nodes.size(); ++node)
    brief_node(state, NodeIndex{node});
}

// An agent keeps its rules until it is told others.
void release_former_nodes(State& state, const Site& former) {
  if (!former.host_rules) return;
  for (const Node& node : former.nodes) {
    if (!state.nodes.find(node.name)) state.effects.orders.push_back({node.name, {}, order::Brief{}});
  }
}

// Everything that is derived from the rules is made again from the jobs' records.
void adopt(State& state, SiteSource source, std::shared_ptr<const Rules> rules) {
  const bool decays_anew = rules->site().half_life != state.site().half_life;
  if (decays_anew) charge_everybody(state);
  // The hosts' rules are made anew each time that the file is read, and only then.
  const bool brief_again =
      rules->site().upkeep != state.site().upkeep || rules->site().host_rules != state.site().host_rules;
  const auto gained = move_nodes(state, NodePool{rules->site()});
  release_former_nodes(state, state.site());
  state.rules = std::move(rules);
  state.source = state.effects.journal.site = std::make_shared<const SiteSource>(std::move(source));
  reindex(state);
  greet_nodes(state, gained, brief_again);
  state.next_boundary = next_boundary(*state.rules, state.now);
}

SiteSource next_revision(const State& state) {
  SiteSource source = *state.source;
  ++source.declared.revision;
  return source;
}

bool is_needed_by(const ObjectName& object, const Job& job, const State& state) {
  const JobRequest& request = job.request();
  switch (object.kind) {
    case Kind::partition:
      return job.run ? job.run->partition == object.name : lists(request.partitions, object.name);
    case Kind::qos: return equals_ignoring_case(request.qos, object.name);
    case Kind::account: return equals_ignoring_case(request.account, object.name);
    case Kind::reservation: return request.reservation == object.name;
    case Kind::membership:
      return !object.of_group && equals_ignoring_case(request.account, object.account) &&
             state.people[job.user()].name == object.name;
    case Kind::user: break;
  }
  return false;
}

std::optional<Rejection> check_unused(const State& state, const ObjectName& object) {
  for (const JobPtr& job : state.jobs.all()) {
    if (is_finished(*job) || !is_needed_by(object, *job, state)) continue;
    return Rejection{
        .cause = Cause::in_use,
        .outlook = Outlook::not_now,
        .subject = describe(object) + " still has jobs, such as " + std::to_string(number(job->id))};
  }
  return std::nullopt;
}

// A job holds its GPUs by number, so one that moved would be given out a second time.
std::optional<Rejection> check_gpus_stay(const State& state, const Site& declared) {
  const auto gpu_at = [](const Node& node, std::size_t gpu) {
    const auto item = [&](const std::vector<std::string>& list) {
      return gpu < list.size() ? list[gpu] : "";
    };
    return std::pair{item(node.gpus), item(node.gpu_devices)};
  };
  for (const Node& next : declared.nodes) {
    const auto index = state.nodes.find(next.name);
    if (!index) continue;
    const auto& held = state.nodes[*index].gpu_held;
    for (std::size_t gpu = 0; gpu < held.size(); ++gpu) {
      if (!held[gpu] || gpu_at(state.nodes.node(*index), gpu) == gpu_at(next, gpu)) continue;
      return Rejection{.cause = Cause::in_use,
                       .outlook = Outlook::not_now,
                       .subject = "a job has GPU " + std::to_string(gpu) + " of " + next.name +
                                  ", which the file changes; drain the node first"};
    }
  }
  return std::nullopt;
}

// What needs the jobs and the nodes to judge.
std::optional<Rejection> check_against_jobs(const State& state, Amendment& amendment) {
  if (const auto* removal = std::get_if<Removal>(&amendment)) return check_unused(state, removal->object);
  auto* reservation = std::get_if<Reservation>(&amendment);
  return reservation != nullptr ? place_reservation(state, *reservation) : std::nullopt;
}

}  // namespace

std::optional<Rejection> amend_site(State& state, UserId caller, std::uint64_t revision,
                                    std::vector<Amendment> amendments, PolicyChange record) {
  if (!state.site().is_administrator(caller)) return Rejection{Cause::access_denied};
  if (revision != state.site().revision) return Rejection{Cause::stale_revision, Outlook::not_now};
  for (Amendment& each : amendments) {
    if (auto fault = fault_in(*state.rules, each)) return fault;
    if (auto conflict = check_against_jobs(state, each)) return conflict;
  }
  SiteSource source = next_revision(state);
  merge_amendments(source, amendments);
  auto rules = rules_of(state, source, state.rules->calendar());
  if (auto wrong = contradiction_in(*state.rules, *rules, amendments)) return wrong;
  adopt(state, std::move(source), std::move(rules));
  record_change(state, caller, std::move(record));
  return std::nullopt;
}

std::optional<Rejection> redeclare_site(State& state, UserId caller, Site declared, Calendar calendar) {
  if (!state.site().is_administrator(caller)) return Rejection{Cause::access_denied};
  if (auto conflict = check_gpus_stay(state, declared)) return conflict;
  SiteSource source = next_revision(state);
  declared.controller_node = source.declared.controller_node;
  declared.revision = source.declared.revision;
  source.declared = std::move(declared);
  auto rules = rules_of(state, source, std::move(calendar));
  adopt(state, std::move(source), std::move(rules));
  review_mounts(state);
  record_change(state, caller, {.action = "Reconfigure", .objects = state.site().file});
  return std::nullopt;
}

void pass_boundaries(State& state) {
  if (!state.next_boundary || *state.next_boundary > state.now) return;
  state.planner.reconsider_all();
  state.next_boundary = next_boundary(*state.rules, state.now);
  SiteSource source = next_revision(state);
  const auto is_over = [&](const Amendment& amendment) {
    const auto* reservation = std::get_if<Reservation>(&amendment);
    return reservation != nullptr && reservation->end.value_or(Instant::max()) <= state.now;
  };
  if (std::erase_if(source.amendments, is_over) == 0) return;
  auto rules = rules_of(state, source, state.rules->calendar());
  adopt(state, std::move(source), std::move(rules));
}

void record_change(State& state, UserId actor, PolicyChange change) {
  change.time = state.now;
  change.actor = actor;
  for (std::string* text : {&change.action, &change.objects, &change.details}) {
    text->resize(std::min(text->size(), limits::kCommandLineBytes));
  }
  state.effects.journal.policy_changes.push_back(std::move(change));
}

}  // namespace allot::core
