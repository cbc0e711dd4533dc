// allot's own cluster as a source.
#include <fmt/core.h>

#include <cstdlib>

#include "advice/prose.h"
#include "cli/allot/answers/checked.h"
#include "cli/allot/answers/source/gather.h"
#include "cli/allot/rules/checks.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/failure_text.h"
#include "cli/common/filters.h"
#include "cli/sstat/steps.h"
#include "slurm/ask/tools.h"
#include "wire/places.h"

namespace allot::cli::answers {
namespace {

constexpr std::uint32_t kOwnJobsLookedAt = 2000;
constexpr std::uint32_t kOtherJobsLookedAt = 5000;
constexpr std::size_t kNodesAskedLive = 32;
constexpr std::chrono::hours kSameTime{6};

template <class T>
Result<T> in_words(Answer<T> answer) {
  return std::move(answer).map_error(
      [](const CallFailure& failure) { return Error{slurm_message(failure)}; });
}

Result<Snapshot> snapshot(bool with_jobs) { return in_words(read_snapshot({with_jobs})); }

Result<std::vector<HistoryRow>> history(HistoryQuery query) {
  std::vector<HistoryRow> rows;
  const auto read = read_history(std::move(query), [&](wire::HistoryRows& part) {
    std::ranges::move(part.rows, std::back_inserter(rows));
  });
  if (!read) return fail(slurm_message(read.error()));
  return rows;
}

Result<> add_jobs(std::vector<Job>& jobs, HistoryQuery query) {
  query.with_steps = false;
  auto rows = history(std::move(query));
  ALLOT_TRY(rows);
  for (HistoryRow& row : *rows) jobs.push_back(std::move(row.job));
  return {};
}

Result<> add_unfinished(std::vector<Job>& jobs, JobFilter filter) {
  return in_words(read_queue({.filter = std::move(filter)}, [&](wire::QueueRows& part) {
    for (QueueRow& row : part.rows) jobs.push_back(std::move(row.job));
  }));
}

// Nothing if the cluster is of a release that does not say how it would admit a job.
std::optional<advice::Quote> quote_of(const wire::Submitted& answer, const advice::Tariff& tariff) {
  if (!answer.admitted) return std::nullopt;
  return advice::Quote{*answer.admitted, answer.forecast, answer.cpus_raised,
                       tariff.bill(*answer.admitted, answer.forecast)};
}

class OwnSource final : public Source {
 public:
  [[nodiscard]] advice::Engine engine() const override { return advice::Engine::allot; }

  Result<std::optional<Explained>> explain(const std::optional<JobSelector>& selector) override {
    auto state = snapshot(true);
    ALLOT_TRY(state);
    const QueueRow* row = job_to_explain(state->jobs, selector, calling_user());
    if (row == nullptr) return std::nullopt;
    return Explained{row->job, advice::why(*state, *row, calling_user())};
  }

  void judge(Checked& checked, const ReadScript& script, std::span<const std::string> /*words*/) override {
    if (!script.mistake.empty()) return checked.refuse(script.mistake);
    const JobRequest& request = script.request;
    const auto state = snapshot(false);
    if (!state) return checked.leave_open(state.error());
    const auto answer = ask<wire::Submitted>(
        wire::call::Submit{.request = request, .payload = script.payload, .test_only = true});
    if (const auto* refusal = answer ? nullptr : std::get_if<Refusal>(&answer.error()))
      return checked.refuse(refusal_lines("Batch job submission failed", *refusal, &request));
    const auto quote = answer ? quote_of(*answer, advice::Tariff{state->site}) : std::nullopt;
    if (!quote) return checked.leave_open({"the cluster did not answer"});
    if (answer->gets_no_mail)
      checked.warnings.push_back({"--mail-type has no effect: this cluster sends no mail",
                                  line_with(script.payload.script, "--mail-t")});
    checked.accept(request, *quote, state->site);
    for (const auto check : {check_modules, check_network, check_paths, check_ssh})
      check(checked, script, answer->admitted->request, state->site);
  }

  advice::Quoter quoter(const Site& site) override {
    return [tariff = advice::Tariff{site}](const JobRequest& request) -> Result<advice::Quote, Refusal> {
      const auto answer = ask<wire::Submitted>(wire::call::Submit{.request = request, .test_only = true});
      if (auto quote = answer ? quote_of(*answer, tariff) : std::nullopt) return std::move(*quote);
      const auto* refusal = answer ? nullptr : std::get_if<Refusal>(&answer.error());
      return tl::make_unexpected(refusal != nullptr ? *refusal : Refusal{});
    };
  }

