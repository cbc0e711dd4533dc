// The site, and what a script or a job costs there. `why` is in slurm_why.cpp.
#include "cli/allot/answers/source/slurm_cluster.h"

#include <fmt/core.h>
#include <unistd.h>

#include "advice/check.h"
#include "advice/prose.h"
#include "cli/allot/answers/checked.h"
#include "cli/common/accounts_of_host.h"
#include "core/inquiry/planning.h"
#include "slurm/read/snapshot.h"
#include "slurm/read/standing.h"
#include "slurm/read/trial.h"
#include "words/refusal.h"

namespace allot::cli::answers {
namespace {

constexpr std::size_t kRulesNamed = 4;
constexpr std::chrono::days kFarthestStart{300};  // Slurm plans a job with no time limit for a year
constexpr const char* kOnlyTheMost =
    "Slurm bills only the largest of a job's parts here (MAX_TRES). A job that has run has Slurm's own "
    "figure; for "
    "any other, this is the most that it can be.";

// Without the first, which is allot's guess at Slurm's own message.
std::vector<std::string> reasons_for(const Refusal& refusal, const JobRequest& request) {
  constexpr std::string_view kLead = "allocation failure";
  std::vector<std::string> lines = refusal_lines(kLead, refusal, &request);
  const auto verdict =
      std::ranges::find_if(lines, [&](const std::string& line) { return line.starts_with(kLead); });
  return {verdict == lines.end() ? lines.begin() + 1 : verdict + 1, lines.end()};
}

std::string start_text(const JobRequest& request, const std::optional<Forecast>& forecast) {
  const Instant now = wall_clock();
  if (!forecast || forecast->start <= now + Seconds{1})
    return advice::start_text(request, {.forecast = forecast}, now);
  return fmt::format(
      "`sbatch --test-only` has it start {}. It may well be sooner: that puts it behind all that waits, "
      "and counts on no gap.",
      advice::when_and_how_soon(forecast->start, now));
}

bool bears_on(const slurm::Subject& subject, const JobRequest& request, const Site& site) {
  using Kind = slurm::Subject::Kind;
  const auto has_that_qos = [&](const std::string& name) {
    const Partition* partition = named(site.partitions, name);
    return partition != nullptr && partition->qos == subject.name;
  };
  if (subject.kind == Kind::partition) return std::ranges::count(request.partitions, subject.name) > 0;
  return subject.kind != Kind::qos || subject.name == request.qos ||
         std::ranges::any_of(request.partitions, has_that_qos);
}

void add_acceptance(Checked& checked, const JobRequest& request, const slurm::LiveSite& live,
                    std::vector<std::string>& gaps) {
  auto quote = quote_by_rules(live.site, request);
  std::ranges::move(gaps_in(live, quote ? &quote->admitted.request : &request), std::back_inserter(gaps));
  if (live.traits.bills_the_most) gaps.emplace_back(kOnlyTheMost);
  if (!quote) {
    checked.forecast.reset();
    checked.notes.clear();
    checked.warnings.push_back(
        {"Slurm takes it, but by allot's reading of the site's rules it would wait for ever: " +
         explain(quote.error().rejections.front())});
    return;
  }
  quote->forecast = checked.forecast;
  checked.accept(request, *quote, live.site);
  checked.notes.front() = start_text(request, checked.forecast);
  if (!live.traits.schedules_memory) checked.adjustments.clear();  // they would speak of memory
}

}  // namespace

Person calling_person(const Site& site) {
  Person person{calling_user(), user_name(calling_user())};
  // Each name may cost a call to the site's directory.
  if (std::ranges::all_of(site.partitions, [](const Partition& each) { return each.allow_groups.empty(); }) &&
      std::ranges::all_of(site.reservations, [](const Reservation& each) { return each.groups.empty(); }))
    return person;
  std::vector<gid_t> groups(static_cast<std::size_t>(std::max(0, ::getgroups(0, nullptr))));
  std::ignore = ::getgroups(static_cast<int>(groups.size()), groups.data());
  groups.push_back(::getegid());
  for (const gid_t group : groups) person.groups.push_back(group_name(GroupId{group}));
  return person;
}

Result<slurm::LiveSite> read_site(const std::optional<std::string>& user, slurm::Freshness freshness) {
  return slurm::read_live_site(slurm::ask(slurm::site_queries(user), freshness), user).map(slurm::completed);
}

Result<advice::Quote, Refusal> quote_by_rules(Site site, const JobRequest& request) {
  const Person caller = calling_person(site);
  if (std::ranges::count(site.memberships, caller.name, &Membership::name) == 0)
    slurm::enrol(site, caller.name, request);
  auto admitted = core::admit_alone(site, caller, request, wall_clock());
  ALLOT_TRY(admitted);
  const advice::Bill bill = advice::Tariff{site}.bill(admitted->submission, std::nullopt);
  return advice::Quote{std::move(admitted->submission), std::nullopt, admitted->cpus_raised, bill};
}

std::vector<std::string> gaps_in(const slurm::LiveSite& live, const JobRequest* request) {
  std::vector<std::string> rules;
  for (const auto& [phrase, subject] : live.traits.unmodelled) {
    if (request == nullptr || bears_on(subject, *request, live.site)) rules.push_back(phrase);
  }
  std::vector<std::string> gaps = live.traits.unread;
  if (!rules.empty())
    gaps.push_back(fmt::format("This site also has rules that allot does not model: {}.",
                               advice::listed(rules, kRulesNamed)));
  return gaps;
}

const Result<slurm::LiveSite>& SlurmCluster::live() {
  if (!live_) live_ = read_site(user_name(calling_user()));
  return *live_;
}

void SlurmCluster::judge(Checked& checked, const ReadScript& script, std::span<const std::string> words,
                         std::vector<std::string>& gaps) {
  if (script.payload.script.empty()) return checked.refuse(script.mistake);
  const auto trial = slurm::read_trial(slurm::ask(
      slurm::typed_trial_query({words.begin(), words.end()}, script.payload.script), slurm::Freshness::live));
  if (!trial)
    return script.mistake.empty() ? checked.leave_open(trial.error()) : checked.refuse(script.mistake);
  const JobRequest& request = script.request;
  const bool has_rules = script.mistake.empty() && live();
  if (script.mistake.empty() && !has_rules)
    gaps.push_back("The site's rules could not be read: " + live().error().message + '.');
  if (request.retry_memory_mib)
    checked.warnings.push_back({"--retry-mem is allot's own, and Slurm ignores it",
                                line_with(script.payload.script, "--retry-mem")});
  if (!trial->start) {
    checked.refuse(trial->said);
    std::vector<std::string> more = script.mistake;
    if (const auto quote = has_rules ? std::optional{quote_by_rules(live()->site, request)} : std::nullopt;
        quote && !*quote)
      more = reasons_for(quote->error(), request);
    std::ranges::copy_if(more, std::back_inserter(checked.errors),
                         [&](const std::string& line) { return std::ranges::count(trial->said, line) == 0; });
    return;
  }
  checked.accepted = true;
  if (trial->start->start < wall_clock() + kFarthestStart) checked.forecast = trial->start;
  checked.notes = {start_text(request, checked.forecast)};
  for (const std::string& line : trial->said) checked.warnings.push_back({"sbatch says: " + line});
  if (has_rules) add_acceptance(checked, request, *live(), gaps);
  if (!script.mistake.empty())
    gaps.push_back("allot cannot read all its options (" + script.mistake.front() +
                   "), so only Slurm has checked it, and its cost is unknown.");
}

Result<advice::Cost> SlurmCluster::cost(const std::vector<Job>& runs, std::vector<std::string>& gaps) {
  ALLOT_TRY(live());
  const slurm::Traits& traits = live()->traits;
  const auto& weights = live()->site.priority;
  advice::ToldShares told{.is_whole = !traits.hides_usage};
  if (traits.has_accounting && weights) {
    auto rows = slurm::read_shares(slurm::ask(slurm::shares_query(), slurm::Freshness::live));
    ALLOT_TRY(rows);
    told.rows = std::move(*rows);
    if (traits.hides_usage)
      gaps.emplace_back(
          "Slurm hides other users' usage here (PrivateData), so the rank and the job's effect on it are "
          "unknown.");
  }
  if (traits.bills_the_most) gaps.emplace_back(kOnlyTheMost);
  const UserId payer = runs.empty() ? calling_user() : runs.front().user();
  const Snapshot snapshot =
      slurm::snapshot_of(live()->site, told.rows, {payer, user_name(payer)}, wall_clock());
  return advice::cost(snapshot, calling_user(), runs, &told);
}

}  // namespace allot::cli::answers
