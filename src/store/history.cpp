#include "store/history.h"

#include <algorithm>
#include <tuple>

#include "model/limits.h"
#include "store/records.h"
#include "store/schema.h"

namespace allot::store {
namespace {

struct Span {
  Instant from;
  Instant to;

  [[nodiscard]] bool meets(const Span& other) const { return from <= other.to && other.from <= to; }
};

// Times are shown, and so typed, in whole seconds.
Span window_of(const HistoryQuery& query) {
  const auto end_of_second = [](Instant time) { return std::chrono::floor<Seconds>(time) + Millis{999}; };
  return {query.since.value_or(Instant::min()),
          query.until && *query.until < kNotEnded - Seconds{1} ? end_of_second(*query.until) : kNotEnded};
}

std::optional<Span> time_in(JobState state, const Job& job) {
  const Instant end = job.outcome ? job.outcome->time : kNotEnded;
  if (state == JobState::pending) return Span{job.submission->time, job.run ? job.run->start : end};
  if (state == JobState::running && job.run) return Span{job.run->start, job.run->suspended_at.value_or(end)};
  if (state != job.state) return std::nullopt;
  return Span{state == JobState::suspended ? *job.run->suspended_at : end, end};
}

// The part of a query that SQL has not applied.
class Sieve {
 public:
  explicit Sieve(const HistoryQuery& query) : filter_(query.filter), window_(window_of(query)) {
    states_.swap(filter_.states);
    for (const JobSelector& selector : filter_.jobs) selectors_.emplace(selector.job, &selector);
  }
  Sieve(const Sieve&) = delete;  // it points into itself
  Sieve& operator=(const Sieve&) = delete;

  [[nodiscard]] bool keeps(const Job& job) const {
    const auto was_in = [&](JobState state) {
      const auto span = time_in(state, job);
      return span && span->meets(window_);
    };
    return passes(filter_, job) && (states_.empty() || std::any_of(states_.begin(), states_.end(), was_in)) &&
           (selectors_.empty() || named_by(job.id, job) || named_by(job.submission->id, job));
  }

 private:
  [[nodiscard]] bool named_by(JobId id, const Job& job) const {
    const auto [first, last] = selectors_.equal_range(id);
    return std::any_of(first, last, [&](const auto& entry) { return selects(*entry.second, job); });
  }

