// Gathers a snapshot of Slurm's queue for `why`.
#include <future>

#include "advice/prose.h"
#include "advice/why/on_slurm.h"
#include "cli/allot/answers/source/gather.h"
#include "cli/allot/answers/source/slurm_cluster.h"
#include "cli/common/accounts_of_host.h"
#include "core/inquiry/inquiry.h"
#include "slurm/read/history.h"
#include "slurm/read/snapshot.h"
#include "slurm/read/standing.h"
#include "slurm/read/trial.h"
#include "words/option_words.h"

namespace allot::cli::answers {
namespace {

using slurm::Freshness;
using slurm::Listed;

constexpr std::size_t kMostFactors = 300;

struct Reading {
  Instant taken;  // of the queue
  std::vector<Listed> jobs;
  std::vector<slurm::NodeLoad> nodes;
  slurm::LiveSite live;
  std::map<JobId, PriorityFactors> factors;
};

Result<Reading> read_all(const std::string& user, Freshness freshness) {
  // The database answers slowly, and a long queue can be parsed meanwhile.
  auto site = std::async(std::launch::async, read_site, user, freshness);
  const auto outputs = slurm::ask(std::array{slurm::queue_query(), slurm::nodes_query()}, freshness);
  auto jobs = slurm::read_queue(outputs[0], slurm::Scope::queue);
  ALLOT_TRY(jobs);
  auto nodes = slurm::read_nodes(outputs[1]);
  ALLOT_TRY(nodes);
  auto live = site.get();
  ALLOT_TRY(live);
  return Reading{outputs[0]->taken, std::move(*jobs), std::move(*nodes), std::move(*live)};
}

// What a user would notice to be stale.
auto essentials_of(const Listed& listed) {
  const JobRequest& request = listed.job.request();
  return std::tie(listed.job.id, listed.job.state, listed.reason, request.time_limit, request.resources,
                  request.partitions, request.qos, request.account, request.reservation);
}

// One small call shows whether the job in question has changed since the cached queue was read.
Result<bool> is_still_true(Reading& cached, const std::optional<JobSelector>& selector) {
  const UserId caller = calling_user();
  auto fresh = slurm::read_queue(
      slurm::ask(selector ? slurm::job_query(selector->job) : slurm::user_query(caller), Freshness::live),
      slurm::Scope::some_jobs);
  ALLOT_TRY(fresh);
  const Listed* then = job_to_explain(cached.jobs, selector, caller);
  const Listed* now = job_to_explain(*fresh, selector, caller);
  return then == nullptr || now == nullptr ? then == now : essentials_of(*then) == essentials_of(*now);
}

Result<Reading> read_current(const std::optional<JobSelector>& selector, Instant asked) {
  const std::string& caller = user_name(calling_user());
  auto reading = read_all(caller, Freshness::recent);
  if (!reading || reading->taken >= asked) return reading;
  const auto holds = is_still_true(*reading, selector);
  ALLOT_TRY(holds);
  if (*holds) return reading;
  return read_all(caller, Freshness::renewed);
}

slurm::Query trial_of(const JobRequest& request, const slurm::Traits& traits) {
  std::vector<std::string> options = size_options(request);
  if (!request.account.empty()) options.push_back("--account=" + request.account);
  if (!request.qos.empty() && traits.has_accounting) options.push_back("--qos=" + request.qos);
  if (request.resources.exclusive) options.emplace_back("--exclusive");
  std::erase(options, "");
  return slurm::trial_query(std::move(options));
}

advice::Verdict verdict_of(const Result<slurm::Output>& output) {
  using Kind = advice::Verdict::Kind;
  const auto trial = slurm::read_trial(output);
  if (trial && trial->start) return {Kind::accepted, trial->start->start};
  // A test counts as one job more, which a change to a job does not.
  const auto is_about_count = [](const std::string& line) {
    return line.find("Submit") != std::string::npos;
  };
  return {!trial || std::ranges::any_of(trial->said, is_about_count) ? Kind::unknown : Kind::refused};
}

// Refers to the reading.
advice::Hearsay hearsay_of(const Reading& reading, const Listed& own) {
  const slurm::Traits& traits = reading.live.traits;
  advice::Hearsay hearsay{
      .reason_of =
          [&](JobId id) {
            const auto found =
                std::ranges::find(reading.jobs, id, [](const Listed& each) { return each.job.id; });
            return found == reading.jobs.end() ? "" : found->reason;
          },
      .expected_start = own.expected_start,
      .oddity = own.oddity,
      .hides_jobs = traits.hides_jobs && calling_user() != UserId::root,
      .schedules_memory = traits.schedules_memory,
      .backfill_depth = traits.backfill_depth,
      .backfill_interval = traits.backfill_interval,
      .keeps_submitted_tasks = traits.is_before(26),
      .script =
          [id = own.job.id, known = std::optional<std::optional<std::string>>{}]() mutable {
            if (!known) known = slurm::script_from_controller(id);
            return *known;
          }};
  if (own.job.user() != calling_user()) return hearsay;
  hearsay.test = [&](const std::vector<JobRequest>& requests) {
    std::vector<slurm::Query> queries;
    queries.reserve(requests.size());
    for (const JobRequest& request : requests) queries.push_back(trial_of(request, traits));
    std::vector<advice::Verdict> verdicts;
    std::ranges::transform(slurm::ask(queries, Freshness::live), std::back_inserter(verdicts), verdict_of);
    return verdicts;
  };
  return hearsay;
}

Snapshot snapshot_for(const Reading& reading, const Listed& own) {
  Snapshot snapshot = slurm::snapshot_of(reading.live, reading.jobs, reading.nodes, wall_clock());
  slurm::enrol(snapshot.site, own.owner, own.job.request());
  for (QueueRow& row : snapshot.jobs) {
    if (const auto found = reading.factors.find(row.job.id); found != reading.factors.end())
      row.factors = found->second;
  }
  if (own.job.user() == calling_user()) {
    Person& person = *std::ranges::find(snapshot.people, calling_user(), &Person::user);
    std::ranges::move(calling_person(snapshot.site).groups, std::back_inserter(person.groups));
  }
  return snapshot;
}

// Those of the highest priorities above its own.
std::vector<JobId> leaders_of(const Reading& reading, const Listed& own) {
  std::vector<const Job*> ahead;
  for (const Listed& each : reading.jobs) {
    if (each.job.wait && each.job.priority > own.job.priority) ahead.push_back(&each.job);
  }
  std::ranges::stable_sort(ahead, std::greater{}, &Job::priority);
  std::vector<JobId> ids;
  for (const Job* job : std::span{ahead}.first(std::min(ahead.size(), kMostFactors))) ids.push_back(job->id);
  return ids;
}

// With the details of a waiting job, what puts others ahead of it, and its owner's memberships.
Result<> complete(Reading& reading, Listed& own) {
  if (own.job.state != JobState::pending) return {};
  std::vector<slurm::Query> queries{slurm::details_query(own.job.id)};
  if (auto ids = leaders_of(reading, own); !ids.empty() && reading.live.site.priority) {
    ids.push_back(own.job.id);
    queries.push_back(slurm::factors_query(ids));
  }
  auto outputs = slurm::ask(queries, Freshness::live);
  // 24.11's sprio refuses a list of jobs.
  if (outputs.size() > 1 && !outputs.back() && outputs.back().error().system_code != ETIMEDOUT)
    outputs.back() = slurm::ask(slurm::factors_query({}), Freshness::recent);
  // Without these, a lead is put down to priority alone.
  if (outputs.size() > 1) reading.factors = slurm::read_factors(outputs.back()).value_or(reading.factors);
  const auto& details = outputs.front();
  ALLOT_TRY(details);
  ALLOT_TRY(slurm::add_details(own, *details));
  if (own.job.user() == calling_user()) return {};
  return read_site(own.owner).map([&](slurm::LiveSite live) { reading.live = std::move(live); });
}

}  // namespace

Result<std::optional<Explained>> SlurmCluster::explain(const std::optional<JobSelector>& selector) {
  const Instant asked = wall_clock();
  auto reading = read_current(selector, asked);
  ALLOT_TRY(reading);
  live_ = reading->live;
  Listed* own = job_to_explain(reading->jobs, selector, calling_user());
  if (own == nullptr) return std::nullopt;
  ALLOT_TRY(complete(*reading, *own));
  advice::Why why = advice::why_on_slurm(snapshot_for(*reading, *own), own->job.id, calling_user(),
                                         hearsay_of(*reading, *own));
  if (own->job.wait && !core::keeps_out_of_queue(own->job.wait->cause))
    std::ranges::move(gaps_in(reading->live, &own->job.request()), std::back_inserter(why.gaps));
  if (own->job.wait && asked - reading->taken >= Seconds{1})
    why.gaps.push_back("To spare Slurm, the rest of the queue is as it was read " +
                       advice::span_text(asked - reading->taken) + " ago.");
  return Explained{own->job, std::move(why)};
}

}  // namespace allot::cli::answers
