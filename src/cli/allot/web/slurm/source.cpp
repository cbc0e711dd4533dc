// A real Slurm as the dashboard's source.
#include <array>

#include "advice/prose.h"
#include "cli/allot/web/slurm/diary.h"
#include "cli/allot/web/slurm/jobs.h"
#include "cli/allot/web/slurm/paced.h"
#include "cli/allot/web/sources.h"
#include "overview/shares.h"
#include "slurm/ask/change.h"
#include "slurm/read/standing.h"

namespace allot::cli::dashboard {
namespace {

using namespace overview;
using web::Outcome;

constexpr Seconds kQueueLife{10};
constexpr Seconds kJobLife{5};
constexpr Seconds kEndedJobLife{30};
constexpr Seconds kPastLife{30};
constexpr Minutes kSiteLife{2};
constexpr std::size_t kJobsKept = 64;
// Everybody's jobs of a longer time would weigh on a large site's database.
constexpr std::chrono::days kEverybodysSpan{7};

constexpr const char* kHiddenJobs = "Slurm may hide other users' jobs here (PrivateData).";
constexpr const char* kNoAccounting =
    "This Slurm has no accounting, so it forgets a job minutes after its end.";

template <class T>
Outcome<T> as_outcome(Result<T> result) {
  return std::move(result).map_error(unavailable);
}

// A Past, and when it was last caught up.
struct Records {
  Records(std::optional<UserId> user, std::chrono::days span) : past(user, span) {}

  std::mutex mutex;
  Paced<bool> reading{kPastLife};
  Past past;
};

class SlurmSource final : public CommonSource {
 public:
  explicit SlurmSource(web::Reader reader)
      : CommonSource(advice::Engine::slurm), reader_(std::move(reader)), own_(reader_.user, kLedgerSpan) {}

  [[nodiscard]] web::Tempo tempo() const override { return {.refresh = kJobLife, .advice = Seconds{30}}; }

  Outcome<Overview> ask(const Question& question) override {
    const auto site = premises();
    ALLOT_TRY(site);
    return std::visit([&](const auto& asked) { return reply(asked, *site); }, question.body);
  }

  Outcome<web::Stamped<HistorySeries>> history(const std::string& node, Instant since) override {
    const auto now = premises().and_then([&](const auto& site) { return present(site); });
    ALLOT_TRY(now);
    const auto place = (*now)->premises->floor.place_of(node);
    if (!node.empty() && !place) return tl::make_unexpected(no_such("node"));
    return web::Stamped<HistorySeries>{
        diary_.series(place, since),
        (*now)->roster.time,
        {"Slurm keeps no history, so this is what the dashboard has seen while it was open.",
         "Slurm does not tell how busy CPUs, GPUs and the network are, and counts file cache as memory in "
         "use."}};
  }

  std::vector<NodeSamples> samples(const Job& /*job*/) override { return {}; }

  Outcome<> act(const JobSelector& job, web::Action action) override {
    constexpr std::array kChanges{&slurm::cancel, &slurm::hold, &slurm::release};
    const Result<> done = kChanges.at(number(action))(id_text(job));
    present_.forget();
    roster_.forget();
    const std::lock_guard lock{jobs_mutex_};
    jobs_.clear();
    if (done) return {};
    if (done.error().system_code != 0) return tl::make_unexpected(unavailable(done.error()));
    return web::refuse(web::Status::conflict, advice::sentence(done.error().message));
  }

 private:
  using SharedPremises = std::shared_ptr<const Premises>;

  Outcome<SharedPremises> premises() {
    return as_outcome(premises_.get([&] { return read_premises(reader_.name); }));
  }

  Outcome<std::shared_ptr<const Present>> present(const SharedPremises& site) {
    return as_outcome(present_.get([&] {
      auto read = read_present(site);
      if (read) diary_.note(*read);
      return read;
    }));
  }

  Outcome<std::shared_ptr<const Roster>> own_roster() {
    return as_outcome(roster_.get([&] { return read_roster(slurm::user_query(reader_.user)); }));
  }

  // Gives the lock under which the past may be read.
  static std::unique_lock<std::mutex> catch_up(Records& records, const Premises& site,
                                               std::vector<std::string>& gaps) {
    std::unique_lock lock{records.mutex};
    const auto read = [&] { return records.past.catch_up(site.floor.calendar()).map([] { return true; }); };
    if (!site.live.traits.has_accounting) {
      gaps.emplace_back(kNoAccounting);
    } else if (const auto done = records.reading.get(read); !done) {
      gaps.push_back("Jobs that have ended may be missing. " + advice::sentence(done.error().message));
    }
    return lock;
  }

  [[nodiscard]] bool is_administrator(const Premises& site) const {
    return reader_.user == UserId::root ||
           std::ranges::count(site.live.site.administrator_names, reader_.name) > 0;
  }

  [[nodiscard]] std::vector<std::string> gaps_in_queue(const Premises& site) const {
    if (!site.live.traits.hides_jobs || is_administrator(site)) return {};
    return {kHiddenJobs};
  }

  Outcome<Overview> reply(const AskSite& /*asked*/, const SharedPremises& site) const {
    return Overview{SiteView{site->live.site.name, "", is_administrator(*site)}, wall_clock()};
  }

  Outcome<Overview> reply(const AskCluster& /*asked*/, const SharedPremises& site) {
    const auto now = present(site);
    ALLOT_TRY(now);
    return Overview{(*now)->cluster_view(), (*now)->roster.time, gaps_in_queue(*site)};
  }

