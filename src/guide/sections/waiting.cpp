// When a job starts: the order of the queue, what a job is billed, and the times at which nodes are taken.
#include <fmt/core.h>

#include "base/text/strings.h"
#include "guide/sections/sections.h"

namespace allot::guide {
namespace {

using std::chrono::days;
using Kind = Resource::Kind;

constexpr std::size_t kMostWeights = 12;
constexpr std::size_t kMostReservations = 12;

template <class Thing>
bool differ(const std::vector<Thing>& things, std::uint32_t Thing::* figure) {
  return std::ranges::any_of(things,
                             [&](const Thing& each) { return each.*figure != things.front().*figure; });
}

// The weightiest first.
Texts merits_at(const Site& site) {
  const PriorityWeights& weights = *site.priority;
  std::multimap<std::uint32_t, const char*, std::greater<>> merits{
      {weights.fair_share, "its owner has used little lately"},
      {differ(site.qos, &Qos::priority) ? weights.qos : 0, "its QOS has a high priority"},
      {differ(site.partitions, &Partition::priority) ? weights.partition : 0,
       "its partition has a high priority"},
      {weights.age, site.policy == SchedulingPolicy::predictive ? "it has waited long for its likely length"
                                                                : "it has waited long"},
      {weights.size, weights.favour_small ? "it is small" : "it is large"}};
  merits.erase(0);
  Texts texts;
  for (const auto& [weight, merit] : merits) texts.emplace_back(merit);
  return texts;
}

Text order_text(const Survey& survey) {
  const Site& site = survey.site();
  const Texts merits = site.priority ? merits_at(site) : Texts{};
  const std::uint32_t top = std::ranges::max_element(site.partitions, {}, &Partition::tier)->tier;
  Names first;
  for (const Partition& each : site.partitions) {
    if (each.tier == top) first.push_back(each.name);
  }
  return joined({merits.empty() ? "Jobs start in the order of their submission."
                                : say("A job goes ahead of others if {}. {}`sprio` shows the figures.",
                                      {series(merits, ", or if "),
                                       merits.size() > 1 ? "The first of these counts most; " : ""}),
                 first.size() < site.partitions.size()
                     ? say("Jobs of {} come before all others.", {labelled("partition", first)})
                     : Text{},
                 fills_gaps(survey) ? "A later job starts first if it fits into a gap." : ""},
                " ");
}

Table reasons(const Survey& survey) {
  Table table{{"Reason", "Meaning"},
              {{code("Resources"), "It is next, and waits for room on the nodes."},
               {code("Priority"), "Other jobs are ahead of it."},
               {code("ReqNodeNotAvail"), "Nodes that it needs are reserved, or out of service."}}};
  if (survey.rules->limits_members() || std::ranges::any_of(survey.site().qos, [](const Qos& each) {
        return core::is_limited(each.limits.per_user);
      }))
    table.rows.push_back(
        {say("`QOS...`, `Assoc...`"), "Your other jobs, or your account's, have used up a limit."});
  return table;
}

Text weights_text(const std::vector<Weight>& weights) {
  Texts parts;
  std::size_t total = 0;
  for (const auto& [resource, each] : weights) {
    if (each == 0 || resource.kind == Kind::billing || ++total > kMostWeights) continue;
    const bool is_memory = resource.kind == Kind::memory;
    const std::string unit = is_memory ? "GB of memory" : quantity_text({resource, 1}).plain().substr(2);
    parts.emplace_back(fmt::format("{:g} for each {}", is_memory ? each * 1024 : each, unit));
  }
  if (weights.empty()) return "1 for each CPU";
  return parts.empty() ? "nothing" : series(parts, " and ", total);
}

void add_billing(Section& section, const Survey& survey) {
  std::vector<std::pair<std::string, Names>> tariffs;
  for (const Partition& each : survey.site().partitions) {
    const std::string tariff = weights_text(each.billing).plain();
    auto same = std::ranges::find(tariffs, tariff, &std::pair<std::string, Names>::first);
    if (same == tariffs.end()) same = tariffs.insert(same, {tariff, {}});
    same->second.push_back(each.name);
  }
  const Text lead = say("For each hour that it runs, a job is billed for {}what it holds, used or not",
                        {survey.scheduler.bills_the_most ? "the dearest part of " : ""});
  section.add(tariffs.size() == 1 ? say("{}: {}.", {lead, tariffs.front().first}) : say("{}.", {lead}));
  if (tariffs.size() == 1) return;
  Table table{{"Partition", "Billing"}};
  for (const auto& [tariff, names] : tariffs) {
    if (table.rows.size() < kMostRows) table.rows.push_back({some_of(names), tariff});
  }
  add_first_rows(section, std::move(table), tariffs.size(), "scontrol show partition");
}

void add_fair_share(Section& section, const Site& site) {
  section.add(say(
      "The more you have been billed, the later your next jobs start. This is called fair share. {} "
      "`allot cost JOB` says what a job has cost you, and `sshare -U` where you stand.",
      {site.half_life > Seconds{0} ? "Past use counts half as much after " + length_text(site.half_life) + '.'
                                   : "Past use does not fade."}));
  section.blocks.emplace_back(Listing{say("To list today's jobs, each with its `billing=`:"),
                                      {"sacct -X --format=JobID,Partition,Elapsed,AllocTRES%50"}});
}

// The shortest and the longest stretch between the hours. Both are 0 if there is none.
std::pair<Minutes, Minutes> gaps_between(const WeeklyHours& hours) {
  constexpr int kDays = 7;
  const Seconds length = hours.until - hours.from + (hours.until <= hours.from ? days{1} : days{0});
  std::vector<Minutes> gaps;
  std::optional<int> last;
  for (int day = 0; day < 2 * kDays; ++day) {
    if ((hours.days >> (day % kDays) & 1U) == 0) continue;
    if (last && days{day - *last} > length)
      gaps.push_back(std::chrono::floor<Minutes>(days{day - *last} - length));
    last = day;
  }
  if (gaps.empty()) return {};
  return {std::ranges::min(gaps), std::ranges::max(gaps)};
}

std::string hours_long(Minutes length) {
  return length % std::chrono::hours{1} == Minutes{0}
             ? counted(static_cast<std::uint64_t>(length.count() / 60), "hour")
             : length_text(length);
}

Text claim_text(const Survey& survey, const Reservation& reservation) {
  Texts owners{labelled("group", reservation.groups), labelled("account", reservation.accounts),
               reservation.users.empty() ? "" : "certain users"};
  std::erase_if(owners, [](const Text& each) { return each.empty(); });
  const Text place = survey.place_text(reservation.nodes);
  return owners.empty() ? say("Nobody can use {}", {place})
                        : say("Only {} can use {}", {series(owners), place});
}

Text entry_text(const Reservation& reservation) {
  // It may well be named after the user whom it is for.
  if (reservation.groups.empty() && reservation.accounts.empty()) return {};
  if (reservation.automatic) return "Their jobs need no option.";
  return say("Their jobs get in with `--reservation={}`.", {shell_word(reservation.name)});
}

void add_gap_examples(Section& section, const Survey& survey, const Reservation& reservation,
                      Examples& examples) {
  const auto [shortest, longest] = gaps_between(*reservation.weekly);
  if (shortest <= Minutes{1}) return;
  const auto within = [&](Minutes gap) {
    return examples.sbatch({.partitions = survey.partitions_within(reservation.nodes),
                            .time = gap - Minutes{1},
                            .is_time_fixed = true});
  };
  examples.show(section, "To fit into any such gap", within(shortest));
  if (longest > shortest) examples.show(section, "To fit into the longest, once a week", within(longest));
}

Text others_text(const Reservation& reservation) {
  const auto [shortest, longest] =
      reservation.weekly ? gaps_between(*reservation.weekly) : std::pair<Minutes, Minutes>{};
  if (longest == Minutes{0})
    return say("Other jobs that need those nodes wait, with the reason `ReqNodeNotAvail`.");
  return say("Other jobs run there if they fit in between: in under {}{}.",
             {hours_long(shortest),
              longest > shortest ? ", or in the longest gap under " + hours_long(longest) : ""});
}

void add_owners(Section& section, const Survey& survey, const std::vector<const Reservation*>& all,
                Examples& examples) {
  bool has_example = false;
  for (std::size_t at = 0; at < std::min(all.size(), kMostReservations); ++at) {
    const Reservation& each = *all[at];
    section.add(joined({say("{}, {}.", {claim_text(survey, each), period_text(survey, each)}),
                        entry_text(each), others_text(each)},
                       " "));
    if (each.weekly && !std::exchange(has_example, true)) add_gap_examples(section, survey, each, examples);
  }
}

}  // namespace

std::string period_text(const Survey& survey, const Reservation& reservation) {
  Names parts;
  if (reservation.weekly) parts.push_back(hours_text(*reservation.weekly));
  const bool has_begun = reservation.start <= survey.now;
  std::string dates = has_begun ? "" : "from " + moment_text(survey.calendar().local(reservation.start));
  if (reservation.end || !reservation.weekly) {
    dates += has_begun ? "until " : " until ";
    dates += reservation.end ? survey.until_text(*reservation.end) : "further notice";
  }
  if (!dates.empty()) parts.push_back(dates);
  return join(parts, ", ");
}

Text zone_text(const Survey& survey) {
  return survey.site().time_zone.empty() ? Text{} : say(" ({} time)", {survey.site().time_zone});
}

Section waiting_and_billing(const Survey& survey, Examples& /*examples*/) {
  const Site& site = survey.site();
  const bool has_fair_share = site.priority && site.priority->fair_share > 0;
  Section section{has_fair_share ? "Waiting, billing and fair share" : "Waiting"};
  section.add(order_text(survey));
  section.add(
      say("`allot why JOB` says what a job waits for, when it is likely to start, and what would start it "
          "sooner. `squeue --me` has a word for it under `NODELIST(REASON)`:"));
  section.add(reasons(survey));
  if (!has_fair_share) return section;
  add_billing(section, survey);
  add_fair_share(section, site);
  return section;
}

Section reservations(const Survey& survey, Examples& examples) {
  std::vector<const Reservation*> owned;
  Table shutdowns{{"Maintenance of", "When"}};
  for (const Reservation* each : survey.reservations) {
    if (!each->maintenance) owned.push_back(each);
    if (each->maintenance && shutdowns.rows.size() < kMostReservations)
      shutdowns.rows.push_back({survey.place_text(each->nodes), period_text(survey, *each)});
  }
  const bool has_hours =
      std::ranges::any_of(owned, [](const Reservation* each) { return each->weekly.has_value(); });
  Names topics;
  if (!owned.empty()) topics.emplace_back(has_hours ? "Owners' hours" : "Reserved nodes");
  if (!shutdowns.rows.empty()) topics.emplace_back(owned.empty() ? "Maintenance" : "maintenance");
  Section section{join(topics, " and ")};
  if (topics.empty()) return section;
  add_owners(section, survey, owned, examples);
  if (!shutdowns.rows.empty())
    section.add(
        say("A job whose `--time` would run into a maintenance waits until that is over. One that is short "
            "enough still starts."));
  const std::size_t shown = shutdowns.rows.size() + std::min(owned.size(), kMostReservations);
  section.add(std::move(shutdowns));
  section.add(say("These times go by the cluster's clock{}. `scontrol show reservation` lists {}.",
                  {zone_text(survey), shown < survey.reservations.size()
                                          ? "all " + counted(survey.reservations.size(), "reservation")
                                          : "what is planned"}));
  return section;
}

}  // namespace allot::guide
