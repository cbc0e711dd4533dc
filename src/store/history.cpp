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
  const auto end_of_second = [](Instant time) {
    return std::chrono::floor<Seconds>(std::max(time, Instant{-kLongestDuration})) + Millis{999};
  };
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

#define ALLOT_CANDIDATES(index)                                                                \
  "SELECT submission, task, id, attempt, iif(task = ?1, record, NULL), ended FROM jobs " index \
  " WHERE ended BETWEEN ?2 AND ?3 AND submitted <= ?4 AND (?5 OR NOT EXISTS"                   \
  " (SELECT 1 FROM jobs AS later WHERE later.id = jobs.id AND later.attempt > jobs.attempt)) AND "

// Lists the rows that may answer a query. Its work does not grow with the history outside the query's window.
class Search {
 public:
  Search(Sql& sql, const HistoryQuery& query) : sql_(sql), query_(query), window_(window_of(query)) {}

  [[nodiscard]] std::vector<Candidate> run() && {
    for (const JobSelector& selector : query_.filter.jobs) add_named(selector);
    if (!query_.filter.jobs.empty()) return std::move(found_);
    for (const UserId user : query_.filter.users) add_window(user);
    if (query_.filter.users.empty()) add_window(std::nullopt);
    return std::move(found_);
  }

 private:
  template <class... Values>
  void add(const char* text, Span ended, const Values&... values) {
    Rows rows = sql_.query(text, kSeveralTasks, std::max(ended.from, window_.from), ended.to, window_.to,
                           query_.every_attempt, values...);
    while (rows.next()) {
      const std::string_view record = rows.bytes(4);
      found_.push_back({rows.number<JobId>(0),
                        rows.number(1),
                        {rows.number<JobId>(2), rows.number<std::uint32_t>(3)},
                        record.empty() ? nullptr : std::make_shared<const std::string>(record),
                        Instant{rows.number<Millis>(5)}});
    }
  }

  void add_named(const JobSelector& selector) {
    constexpr const char* kOfTasks =
        ALLOT_CANDIDATES("INDEXED BY jobs_by_submission") "submission = ?6 AND task BETWEEN ?7 AND ?8";
    constexpr Span kAlways{Instant::min(), kNotEnded};
    const auto& [id, tasks] = selector;
    if (!tasks) {
      add(ALLOT_CANDIDATES("") "id = ?6 AND submission <> ?6", kAlways, id);
      add(kOfTasks, kAlways, id, 0, kSeveralTasks);
    } else if (!tasks->empty()) {
      add(kOfTasks, kAlways, id, tasks->front(), tasks->back());
      add(kOfTasks, kAlways, id, kSeveralTasks, kSeveralTasks);
    }
  }

  void add_ended_in(Span ended, std::optional<UserId> user) {
    constexpr const char* kOfUser =
        ALLOT_CANDIDATES("INDEXED BY jobs_by_user") "user = ?7 ORDER BY ended DESC LIMIT ?6";
    constexpr const char* kOfAll =
        ALLOT_CANDIDATES("INDEXED BY jobs_by_end") "TRUE ORDER BY ended DESC LIMIT ?6";
    const std::int64_t most = query_.latest ? std::int64_t{*query_.latest} : -1;
    user ? add(kOfUser, ended, most, user) : add(kOfAll, ended, most);
  }

  // A job that was there in the window, and ended long after it, has stayed long. The digits of its stay
  // bound its end, so not all that have ended since need a look.
  void add_long_stays(std::optional<UserId> user) {
    Millis bound = kLongStay;
    for (int digits = kLeastStayDigits; digits <= kMostStayDigits; ++digits) {
      bound *= 10;
      add(ALLOT_CANDIDATES("INDEXED BY jobs_by_stay") ALLOT_STAYED_LONG
          " AND length(ended - submitted) = ?6 AND (?7 IS NULL OR user = ?7)",
          {window_.to + kLongStay + Millis{1}, window_.to + bound}, digits, user);
    }
  }

  void add_window(std::optional<UserId> user) {
    const auto before = std::ssize(found_);
    const bool has_end = window_.to < Instant{kNotEnded.time_since_epoch() / 2};
    add_ended_in({window_.from, has_end ? window_.to + kLongStay : kNotEnded - Millis{1}}, user);
    if (has_end) add_long_stays(user);
    if (!query_.latest) return add_ended_in({kNotEnded, kNotEnded}, user);
    std::ranges::stable_sort(found_.begin() + before, found_.end(), std::greater{}, &Candidate::ended);
    found_.resize(std::min<std::size_t>(found_.size(), before + *query_.latest));
  }

  Sql& sql_;
  const HistoryQuery& query_;
  Span window_;
  std::vector<Candidate> found_;
};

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

// Nothing if it has been pruned since it was listed.
std::optional<Job> read_job(Sql& sql, JobDecoder& decoder, const Candidate& candidate) {
  Rows rows = sql.query("SELECT record FROM jobs WHERE id = ? AND attempt = ?", candidate.run.job,
                        candidate.run.attempt);
  if (!rows.next()) return std::nullopt;
  return decoder.decode_job(candidate.submission, candidate.run,
                            candidate.record ? std::string_view{*candidate.record} : rows.bytes(0));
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
    decode_into(row.samples, rows.bytes(0), "a run's samples");
  }
  return row;
}

}  // namespace

Result<std::unique_ptr<History>> History::open(const std::string& path) {
  return guarded([&] {
    auto sql = std::make_unique<Sql>(path, SQLite::OPEN_READONLY);
    // Any commit empties a reader's cache, so it need only hold the upper pages of the trees.
    sql->database().exec("PRAGMA cache_size = -256");
    return std::unique_ptr<History>{new History{std::move(sql)}};
  });
}

History::History(std::unique_ptr<Sql> sql) : sql_(std::move(sql)) {}
History::~History() = default;

Result<std::vector<Candidate>> History::candidates(const HistoryQuery& query) {
  auto found = guarded([&] {
    const SQLite::Transaction snapshot{sql_->database()};
    return Search{*sql_, without_repeats(query)}.run();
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
      auto job = read_job(*sql_, decoder, candidate);
      if (job && sieve.keeps(*job)) rows.push_back(with_details(*sql_, query, std::move(*job)));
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
    while (rows.next()) decode_into(found, rows.bytes(0), "a change of policy");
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