  JobFilter filter_;
  Span window_;
  std::vector<JobState> states_;
  std::multimap<JobId, const JobSelector*> selectors_;
};

#define ALLOT_CANDIDATES_WHERE                                                   \
  "SELECT submission, task, id, attempt, iif(task = ?1, record, NULL) FROM jobs" \
  " WHERE ended >= ?2 AND submitted <= ?3 AND (?4 OR NOT EXISTS"                 \
  " (SELECT 1 FROM jobs AS later WHERE later.id = jobs.id AND later.attempt > jobs.attempt)) AND "

std::vector<Candidate> list_candidates(Sql& sql, const HistoryQuery& query) {
  std::vector<Candidate> found;
  const Span window = window_of(query);
  const auto collect = [&](const char* text, const auto&... values) {
    for (Rows rows = sql.query(text, kSeveralTasks, window.from, window.to, query.every_attempt, values...);
         rows.next();) {
      const std::string_view record = rows.bytes(4);
      found.push_back({rows.number<JobId>(0),
                       rows.number(1),
                       {rows.number<JobId>(2), rows.number<std::uint32_t>(3)},
                       record.empty() ? nullptr : std::make_shared<const std::string>(record)});
    }
  };
  constexpr const char* kOfTasks = ALLOT_CANDIDATES_WHERE "submission = ?5 AND task BETWEEN ?6 AND ?7";
  for (const auto& [id, tasks] : query.filter.jobs) {
    if (!tasks) {
      collect(ALLOT_CANDIDATES_WHERE "id = ?5 AND submission <> ?5", id);
      collect(kOfTasks, id, 0, kSeveralTasks);
    } else if (!tasks->empty()) {
      collect(kOfTasks, id, tasks->front(), tasks->back());
      collect(kOfTasks, id, kSeveralTasks, kSeveralTasks);
    }
  }
  if (!query.filter.jobs.empty()) return found;
  if (query.latest) {
    for (const UserId user : query.filter.users)
      collect(ALLOT_CANDIDATES_WHERE "user = ?5 AND ended < ?6 ORDER BY ended DESC LIMIT ?7", user, kNotEnded,
              *query.latest);
    if (query.filter.users.empty())
      collect(ALLOT_CANDIDATES_WHERE "ended < ?5 ORDER BY ended DESC LIMIT ?6", kNotEnded, *query.latest);
    return found;
  }
  for (const UserId user : query.filter.users) collect(ALLOT_CANDIDATES_WHERE "user = ?5", user);
  if (query.filter.users.empty()) collect(ALLOT_CANDIDATES_WHERE "TRUE");
  return found;
}

// A query that repeats a job or a user must not cost that much more.
HistoryQuery without_repeats(HistoryQuery query) {
  auto& users = query.filter.users;
  std::sort(users.begin(), users.end());
  users.erase(std::unique(users.begin(), users.end()), users.end());
  auto& jobs = query.filter.jobs;
  std::stable_sort(jobs.begin(), jobs.end(), [](const auto& a, const auto& b) {
    return std::pair{a.job, a.tasks.has_value()} < std::pair{b.job, b.tasks.has_value()};
  });
  const auto covers = [](const auto& a, const auto& b) {
    return a.job == b.job && (!a.tasks || a.tasks == b.tasks);
  };
  jobs.erase(std::unique(jobs.begin(), jobs.end(), covers), jobs.end());
  return query;
}

Job read_job(Sql& sql, JobDecoder& decoder, const Candidate& candidate) {
  if (candidate.record) return decoder.decode_job(candidate.submission, *candidate.record);
  Rows rows = sql.query("SELECT record FROM jobs WHERE id = ? AND attempt = ?", candidate.run.job,
                        candidate.run.attempt);
  if (!rows.next()) throw SQLite::Exception("a job's row has vanished");
  return decoder.decode_job(candidate.submission, rows.bytes(0));
}

HistoryRow with_details(Sql& sql, const HistoryQuery& query, Job job) {
  HistoryRow row{std::move(job)};
  if (!row.job.run) return row;
  const RunId run = row.job.run_id();
  if (query.with_steps) row.steps = read_steps(sql, run);
  if (!row.steps.empty() && row.steps.back().id == StepId::batch) {
    std::rotate(row.steps.begin(), row.steps.end() - 1, row.steps.end());
  }
  if (!query.with_samples) return row;
  for (Rows rows =
           sql.query("SELECT record FROM samples WHERE job = ? AND attempt = ?", run.job, run.attempt);
       rows.next();) {
    row.samples.push_back(decode<NodeSamples>(rows.bytes(0)));
  }
  return row;
}

}  // namespace

Result<std::unique_ptr<History>> History::open(const std::string& path) {
  return guarded([&] {
    return std::unique_ptr<History>{new History{std::make_unique<Sql>(path, SQLite::OPEN_READONLY)}};
  });
}

History::History(std::unique_ptr<Sql> sql) : sql_(std::move(sql)) {}
History::~History() = default;

Result<std::vector<Candidate>> History::candidates(const HistoryQuery& query) {
  auto found = guarded([&] {
    const SQLite::Transaction snapshot{sql_->database()};
    return list_candidates(*sql_, without_repeats(query));
  });
  ALLOT_TRY(found);
  const auto order = [](const Candidate& c) { return std::tie(c.submission, c.task, c.run); };
  std::sort(found->begin(), found->end(), [&](const auto& a, const auto& b) { return order(a) < order(b); });
  const auto same = [](const Candidate& a, const Candidate& b) { return a.run == b.run; };
  found->erase(std::unique(found->begin(), found->end(), same), found->end());
  return found;
}

Result<std::vector<HistoryRow>> History::read(const HistoryQuery& query, std::span<const Candidate> some) {
  return guarded([&] {
    const SQLite::Transaction snapshot{sql_->database()};
    const Sieve sieve{query};
    JobDecoder decoder{*sql_};
    std::vector<HistoryRow> rows;
    for (const Candidate& candidate : some) {
      Job job = read_job(*sql_, decoder, candidate);
      if (sieve.keeps(job)) rows.push_back(with_details(*sql_, query, std::move(job)));
    }
    return rows;
  });
}

Result<std::vector<Association>> History::associations() {
  return guarded([&] {
    std::vector<Association> found;
    for (Rows rows = sql_->query("SELECT user, account FROM associations"); rows.next();) {
      found.push_back({rows.number<UserId>(0), std::string{rows.bytes(1)}});
    }
    return found;
  });
}

Result<std::vector<PolicyChange>> History::policy_changes(Window window) {
  return guarded([&] {
    std::vector<PolicyChange> found;
    Rows rows = sql_->query(
        "SELECT record FROM policy_changes WHERE time BETWEEN ? AND ? ORDER BY time DESC, rowid DESC LIMIT ?",
        window.start, window.end, limits::kPolicyChangesShown);
    while (rows.next()) found.push_back(decode<PolicyChange>(rows.bytes(0)));
    std::reverse(found.begin(), found.end());
    return found;
  });
}

Result<std::optional<OwnedPayload>> History::payload(JobId job) {
  return guarded([&]() -> std::optional<OwnedPayload> {
    Rows rows = sql_->query("SELECT user, submission FROM jobs WHERE id = ?", job);
    if (!rows.next()) return std::nullopt;
    auto payload = read_payload(*sql_, rows.number<JobId>(1));
    if (!payload) return std::nullopt;
    return OwnedPayload{rows.number<UserId>(0), std::move(*payload)};
  });
}

}  // namespace allot::store
