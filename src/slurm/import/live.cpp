#include "slurm/import/live.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/check.h"
#include "base/text/hostlist.h"
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "slurm/ask/table.h"
#include "slurm/import/accounting/listed.h"
#include "slurm/import/convert/convert.h"
#include "slurm/import/convert/values.h"
#include "slurm/import/live_records.h"
#include "slurm/import/read/shown.h"

namespace allot::slurm {
namespace {

// The places of site_queries(). Those from the switches on are asked only with no user.
enum Part : std::uint8_t {
  config,
  partitions,
  nodes,
  reservations,
  qos,
  accounts,
  members,
  switches,
  first_text
};
constexpr std::array kTexts{Text::qos_description, Text::account_description, Text::organization};

using Outputs = std::span<const Result<Output>>;

Result<> read_controller(Outputs outputs, LiveRecords& live) {
  for (const Part part : {config, partitions, nodes}) ALLOT_TRY(outputs[part]);
  ALLOT_TRY(read_shown_config(outputs[config]->text, live.records));
  auto shown_partitions = read_shown_partitions(outputs[partitions]->text);
  ALLOT_TRY(shown_partitions);
  std::vector<std::string> doubtful;
  auto shown_nodes = read_shown_nodes(outputs[nodes]->text, doubtful);
  ALLOT_TRY(shown_nodes);
  if (shown_partitions->empty() || shown_nodes->empty())
    return fail("Slurm's scontrol shows no nodes or no partitions; PrivateData may hide them from you");
  if (!doubtful.empty())
    live.unread.push_back(
        "Nodes " + printable(compress_hostlist(doubtful)) +
        " are left out: they are in no partition, and may be only a part of a node's comment.");
  live.records.partitions = std::move(*shown_partitions);
  live.records.nodes = std::move(*shown_nodes);
  return {};
}

void note_failure(const Result<>& read, std::string_view part, LiveRecords& live) {
  if (!read)
    live.unread.push_back("The " + std::string{part} + " could not be read: " + read.error().message + '.');
}

void read_accounting(Outputs outputs, LiveRecords& live) {
  Records& records = live.records;
  if (plugin_name(records.conf.value("AccountingStorageType")) != "slurmdbd")
    return live.unread.push_back(
        std::string{"This Slurm keeps no accounting, so it has no QOS or accounts."});
  const auto read_rules = [&]() -> Result<> {
    for (const Part part : {qos, accounts}) ALLOT_TRY(outputs[part]);
    return read_listed_rules(*outputs[qos], *outputs[accounts], records);
  }();
  note_failure(read_rules, "QOS and the accounts", live);
  if (!read_rules) return;
  note_failure(
      outputs[members].and_then([&](const Output& output) { return read_listed_members(output, records); }),
      "accounts' members", live);
  for (std::size_t at = first_text; at < outputs.size(); ++at) {
    note_failure(outputs[at].map([&](const Output& output) {
      read_listed_text(output, kTexts.at(at - first_text), records);
    }),
                 "descriptions", live);
  }
}

void note_private_data(const std::optional<std::string>& user, LiveRecords& live) {
  const Records& records = live.records;
  const std::string_view hidden = records.conf.value("PrivateData");
  if (is_among("reservations", hidden))
    live.unread.emplace_back("PrivateData hides others' reservations from all but Slurm's operators.");
  const bool sees_root = std::ranges::any_of(records.associations, [](const Association& each) {
    return !each.of_user && each.account == kRootAccount;
  });
  // slurmdbd has a PrivateData of its own, which only shows in what it leaves out.
  const bool hides_members = !user && (is_among("users", hidden) || is_among("accounts", hidden));
  if (!records.qos.empty() && (!sees_root || hides_members))
    live.unread.emplace_back(
        "PrivateData hides accounts' limits and other members from all but Slurm's operators.");
}

// The user's accounts and those above them.
std::set<std::string> accounts_of(const Site& site) {
  std::set<std::string> names;
  for (const Membership& member : site.memberships) {
    const Account* account = named(site.accounts, member.account);
    while (account != nullptr && names.insert(account->name).second)
      account = named(site.accounts, account->parent);
  }
  return names;
}

std::string phrase_for(const Omission& omission) {
  const Setting& setting = omission.setting;
  if (setting.key == "JobSubmitPlugins")
    return "the job_submit plugin " + printable(plugin_name(setting.value));
  if (setting.key == "CliFilterPlugins")
    return "the cli_filter plugin " + printable(plugin_name(setting.value));
  return omission.what();
}

}  // namespace

bool Traits::is_before(std::uint32_t year) const { return parse_u32(cut(version, '.').first) < year; }

std::vector<Query> site_queries(const std::optional<std::string>& user) {
  std::vector<Query> queries{{{"scontrol", "show", "config"}},
                             {{"scontrol", "--all", "show", "partitions"}},
                             {{"scontrol", "--all", "show", "nodes"}},
                             {{"scontrol", "--all", "show", "reservations"}},
                             qos_query(),
                             accounts_query(),
                             members_query(user)};
  if (user) return queries;
  queries.push_back({.words = {"scontrol", "show", "topology"}, .may_refuse = true});
  for (const Text text : kTexts) queries.push_back(text_query(text));
  return queries;
}

Result<LiveRecords> read_live_records(Outputs outputs, const std::optional<std::string>& user) {
  ALLOT_CHECK(outputs.size() == site_queries(user).size());
  LiveRecords live{{.shows_defaults = true}};
  ALLOT_TRY(read_controller(outputs, live));
  const auto shown = outputs[reservations].and_then(
      [](const Output& output) { return read_shown_reservations(output.text, ""); });
  note_failure(shown.map([&](const std::vector<Record>& all) { live.records.reservations = all; }),
               "reservations", live);
  if (!user) {
    note_failure(outputs[switches].map(
                     [&](const Output& output) { live.records.switches = read_shown_switches(output.text); }),
                 "switches", live);
  }
  read_accounting(outputs, live);
  note_private_data(user, live);
  drop_repeats(live.unread);
  return live;
}

Result<LiveSite> read_live_site(Outputs outputs, const std::optional<std::string>& user) {
  auto live = read_live_records(outputs, user);
  ALLOT_TRY(live);
  auto converted = convert(live->records);
  if (!converted) {
    const Setting& bad = converted.error().setting;
    return unreadable(bad.origin.source, "a " + bad.key, bad.value);
  }
  LiveSite made{std::move(converted->site), std::move(converted->traits)};
  made.traits.unread = std::move(live->unread);
  const std::set<std::string> own = user ? accounts_of(made.site) : std::set<std::string>{};
  for (const Omission& omission : converted->omissions) {
    const bool is_foreign =
        user && omission.subject.kind == Subject::Kind::account && !own.contains(omission.subject.name);
    if (omission.loss == Loss::scheduling && !is_foreign)
      made.traits.unmodelled.push_back({phrase_for(omission), omission.subject});
  }
  return made;
}

}  // namespace allot::slurm
