#include "controller/watch/statistics.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace allot::controller {
namespace {

constexpr std::size_t kMostUsers = 256;

constexpr auto kCallNames = std::to_array<std::string_view>({"submit",         "await_job",
                                                             "query_queue",    "query_history",
                                                             "query_cluster",  "query_associations",
                                                             "query_payload",  "change_jobs",
                                                             "change_nodes",   "create_step",
                                                             "attach",         "shutdown",
                                                             "amend",          "reconfigure",
                                                             "query_shares",   "query_policy_changes",
                                                             "introduce",      "tunnel",
                                                             "query_host",     "make_token",
                                                             "revoke",         "query_enrolments",
                                                             "query_snapshot", "monitor"});
static_assert(kCallNames.size() == std::variant_size_v<wire::Call>,
              "name each call, in the order of wire::Call");

Histogram up_to(std::initializer_list<double> bounds_s) {
  Histogram histogram;
  for (const double most_s : bounds_s) histogram.buckets.push_back({most_s});
  return histogram;
}

Diagnostics blank(Instant now) {
  const Histogram latencies =
      up_to({0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5});
  Diagnostics fresh{.since = now,
                    .waits = up_to({1, 10, 60, 300, 900, 3600, 14'400, 43'200, 86'400, 259'200, 604'800}),
                    .turns = latencies,
                    .commits = latencies};
  using enum JobState;
  for (const JobState state :
       {completed, failed, cancelled, timeout, out_of_memory, node_fail, deadline, requeued, preempted})
    fresh.jobs_ended.push_back({state});
  return fresh;
}

void count(Diagnostics& counts, Event::Kind kind, const Job& job) {
  if (kind == Event::Kind::submitted) {
    counts.jobs_submitted += job.submission->array_span ? job.submission->array_span->count : 1;
  } else if (kind == Event::Kind::started && job.run) {
    ++counts.jobs_started;
    const std::chrono::duration<double> wait = job.run->start - job.eligible.value_or(job.submission->time);
    counts.waits.add(std::max(wait.count(), 0.0));
  } else if (kind == Event::Kind::ended) {
    for (Diagnostics::Endings& endings : counts.jobs_ended) {
      if (endings.state == job.state) endings.count += task_count(job);
    }
  }
}

// `tallies` is in order of id, and gets no more than `most`.
void count_call(std::vector<CallTally>& tallies, std::size_t most, std::uint32_t id, std::string_view kind,
                double seconds) {
  auto place = std::partition_point(tallies.begin(), tallies.end(),
                                    [&](const CallTally& each) { return each.id < id; });
  if (place == tallies.end() || place->id != id) {
    if (tallies.size() >= most) return;
    place = tallies.insert(place, {id, std::string{kind}});
  }
  ++place->count;
  place->sum_s += seconds;
}

}  // namespace

class Statistics::TimedAnswer final : public wire::ReplySink {
 public:
  TimedAnswer(std::shared_ptr<Statistics> statistics, UserId caller, std::size_t kind,
              std::shared_ptr<wire::ReplySink> answer)
      : statistics_(std::move(statistics)), caller_(caller), kind_(kind), answer_(std::move(answer)) {}

  void finish(const wire::Reply& reply) override {
    note();
    answer_->finish(reply);
  }

  void send_part(const wire::Reply& reply, std::function<void()> then) override {
    note();
    answer_->send_part(reply, std::move(then));
  }

 private:
  void note() {
    if (!noted_.exchange(true)) statistics_->note_answer(caller_, kind_, watch_.elapsed_s());
  }

  std::shared_ptr<Statistics> statistics_;
  UserId caller_;
  std::size_t kind_;
  std::shared_ptr<wire::ReplySink> answer_;
  Stopwatch watch_;
  std::atomic<bool> noted_ = false;
};

Statistics::Statistics(Instant now) : since_start_(blank(now)), since_reset_(since_start_) {}

void Statistics::note_turn(double seconds) {
  const std::lock_guard lock{mutex_};
  for (Diagnostics* counts : {&since_start_, &since_reset_}) counts->turns.add(seconds);
}

void Statistics::note_commit(const Journal& journal, double seconds) {
  if (journal.empty()) return;
  const std::lock_guard lock{mutex_};
  for (Diagnostics* counts : {&since_start_, &since_reset_}) counts->commits.add(seconds);
  for (const Event& event : journal.events) {
    const auto job = journal.jobs.find(event.run);
    if (job == journal.jobs.end()) continue;
    for (Diagnostics* counts : {&since_start_, &since_reset_}) count(*counts, event.kind, *job->second);
  }
}

void Statistics::note_failed_commit() {
  const std::lock_guard lock{mutex_};
  for (Diagnostics* counts : {&since_start_, &since_reset_}) ++counts->failed_commits;
}

std::shared_ptr<wire::ReplySink> Statistics::note_call(UserId caller, const wire::Call& call,
                                                       std::shared_ptr<wire::ReplySink> answer) {
  const auto* step = std::get_if<wire::call::CreateStep>(&call);
  if (std::holds_alternative<wire::call::AwaitJob>(call) || (step != nullptr && step->wait)) {
    note_answer(caller, call.index(), 0);
    return answer;
  }
  return std::make_shared<TimedAnswer>(shared_from_this(), caller, call.index(), std::move(answer));
}

void Statistics::note_answer(UserId caller, std::size_t kind, double seconds) {
  const auto id = static_cast<std::uint32_t>(kind + 1);
  const std::lock_guard lock{mutex_};
  for (Diagnostics* counts : {&since_start_, &since_reset_})
    count_call(counts->calls_by_kind, kCallNames.size(), id, kCallNames[kind], seconds);
  // A caller for whom no host vouches has no name.
  if (number(caller) != UINT32_MAX)
    count_call(since_reset_.calls_by_user, kMostUsers, number(caller), {}, seconds);
}

Diagnostics Statistics::since_start() const {
  const std::lock_guard lock{mutex_};
  return since_start_;
}

Diagnostics Statistics::since_reset() const {
  const std::lock_guard lock{mutex_};
  return since_reset_;
}

void Statistics::reset(Instant now) {
  const std::lock_guard lock{mutex_};
  since_reset_ = blank(now);
}

}  // namespace allot::controller
