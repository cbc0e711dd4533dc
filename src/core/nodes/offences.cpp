#include "core/nodes/offences.h"

#include <algorithm>

#include "base/text/strings.h"
#include "core/nodes/host_rules.h"
#include "model/hosts/rules.h"

namespace allot::core {
namespace {

// Of each node's record. docs/admin/rules/login-guard.md states them.
constexpr std::size_t kMostOffences = 256;
constexpr std::size_t kMostOfOneUser = LoginGuard::kMostRepeats + 4;
constexpr std::size_t kMostBlocks = 1024;
constexpr std::size_t kMostPardons = 256;
constexpr std::uint32_t kMostPercent = 100 << 16;
constexpr std::uint64_t kMostMib = std::uint64_t{1} << 40;
constexpr std::chrono::days kMostClockError{1};

const GuardRecord& record_of(const NodeStatus& status) {
  static const GuardRecord empty;
  return status.guard ? *status.guard : empty;
}

// Records are shared with readers, and so are replaced whole.
void amend(NodeStatus& status, const std::function<void(GuardRecord&)>& change) {
  GuardRecord record = record_of(status);
  change(record);
  status.guard = std::make_shared<const GuardRecord>(std::move(record));
}

std::vector<NodeIndex> login_nodes(const State& state) {
  std::vector<NodeIndex> found;
  for (std::uint32_t node = 0; node < state.site().nodes.size(); ++node) {
    if (state.site().nodes[node].role == NodeRole::login) found.push_back(NodeIndex{node});
  }
  return found;
}

bool is_bound(const Site& site, UserId user) {
  return user >= host_rules_of(site).first_user && !site.is_administrator(user);
}

bool counts(const Offence& offence) { return offence.throttled && !offence.report_only; }

auto about(UserId user) {
  return [user](const auto& each) { return each.user == user; };
}

bool is_credible(const State& state, const GuardRecord& record, const Offence& offence) {
  const auto covers = [&](const Pardon& each) { return each.covers(offence); };
  return is_bound(state.site(), offence.user) && offence.time >= Instant{} &&
         offence.time <= state.now + kMostClockError && std::ranges::none_of(record.pardons, covers);
}

Offence bounded(Offence offence, Instant now) {
  offence.command = printable(std::string_view{offence.command}.substr(0, Offence::kCommandBytes));
  offence.cpu_percent = std::min(offence.cpu_percent, kMostPercent);
  offence.memory_mib = std::min(offence.memory_mib, kMostMib);
  if (offence.end) offence.end = std::clamp<Instant>(*offence.end, offence.time, now + kMostClockError);
  return offence;
}

// Drops the oldest of those that `among` takes, and for choice one that leads to no block.
void make_room(std::vector<Offence>& offences, std::size_t most,
               const std::function<bool(const Offence&)>& among) {
  if (static_cast<std::size_t>(std::ranges::count_if(offences, among)) < most) return;
  const auto slight =
      std::ranges::find_if(offences, [&](const auto& each) { return among(each) && !counts(each); });
  offences.erase(slight != offences.end() ? slight : std::ranges::find_if(offences, among));
}

// Whether it is a repeat that has not been counted before.
bool enter(std::vector<Offence>& offences, Offence offence, bool may_be_new) {
  const bool counts_now = counts(offence);
  const auto known = std::ranges::find_if(
      offences, [&](const Offence& each) { return each.user == offence.user && each.time == offence.time; });
  if (known != offences.end()) return !counts(std::exchange(*known, std::move(offence))) && counts_now;
  if (!may_be_new) return false;
  make_room(offences, kMostOfOneUser, about(offence.user));
  make_room(offences, kMostOffences, [](const Offence& /*any*/) { return true; });
  offences.push_back(std::move(offence));
  return counts_now;
}

bool has_earned_block(const State& state, const LoginGuard& rule, UserId user) {
  std::int64_t repeats = 0;
  for (const NodeIndex node : login_nodes(state)) {
    repeats += std::ranges::count_if(record_of(state.nodes[node].status).offences, [&](const Offence& each) {
      return each.user == user && counts(each) && each.time >= state.now - rule.remember;
    });
  }
  return !rule.report_only && rule.block_after > 0 && repeats >= rule.block_after;
}

void block(State& state, UserId user) {
  for (const NodeIndex node : login_nodes(state)) {
    NodeStatus& status = state.nodes[node].status;
    const std::vector<Block>& blocks = record_of(status).blocks;
    if (blocks.size() >= kMostBlocks || std::ranges::any_of(blocks, about(user))) continue;
    amend(status, [&](GuardRecord& record) { record.blocks.push_back({.user = user, .since = state.now}); });
    save_status(state, node);
  }
}

// Whether that is news.
bool forgive(NodeStatus& status, const Pardon& pardon) {
  const GuardRecord& old = record_of(status);
  const auto is_about = about(pardon.user);
  const auto is_same = [&](const Pardon& each) { return is_about(each) && each.time == pardon.time; };
  if (std::ranges::any_of(old.pardons, is_same) && std::ranges::none_of(old.offences, is_about) &&
      std::ranges::none_of(old.blocks, is_about))
    return false;
  amend(status, [&](GuardRecord& record) {
    std::erase_if(record.offences, is_about);
    std::erase_if(record.blocks, is_about);
    std::erase_if(record.pardons, is_about);
    if (record.pardons.size() >= kMostPardons) record.pardons.erase(record.pardons.begin());
    record.pardons.push_back(pardon);
  });
  return true;
}

std::string last_command_of(const State& state, const std::vector<NodeIndex>& logins, UserId user) {
  const Offence* last = nullptr;
  for (const NodeIndex node : logins) {
    for (const Offence& each : record_of(state.nodes[node].status).offences) {
      if (each.user == user && counts(each) && (last == nullptr || each.time > last->time)) last = &each;
    }
  }
  return last == nullptr ? "" : last->command;
}

std::string notice_of_block(const Site& site, const std::string& command) {
  return "You are blocked from the login nodes for computing on them" +
         (command.empty() ? "" : ", the last time with `" + command + '`') +
         ". Your jobs go on. Ask an administrator to lift the block" +
         (site.support.empty() ? "." : ": " + site.support);
}

}  // namespace

void offence_reported(State& state, NodeIndex node, const report::Offended& report) {
  NodeStatus& status = state.nodes[node].status;
  const Offence& offence = *report.offence;
  const auto& rule = host_rules_of(state.site()).guard;
  // A guard that has just been taken out still says that its spells have ended.
  if (state.nodes.node(node).role != NodeRole::login || (!rule && !status.guard)) return;
  if (offence.serial <= record_of(status).heard) return;
  bool is_repeat = false;
  amend(status, [&](GuardRecord& record) {
    record.heard = offence.serial;
    if (is_credible(state, record, offence))
      is_repeat = enter(record.offences, bounded(offence, state.now), rule.has_value());
    if (rule)
      std::erase_if(record.offences,
                    [&](const Offence& each) { return each.time < state.now - rule->remember; });
  });
  save_status(state, node);
  if (!rule) return;
  if (!is_repeat || !has_earned_block(state, *rule, offence.user)) return brief_node(state, node);
  block(state, offence.user);
  for (const NodeIndex each : login_nodes(state)) brief_node(state, each);
}

// A node that has left the site, or has another role now, could otherwise bring the block back.
void pardon(State& state, NodeIndex node, UserId user) {
  if (state.nodes.node(node).role != NodeRole::login) return;
  const Pardon pardon{user, state.now};
  for (auto& [name, status] : state.absent_nodes) {
    if (status.guard && forgive(status, pardon)) state.effects.journal.nodes[name] = status;
  }
  std::vector<NodeIndex> changed;
  for (std::uint32_t index = 0; index < state.site().nodes.size(); ++index) {
    NodeStatus& status = state.nodes[NodeIndex{index}].status;
    const bool has_record = status.guard || state.site().nodes[index].role == NodeRole::login;
    if (has_record && forgive(status, pardon)) changed.push_back(NodeIndex{index});
  }
  for (const NodeIndex each : changed) {
    save_status(state, each);
    brief_node(state, each);
  }
}

GuardBrief guard_brief(const State& state, NodeIndex node) {
  const GuardRecord& own = record_of(state.nodes[node].status);
  GuardBrief brief{.pardons = own.pardons, .heard = own.heard};
  if (host_rules_of(state.site()).guard->report_only) return brief;
  std::set<UserId> seen;
  const std::vector<NodeIndex> logins = login_nodes(state);
  for (const NodeIndex each : logins) {
    for (const Block& block : record_of(state.nodes[each].status).blocks) {
      if (is_bound(state.site(), block.user) && seen.insert(block.user).second)
        brief.blocks.push_back({block.user,
                                notice_of_block(state.site(), last_command_of(state, logins, block.user)),
                                block.since});
    }
  }
  return brief;
}

}  // namespace allot::core