  Result<advice::Cost> cost(const std::vector<Job>& runs) override {
    return snapshot(false).map(
        [&](const Snapshot& state) { return advice::cost(state, calling_user(), runs); });
  }

  Result<std::vector<Job>> latest_own_jobs() override {
    const JobFilter own{.users = {calling_user()}};
    std::vector<Job> jobs;
    ALLOT_TRY(add_jobs(jobs, {.filter = own, .latest = 50}));
    if (jobs.empty()) ALLOT_TRY(add_unfinished(jobs, own));
    return jobs;
  }

  std::vector<Job> own_running_jobs() override {
    std::vector<Job> jobs;
    std::ignore = add_unfinished(jobs, {.users = {calling_user()}, .states = {JobState::running}});
    return jobs;
  }

  Result<std::vector<HistoryRow>> records(const JobSelector& selector, bool every_attempt) override {
    auto rows =
        history({.filter = {.jobs = {selector}}, .with_steps = false, .every_attempt = every_attempt});
    if (!rows || !rows->empty()) return rows;
    const auto state = snapshot(false);
    const bool may_be_deleted = state && state->site.keep_history;
    return fail(fmt::format("there is no job {}{}; `sacct -X -S now-7days` lists your latest{}",
                            selector_text(selector),
                            may_be_deleted ? ", or the site's keep_history has deleted it" : "",
                            slurm::is_installed() ? ". For a job of Slurm's, add --slurm" : ""));
  }

  // A running job's samples come from its nodes.
  Result<HistoryRow> in_detail(const HistoryRow& record) override {
    const Job& job = record.job;
    if (!job.run || job.configuring()) return record;
    auto rows =
        history({.filter = {.jobs = {selector_for(job)}}, .every_attempt = true, .with_samples = true});
    ALLOT_TRY(rows);
    const auto found =
        std::ranges::find(*rows, job.run_id(), [](const HistoryRow& row) { return row.job.run_id(); });
    if (found == rows->end()) return record;
    HistoryRow detailed = std::move(*found);
    const auto& nodes = detailed.job.run->busy_nodes;
    // Figures from only some of its nodes would mislead.
    if (detailed.job.outcome || nodes.size() > kNodesAskedLive) return detailed;
    for (const std::string& node : nodes) {
      if (auto report = sstat::ask_supervisor(job.run_id(), node))
        detailed.samples.push_back({node, std::move(report->samples)});
    }
    return detailed;
  }

  std::optional<Payload> payload_of(const Job& job) override {
    auto payload = ask<Payload>(wire::call::QueryPayload{job.id});
    return payload ? std::optional{std::move(*payload)} : std::nullopt;
  }

  Result<std::vector<Job>> jobs_around(const Job& job) override {
    const Instant end = job.outcome->time;
    std::vector<Job> jobs;
    ALLOT_TRY(add_jobs(jobs, {.since = end - kSameTime,
                              .until = end + kSameTime,
                              .every_attempt = true,
                              .latest = kOtherJobsLookedAt}));
    ALLOT_TRY(add_jobs(jobs, {.filter = {.users = {job.user()}}, .latest = kOwnJobsLookedAt / 10}));
    return jobs;
  }

  Result<std::vector<Job>> runs_before(const Job& job) override {
    std::vector<Job> jobs;
    ALLOT_TRY(add_jobs(
        jobs, {.filter = {.users = {job.user()}}, .every_attempt = true, .latest = kOwnJobsLookedAt}));
    return jobs;
  }

  Result<advice::Surroundings> cluster() override {
    auto state = snapshot(false);
    ALLOT_TRY(state);
    return advice::Surroundings{
        .now = state->time, .site = std::move(state->site), .nodes = std::move(state->nodes)};
  }

  Result<Site> whole_site() override {
    auto state = in_words(ask<wire::ClusterState>(wire::call::QueryCluster{.with_members = true}));
    ALLOT_TRY(state);
    return std::move(state->site);
  }

  Result<> for_each_job(std::optional<Instant> since,
                        const std::function<void(const Job&, const std::string&)>& take) override {
    return in_words(read_history({.since = since, .with_steps = false}, [&](const wire::HistoryRows& part) {
      for (const HistoryRow& row : part.rows) take(row.job, user_name(row.job.user()));
    }));
  }
};

}  // namespace

std::unique_ptr<Source> own_source() { return std::make_unique<OwnSource>(); }

std::unique_ptr<Source> open_source(bool wants_slurm) {
  if (wants_slurm) return slurm_source(false);
  const char* socket = std::getenv(wire::kSocketVariable);
  const bool is_named = socket != nullptr && *socket != '\0';
  return is_named || !slurm::is_installed() || connect_to_cluster() ? own_source() : slurm_source(true);
}

}  // namespace allot::cli::answers
