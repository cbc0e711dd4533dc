// `allot guard` and `allot guard lift`.
#include <fmt/core.h>

#include <algorithm>

#include "advice/prose.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/allot/json.h"
#include "cli/allot/local/daemon.h"
#include "cli/allot/rules/commands.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "model/hosts/rules.h"

namespace allot::cli {
namespace {

enum class Mode : std::uint8_t { off, rehearsed, report_only, enforcing };

struct Spell {
  std::string node;
  Offence offence;
};

// The records of all login nodes together.
struct Records {
  Mode mode = Mode::off;
  std::vector<std::string> nodes;
  std::map<UserId, Instant> blocks;
  std::vector<Spell> spells;  // oldest first
  bool own_only = false;
};

Mode mode_of(const HostRules& rules) {
  if (!rules.guard) return Mode::off;
  if (rules.rehearsed) return Mode::rehearsed;
  return rules.guard->report_only ? Mode::report_only : Mode::enforcing;
}

Records records_of(const wire::ClusterState& cluster) {
  const HostRules& rules = host_rules_of(cluster.site);
  const Instant since = wall_clock() - rules.guard.value_or(LoginGuard{}).remember;
  Records all{mode_of(rules)};
  for (std::size_t index = 0; index < cluster.nodes.size(); ++index) {
    const NodeStatus& status = cluster.nodes[index].status;
    if (cluster.site.nodes[index].role != NodeRole::login) continue;
    all.nodes.push_back(status.name);
    if (!status.guard) continue;
    all.own_only = status.guard->own_only;
    for (const Block& block : status.guard->blocks) all.blocks.try_emplace(block.user, block.since);
    for (const Offence& offence : status.guard->offences) {
      if (offence.time >= since) all.spells.push_back({status.name, offence});
    }
  }
  std::ranges::stable_sort(all.spells, {}, [](const Spell& spell) { return spell.offence.time; });
  return all;
}

Result<RunningDaemon> reach_cluster(const std::string& state_dir) {
  auto daemon = RunningDaemon::find_by_folder(state_dir);
  ALLOT_TRY(daemon);
  if (!*daemon) return fail("no daemon is up on this host; `allot up` starts it");
  if (!(*daemon)->reaches_controller())
    return fail("the controller has the records, and is out of reach: " +
                printable((*daemon)->host()->link_trouble));
  return std::move(**daemon);
}

std::string headline(const Records& records, const HostRules& rules) {
  if (records.mode == Mode::off) return "The login guard is off: the site file has no [login_guard].\n";
  if (records.mode == Mode::rehearsed)
    return "The login guard is off: this cluster only rehearses its site.\n";
  if (records.nodes.empty()) return "The login guard has nothing to watch: the site has no login node.\n";
  const LoginGuard& rule = *rules.guard;
  return fmt::format("The login guard watches {} for users who take over {} CPUs or {} for {}.{}\n",
                     advice::nodes_text(records.nodes), advice::figure(rule.cpu_percent / 100.0),
                     advice::mib_text(rule.memory_mib), advice::span_text(rule.warn_after),
                     rule.report_only ? " It only reports." : "");
}

std::string action_of(const Offence& offence) {
  return std::string{offence.report_only ? "would be " : ""} + (offence.throttled ? "throttled" : "warned");
}

std::string spells_text(const std::vector<Spell>& spells) {
  using Row = std::array<std::string, 8>;
  std::vector<Row> rows{{"USER", "NODE", "BEGAN", "LASTED", "ACTION", "CPUS", "MEMORY", "COMMAND"}};
  for (const auto& [node, offence] : spells) {
    rows.push_back({user_name(offence.user), node, format_instant(offence.time),
                    offence.end ? advice::span_text(*offence.end - offence.time) : "goes on",
                    action_of(offence), advice::figure(offence.cpu_percent / 100.0),
                    advice::mib_text(offence.memory_mib), offence.command});
  }
  std::array<std::size_t, std::tuple_size_v<Row> - 1> widths{};
  for (const Row& row : rows) {
    for (std::size_t at = 0; at < widths.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t at = 0; at < widths.size(); ++at)
      text += fmt::format("{:<{}}  ", printable(row[at]), widths[at]);
    text += printable(row.back()) + '\n';
  }
  return text;
}

std::string blocks_text(const Records& records) {
  std::string text;
  for (const auto& [user, since] : records.blocks) {
    const std::string& name = user_name(user);
    text += fmt::format(
        "{} has been blocked since {}{}. An administrator lifts that with `allot guard lift {}`.\n",
        printable(name), format_instant(since),
        records.mode == Mode::enforcing ? "" : ", which has no effect now", shell_word(name));
  }
  return text;
}

std::string records_text(const Records& records, const Site& site) {
  std::string text = headline(records, host_rules_of(site)) + blocks_text(records);
  if (!records.spells.empty()) text += '\n' + spells_text(records.spells);
  if (site.is_administrator(calling_user()) && records.own_only)
    return text + "This host is not trusted to speak for an administrator. Ask on the controller's host.\n";
  if (!records.spells.empty() || records.mode < Mode::report_only) return text;
  return text + (site.is_administrator(calling_user()) ? "No heavy use is on record.\n"
                                                       : "No heavy use of yours is on record.\n");
}

std::string records_json(const Records& records) {
  constexpr std::array kModes{"off", "rehearsed", "report_only", "enforcing"};
  Json blocks = Json::array();
  for (const auto& [user, since] : records.blocks)
    blocks.push_back({{"user", user_name(user)}, {"uid", number(user)}, {"since", unix_seconds(since)}});
  Json offences = Json::array();
  for (const auto& [node, offence] : records.spells) {
    offences.push_back({{"user", user_name(offence.user)},
                        {"uid", number(offence.user)},
                        {"node", node},
                        {"start", unix_seconds(offence.time)},
                        {"end", offence.end ? Json(unix_seconds(*offence.end)) : Json{}},
                        {"action", offence.throttled ? "throttled" : "warned"},
                        {"report_only", offence.report_only},
                        {"cpus", offence.cpu_percent / 100.0},
                        {"memory_mib", offence.memory_mib},
                        {"command", offence.command}});
  }
  return dump({{"mode", kModes.at(number(records.mode))},
               {"nodes", records.nodes},
               {"own_only", records.own_only},
               {"blocks", blocks},
               {"offences", offences}});
}

}  // namespace

Result<int> show_guard(const std::string& state_dir, Style style) {
  const auto daemon = reach_cluster(state_dir);
  ALLOT_TRY(daemon);
  const Records records = records_of(daemon->state());
  print(style == Style::json ? records_json(records) : records_text(records, daemon->state().site));
  return 0;
}

Result<int> lift_block(const std::string& state_dir, const std::string& user, Style style) {
  const auto id = find_user(trim(user));
  if (!id)
    return fail(fmt::format("there is no user '{}'; `allot guard` lists those on record", printable(user)));
  auto daemon = reach_cluster(state_dir);
  ALLOT_TRY(daemon);
  if (!daemon->state().site.is_administrator(calling_user()))
    return fail("only an administrator may lift a block");
  const Records records = records_of(daemon->state());
  if (records.nodes.empty()) return fail("the site has no login node, and so no block");
  ALLOT_TRY(daemon->ask<wire::Done>(
      wire::call::ChangeNodes{{.nodes = records.nodes, .action = NodeAction::pardon, .user = id}}));

  const bool was_blocked = records.blocks.contains(*id);
  const auto forgotten = static_cast<std::uint64_t>(
      std::ranges::count(records.spells, *id, [](const Spell& spell) { return spell.offence.user; }));
  if (style == Style::json) {
    print(dump({{"user", user_name(*id)},
                {"uid", number(*id)},
                {"was_blocked", was_blocked},
                {"forgotten_offences", forgotten}}));
  } else {
    print(fmt::format("{} {}. Forgotten: {}.\n", printable(user_name(*id)),
                      was_blocked ? "is no longer blocked" : "was not blocked",
                      advice::counted(forgotten, "offence")));
  }
  return 0;
}

}  // namespace allot::cli