  Outcome<Overview> reply(const AskPlan& asked, const SharedPremises& site) {
    const auto now = present(site);
    ALLOT_TRY(now);
    auto view = (*now)->plan_view(asked);
    if (!view) return tl::make_unexpected(no_such("partition"));
    Overview answer{std::move(*view), (*now)->roster.time, gaps_in_queue(*site)};
    answer.gaps.emplace_back(
        "Slurm tells only of the jobs that its backfill has planned for, and not how a job is spread over "
        "its nodes.");
    return answer;
  }

  Outcome<Overview> reply(const AskNode& asked, const SharedPremises& site) {
    const auto now = present(site);
    ALLOT_TRY(now);
    auto view = (*now)->node_view(asked.name);
    if (!view) return tl::make_unexpected(no_such("node"));
    Overview answer{.time = (*now)->roster.time, .gaps = gaps_in_queue(*site)};
    answer.gaps.emplace_back(
        reader_.is_public ? "Jobs that have ended are not shown."
                          : "To spare Slurm's database, of the jobs that have ended only yours are shown.");
    if (!reader_.is_public) {
      const auto lock = catch_up(own_, *site, answer.gaps);
      std::vector<Job> ended;
      for (const Visit& visit : own_.past.ledger().visits(asked.name, answer.time - asked.span)) {
        const auto found = own_.past.jobs().find(visit.run.job);
        if (found != own_.past.jobs().end() && found->second->outcome->time == visit.end)
          ended.push_back(*found->second);
      }
      add_ended_jobs(*view, ended, {[&](UserId) { return reader_.name; }});
    }
    answer.body = std::move(*view);
    return answer;
  }

  Outcome<Overview> reply(const AskJobs& asked, const SharedPremises& site) {
    const auto roster = own_roster();
    ALLOT_TRY(roster);
    Overview answer{.time = (*roster)->time};
    const auto lock = catch_up(own_, *site, answer.gaps);
    if (answer.gaps.empty())
      answer.gaps.emplace_back("These are your jobs of the last 30 days. `sacct` finds older ones.");
    answer.body = list_jobs(asked, **roster, own_.past, reader_.name);
    return answer;
  }

  Outcome<Overview> reply(const AskJob& asked, const SharedPremises& site) {
    const std::lock_guard lock{jobs_mutex_};
    if (jobs_.size() > kJobsKept) jobs_.clear();
    Paced<FoundJob>& kept = jobs_.try_emplace(id_text(asked.job), kJobLife).first->second;
    const auto found = as_outcome(kept.get([&] { return read_job(asked.job, site->live.traits); }));
    ALLOT_TRY(found);
    const std::optional<JobView>& view = (*found)->view;
    if (!view) return web::refuse(web::Status::not_found, advice::sentence((*found)->why_missing));
    // These take a call to the database too.
    if (view->job.settled() || !view->line.tasks.empty()) kept.keep_for(kEndedJobLife);
    Overview answer{*view, (*found)->time};
    if (view->job.run)
      answer.gaps.emplace_back("Slurm keeps no samples of a job's memory and CPUs over time.");
    return answer;
  }

  Outcome<Overview> reply(const AskUsage& /*asked*/, const SharedPremises& site) {
    const auto roster = own_roster();
    ALLOT_TRY(roster);
    Overview answer{.time = (*roster)->time};
    UsageView view{.shares = shares(*site, answer.gaps)};
    {
      const auto lock = catch_up(own_, *site, answer.gaps);
      view.billing =
          own_.past.ledger().billing(reader_.user, (*roster)->queue, site->floor.calendar(), wall_clock());
    }
    if (is_administrator(*site) && site->live.traits.has_accounting) {
      ALLOT_TRY(add_everybodys(view, site, answer.gaps));
    } else {
      answer.gaps.emplace_back(
          "To spare Slurm's database, the accounts' hours are those of your own jobs; `sreport` has all.");
    }
    answer.body = std::move(view);
    return answer;
  }

  std::vector<ShareLine> shares(const Premises& site, std::vector<std::string>& gaps) {
    if (!site.live.traits.has_accounting) return {};
    const auto rows = shares_.get(
        [] { return slurm::read_shares(slurm::ask(slurm::shares_query(), slurm::Freshness::live)); });
    if (!rows) gaps.push_back("The shares are unknown. " + advice::sentence(rows.error().message));
    if (rows && site.live.traits.hides_usage)
      gaps.emplace_back("Slurm may hide other users' usage here (PrivateData).");
    return rows ? share_lines(**rows, reader_.name) : std::vector<ShareLine>{};
  }

  Outcome<> add_everybodys(UsageView& view, const SharedPremises& site, std::vector<std::string>& gaps) {
    const auto now = present(site);
    ALLOT_TRY(now);
    const auto lock = catch_up(everybodys_, *site, gaps);
    const Past& past = everybodys_.past;
    view.billing.accounts =
        past.ledger()
            .billing(reader_.user, (*now)->roster.queue, site->floor.calendar(), wall_clock())
            .accounts;
    view.has_waste = true;
    view.waste = past.ledger().waste({[&](UserId user) { return past.names().at(user); }}, wall_clock());
    gaps.emplace_back(
        "The accounts' hours begin a week before this page was first opened; `sreport` has earlier ones.");
    return {};
  }

  web::Reader reader_;
  Paced<Premises> premises_{kSiteLife};
  Paced<Present> present_{kQueueLife};
  Paced<Roster> roster_{kQueueLife};
  Paced<std::vector<ShareRow>> shares_{kSiteLife};
  Diary diary_;
  Records own_;
  Records everybodys_{std::nullopt, kEverybodysSpan};
  std::mutex jobs_mutex_;
  std::map<std::string, Paced<FoundJob>> jobs_;
};

}  // namespace

std::unique_ptr<web::Source> slurm_source(const web::Reader& reader) {
  return std::make_unique<SlurmSource>(reader);
}

}  // namespace allot::cli::dashboard
