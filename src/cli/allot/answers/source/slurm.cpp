// A real Slurm as a source.
#include <cerrno>

#include "cli/allot/answers/source/slurm_cluster.h"
#include "cli/allot/answers/source/slurm_records.h"
#include "cli/common/accounts_of_host.h"

namespace allot::cli::answers {
namespace {

// A site may refuse longer questions, and each day costs its database time.
constexpr std::chrono::days kLatestJobs{7};
constexpr std::chrono::days kLikeRuns{30};
constexpr std::chrono::days kUsualReplay{30};
constexpr std::chrono::hours kSameTime{6};

Window last(std::chrono::days span) { return {wall_clock() - span, wall_clock()}; }

class SlurmSource final : public Source {
 public:
  explicit SlurmSource(bool by_default) : by_default_(by_default) {}

  [[nodiscard]] advice::Engine engine() const override { return advice::Engine::slurm; }

  Result<std::optional<Explained>> explain(const std::optional<JobSelector>& selector) override {
    return cluster_.explain(selector).map_error([&](Error error) { return with_hint(std::move(error)); });
  }

  void judge(Checked& checked, const ReadScript& script, std::span<const std::string> words) override {
    cluster_.judge(checked, script, words, gaps_);
  }

  advice::Quoter quoter(const Site& site) override {
    return [site](JobRequest request) {
      request.labels.script = fingerprint_of(request);
      return quote_by_rules(site, request);
    };
  }

  Result<advice::Cost> cost(const std::vector<Job>& runs) override { return cluster_.cost(runs, gaps_); }

  Result<std::vector<Job>> latest_own_jobs() override {
    ALLOT_TRY(open_records());
    auto jobs = SlurmRecords::recent_jobs_of(calling_user());
    if (!jobs || std::ranges::any_of(*jobs, &Job::settled)) return jobs;
    const auto earlier = SlurmRecords{cluster_.live()->traits}.jobs_of(
        {.user = calling_user(), .window = last(kLatestJobs), .with_steps = false});
    ALLOT_TRY(earlier);
    jobs->insert(jobs->end(), earlier->begin(), earlier->end());
    return jobs;
  }

  std::vector<Job> own_running_jobs() override {
    auto jobs = SlurmRecords::recent_jobs_of(calling_user()).value_or(std::vector<Job>{});
    std::erase_if(jobs, [](const Job& job) { return job.state != JobState::running; });
    return jobs;
  }

  Result<std::vector<HistoryRow>> records(const JobSelector& selector, bool every_attempt) override {
    ALLOT_TRY(open_records());
    return records_->records(selector, every_attempt);
  }

  Result<HistoryRow> in_detail(const HistoryRow& record) override { return records_->in_detail(record); }
  std::optional<Payload> payload_of(const Job& job) override { return records_->payload_of(job); }

  // Only its owner's: to read everybody's for each failure would load a large site's database.
  Result<std::vector<Job>> jobs_around(const Job& job) override {
    const Window around{job.outcome->time - kSameTime, job.outcome->time + kSameTime};
    return records_->jobs_of(
        {.user = job.user(), .name = job.request().name, .window = around, .with_steps = false});
  }

  Result<std::vector<Job>> runs_before(const Job& job) override {
    ALLOT_TRY(open_records());
    auto runs =
        records_->jobs_of({.user = job.user(), .name = job.request().name, .window = last(kLikeRuns)});
    if (runs || job.id == JobId{}) return runs;
    gaps_.push_back("Earlier runs were left out. " + runs.error().message + '.');
    return {};
  }

  Result<advice::Surroundings> cluster() override {
    ALLOT_TRY(open_records());
    return advice::Surroundings{.now = wall_clock(), .site = cluster_.live()->site, .engine = engine()};
  }

  Result<Site> whole_site() override {
    auto live = read_site(std::nullopt);
    ALLOT_TRY(live);
    std::ranges::move(gaps_in(*live, nullptr), std::back_inserter(gaps_));
    return std::move(live->site);
  }

  Result<> for_each_job(std::optional<Instant> since,
                        const std::function<void(const Job&, const std::string&)>& take) override {
    ALLOT_TRY(open_records());
    const slurm::Traits& traits = cluster_.live()->traits;
    if (!traits.has_accounting) return fail("this Slurm has no accounting, and so keeps none");
    const auto rows = slurm::read_history(
        {.window = since ? Window{*since, wall_clock()} : last(kUsualReplay), .with_steps = false});
    ALLOT_TRY(rows);
    for (const slurm::Accounted& row : *rows) {
      if (!row.is_sketch) take(row.record.job, row.owner);
    }
    if (!since) gaps_.emplace_back("These are Slurm's jobs of the last 30 days; --since chooses others.");
    if (traits.hides_jobs && calling_user() != UserId::root)
      gaps_.emplace_back(
          "Slurm may hide other users' jobs here (PrivateData). A replay of yours alone says little of the "
          "waits.");
    return {};
  }

  [[nodiscard]] std::vector<std::string> gaps(Topic topic) const override {
    std::vector<std::string> all = records_ ? records_->gaps(topic) : std::vector<std::string>{};
    all.insert(all.end(), gaps_.begin(), gaps_.end());
    return all;
  }

 private:
  [[nodiscard]] Error with_hint(Error error) const {
    // A Slurm that is merely slow is surely the one that was meant.
    const bool is_slow =
        error.system_code == ETIMEDOUT || error.message.find("timed out") != std::string::npos;
    if (by_default_ && !is_slow)
      error.message += ". Slurm was asked since no cluster of allot's is running; `allot up` starts one";
    if (error.system_code == ENOENT) error.system_code = 0;  // that would say that the user has no jobs
    return error;
  }

  [[nodiscard]] Result<> open_records() {
    if (!cluster_.live()) return tl::make_unexpected(with_hint(cluster_.live().error()));
    if (!records_) records_.emplace(cluster_.live()->traits);
    return {};
  }

  bool by_default_;
  SlurmCluster cluster_;
  std::optional<SlurmRecords> records_;
  std::vector<std::string> gaps_;
};

}  // namespace

std::unique_ptr<Source> slurm_source(bool by_default) { return std::make_unique<SlurmSource>(by_default); }

}  // namespace allot::cli::answers
