#include "slurm/import/write/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/calendar.h"
#include "base/text/hostlist.h"
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "slurm/import/write/entries.h"

namespace allot::slurm {
namespace {

using Kind = Subject::Kind;
using Sections = std::vector<Section>;

constexpr std::array kModes{"off", "cancel", "requeue"};

// These two are valid until the next section is added.
Entries plain_section(Sections& sections, std::string heading) {
  return Entries{sections.emplace_back(Section{std::move(heading)}).body};
}

Entries named_section(Sections& sections, std::string_view table, Kind kind, const std::string& name) {
  return Entries{
      sections.emplace_back(Section{fmt::format("[{}.{}]", table, toml_key(name)), {kind, name}}).body};
}

void add_settings(Sections& sections, const Site& site) {
  constexpr std::array kMpi{"none", "pmix", "pmi2", "both"};
  const Site usual;
  Entries top = plain_section(sections, "");
  top.text("name", site.name);
  top.text("time_zone", site.time_zone);
  top.text("policy", name_of(site.policy), name_of(usual.policy));
  top.names("administrators", site.administrator_names);
  Entries jobs = plain_section(sections, "[jobs]");
  jobs.flag("requeue", site.requeue_by_default, true);
  jobs.duration("kill_wait", site.kill_wait, usual.kill_wait);
  jobs.duration("keep_listed", site.min_job_age, usual.min_job_age);
  jobs.text("mpi", kMpi.at(number(site.mpi)), "none");
}

void add_priority(Sections& sections, const Site& site) {
  const PriorityWeights usual;
  const PriorityWeights weights = site.priority.value_or(PriorityWeights{0, 0, 0, 0, 0});
  Entries entries = plain_section(sections, "[priority]");
  if (!site.priority) sections.back().remark = "Jobs go in order of submission, as under priority/basic.";
  entries.count("fair_share", weights.fair_share, usual.fair_share);
  entries.count("qos", weights.qos, usual.qos);
  entries.count("partition", weights.partition, usual.partition);
  entries.count("age", weights.age, usual.age);
  entries.count("size", weights.size, usual.size);
  entries.flag("favour_small", weights.favour_small);
  entries.duration("max_age", weights.max_age, usual.max_age);
  if (site.half_life == Seconds{0}) return entries.text("half_life", "never");
  entries.duration("half_life", site.half_life, Site{}.half_life);
}

bool are_alike(const Node& a, const Node& b) {
  const auto hardware = [](const Node& node) {
    return std::tie(node.sockets, node.cores_per_socket, node.threads_per_core, node.memory_mib,
                    node.installed_memory_mib, node.tmp_disk_mib, node.features, node.gpus, node.gpu_devices);
  };
  return hardware(a) == hardware(b);
}

void add_gpus(Entries& entries, const Node& node) {
  std::vector<std::string> models = node.gpus;
  drop_repeats(models);
  std::vector<std::string> devices;
  Entries counts = entries.table("gpus");
  for (const std::string& model : models) {
    counts.count(model_name(model), std::ranges::count(node.gpus, model));
    for (std::size_t gpu = 0; gpu < node.gpu_devices.size(); ++gpu) {
      if (node.gpus[gpu] == model) devices.push_back(node.gpu_devices[gpu]);
    }
  }
  entries.hosts("gpu_devices", devices);
}

// Only neighbours share a table, since nodes are filled in their order.
void add_nodes(Sections& sections, const Site& site) {
  for (auto next = site.nodes.begin(); next != site.nodes.end();) {
    const Node& node = *next;
    std::vector<std::string> names;
    for (; next != site.nodes.end() && are_alike(node, *next); ++next) names.push_back(next->name);
    Entries entries{
        sections.emplace_back(Section{"[[nodes]]", {Kind::nodes, compress_hostlist(names)}}).body};
    entries.hosts("names", names);
    entries.vital("names");
    entries.count("sockets", node.sockets, 1);
    entries.count("cores", node.cores());
    entries.vital("cores");
    entries.count("threads_per_core", node.threads_per_core, 1);
    entries.size("memory", node.installed_memory_mib.value_or(node.memory_mib));
    if (node.installed_memory_mib) entries.size("usable_memory", node.memory_mib);
    entries.size("tmp_disk", node.tmp_disk_mib);
    entries.names("features", node.features);
    add_gpus(entries, node);
  }
}

void add_partition(Sections& sections, const Partition& partition) {
  constexpr std::array kStates{"up", "down", "drain", "inactive"};
  Entries entries = named_section(sections, "partitions", Kind::partition, partition.name);
  entries.raw("nodes", toml_string(partition.all_nodes ? "all" : compress_hostlist(partition.nodes)));
  entries.vital("nodes");
  entries.flag("default", partition.is_default);
  entries.text("state", kStates.at(number(partition.state)), "up");
  entries.duration("max_time", partition.max_time);
  entries.duration("default_time", partition.default_time);
  entries.count("min_nodes", partition.min_nodes, 0);
  entries.count("max_nodes", partition.max_nodes);
  entries.size("default_memory_per_cpu", partition.default_memory_per_cpu_mib);
  entries.size("default_memory_per_node", partition.default_memory_per_node_mib);
  entries.size("max_memory_per_cpu", partition.max_memory_per_cpu_mib);
  entries.size("max_memory_per_node", partition.max_memory_per_node_mib);
  entries.flag("exclusive", partition.exclusive);
  entries.names("allow_groups", partition.allow_groups);
  entries.names("allow_accounts", partition.allow_accounts);
  entries.names("deny_accounts", partition.deny_accounts);
  entries.names("allow_qos", partition.allow_qos);
  entries.names("deny_qos", partition.deny_qos);
  entries.text("qos", partition.qos);
  entries.count("tier", partition.tier, 1);
  entries.count("priority", partition.priority, 1);
  entries.text("when_preempted", kModes.at(number(partition.preempt_mode)), "off");
  entries.duration("grace", partition.grace, Seconds{0});
  entries.billing(partition.billing);
}

// QOS normal and account root exist without a word.
void forget_if_plain(Sections& sections) {
  if (std::ranges::none_of(sections.back().body.items, is_written)) sections.pop_back();
}

void add_qos(Sections& sections, const Qos& qos) {
  Entries entries = named_section(sections, "qos", Kind::qos, qos.name);
  entries.text("description", qos.description);
  entries.count("priority", qos.priority, 0);
  entries.limits(qos.limits);
  entries.names("preempts", qos.preempts);
  if (qos.preempt_mode) entries.text("when_preempted", kModes.at(number(*qos.preempt_mode)));
  entries.duration("grace", qos.grace, Seconds{0});
  entries.factor("usage_factor", qos.usage_factor, 1);
  entries.flag("over_partition_time", qos.over_partition_time);
  entries.flag("over_partition_nodes", qos.over_partition_nodes);
  if (qos.name == kNormalQos) forget_if_plain(sections);
}

void add_entitlement(Entries& entries, const Entitlement& entitlement) {
  entries.count("shares", entitlement.shares, 1);
  entries.names("qos", entitlement.qos);
  entries.text("default_qos", entitlement.default_qos);
  entries.limits(entitlement.limits);
}

// A name, or a table if there is more to say.
Item member_item(const Membership& member) {
  Item item{.form = Item::Form::table};
  Entries entries{item};
  entries.text("name", member.name);
  entries.vital("name");
  add_entitlement(entries, member.entitlement);
  std::erase_if(item.items, [](const Item& each) { return !is_written(each); });
  return item.items.size() > 1 ? item : Item{.text = toml_string(member.name)};
}

void add_accounts(Sections& sections, const Site& site) {
  std::map<std::string_view, std::vector<const Membership*>> members;
  std::map<std::string_view, std::string_view> first_accounts;
  for (const Membership& member : site.memberships) members[member.account].push_back(&member);
  for (const Account& account : site.accounts) {
    Entries entries = named_section(sections, "accounts", Kind::account, account.name);
    entries.text("parent", account.parent, kRootAccount);
    entries.text("description", account.description);
    entries.text("organization", account.organization);
    add_entitlement(entries, account.entitlement);
    Item& users = entries.list("users");
    for (const Membership* member : members[account.name]) {
      users.items.push_back(member_item(*member));
      first_accounts.emplace(member->name, account.name);
    }
    if (account.name == kRootAccount) forget_if_plain(sections);
  }
  Entries users = plain_section(sections, "[users]");
  for (const User& user : site.users)
    users.table(user.name).text("default_account", user.default_account, first_accounts[user.name]);
}

std::string clock_text(Seconds time) {
  const std::chrono::hh_mm_ss clock{time};
  return fmt::format("{:02}:{:02}", clock.hours().count(), clock.minutes().count());
}

// With its offset, so that it means the same on any machine.
std::string date_text(Instant time, const Calendar& calendar) {
  const LocalTime local = calendar.local(time);
  const auto midnight = std::chrono::floor<std::chrono::days>(local);
  const std::chrono::year_month_day date{midnight};
  const Seconds offset = local.time_since_epoch() - Seconds{unix_seconds(time)};
  return fmt::format("{}-{:02}-{:02}T{}:{:02}{}{}", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, clock_text(local - midnight), (local - midnight).count() % 60,
                     offset < Seconds{0} ? '-' : '+', clock_text(std::chrono::abs(offset)));
}

std::string weekly_text(const WeeklyHours& hours) {
  constexpr std::array kDays{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
  std::vector<std::string> days;
  for (std::size_t day = 0; day < kDays.size(); ++day) {
    if (((hours.days >> day) & 1) != 0) days.emplace_back(kDays.at(day));
  }
  std::string text = join(days, ",");
  if (days.size() == kDays.size()) text = "daily";
  if (text == "Mon,Tue,Wed,Thu,Fri") text = "Mon-Fri";
  return fmt::format("{} {}-{}", text, clock_text(hours.from), clock_text(hours.until));
}

void add_reservation(Sections& sections, const Site& site, const Reservation& reservation,
                     const Calendar& calendar) {
  Entries entries = named_section(sections, "reservations", Kind::reservation, reservation.name);
  entries.text("partition", reservation.partition);
  if (reservation.partition.empty())
    entries.text("nodes", reservation.nodes.size() == site.nodes.size()
                              ? "all"
                              : compress_hostlist(reservation.nodes));
  entries.raw("start", date_text(reservation.start, calendar));
  if (reservation.end) entries.raw("end", date_text(*reservation.end, calendar));
  if (reservation.weekly) entries.text("weekly", weekly_text(*reservation.weekly));
  for (Item& where_or_when : sections.back().body.items) where_or_when.is_vital = true;
  entries.names("users", reservation.users);
  entries.names("groups", reservation.groups);
  entries.names("accounts", reservation.accounts);
  entries.flag("automatic", reservation.automatic, reservation.weekly && !reservation.maintenance);
  entries.flag("maintenance", reservation.maintenance);
  entries.flag("overlap", reservation.overlap);
}

void add_upkeep(Sections& sections, const Site& site) {
  const Site usual;
  Entries upkeep = plain_section(sections, "[upkeep]");
  upkeep.command("prolog", site.upkeep.prolog);
  upkeep.command("epilog", site.upkeep.epilog);
  upkeep.command("health_check", site.upkeep.health_check);
  upkeep.duration("health_interval", site.upkeep.health_interval, usual.upkeep.health_interval);
  upkeep.command("reboot", site.upkeep.reboot);
  upkeep.duration("command_timeout", site.upkeep.command_timeout, usual.upkeep.command_timeout);
  upkeep.duration("unkillable_after", site.upkeep.unkillable_after, usual.upkeep.unkillable_after);
  plain_section(sections, "[failure]")
      .duration("node_timeout", site.failure.node_timeout, usual.failure.node_timeout);
  Entries power = plain_section(sections, "[power]");
  power.command("off", site.power.off);
  power.command("on", site.power.on);
  power.duration("idle_time", site.power.idle_time, usual.power.idle_time);
  power.duration("off_time", site.power.off_time, usual.power.off_time);
  power.duration("boot_timeout", site.power.boot_timeout, usual.power.boot_timeout);
  power.hosts("keep_on", site.power.keep_on);
  Entries mail = plain_section(sections, "[mail]");
  mail.flag("enabled", site.mail.enabled, true);
  mail.text("domain", site.mail.domain);
}

}  // namespace

Sections lay_out(const Site& site) {
  Sections sections;
  add_settings(sections, site);
  add_nodes(sections, site);
  for (const Switch& each : site.switches) {
    Entries entries = named_section(sections, "switches", Kind::network_switch, each.name);
    entries.hosts("nodes", each.nodes);
    entries.hosts("switches", each.switches);
  }
  for (const Partition& partition : site.partitions) add_partition(sections, partition);
  add_priority(sections, site);
  for (const Qos& qos : site.qos) add_qos(sections, qos);
  add_accounts(sections, site);
  for (const Licence& licence : site.licences)
    plain_section(sections, "[licences." + toml_key(licence.name) + ']').count("count", licence.count);
  const Calendar calendar = Calendar::of(site.time_zone).value_or(Calendar::utc());
  for (const Reservation& reservation : site.reservations)
    add_reservation(sections, site, reservation, calendar);
  add_upkeep(sections, site);
  return sections;
}

void gather_partition_defaults(Sections& sections) {
  const auto is_partition = [](const Section& each) {
    return each.subject.kind == Kind::partition && !each.body.is_dropped;
  };
  if (std::ranges::count_if(sections, is_partition) < 2) return;
  const auto first = std::ranges::find_if(sections, is_partition);
  Section defaults{"[partition_defaults]"};
  for (const Item& entry : first->body.items) {
    const auto lacks_it = [&](const Section& each) {
      return is_partition(each) && std::ranges::find(each.body.items, entry) == each.body.items.end();
    };
    if (!is_among(entry.key, "nodes,default,billing") && std::ranges::none_of(sections, lacks_it))
      defaults.body.items.push_back(entry);
  }
  for (Section& each : sections) {
    for (const Item& entry : defaults.body.items) {
      if (is_partition(each)) std::erase(each.body.items, entry);
    }
  }
  sections.insert(first, std::move(defaults));
}

}  // namespace allot::slurm
