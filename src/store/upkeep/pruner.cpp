#include "store/upkeep/pruner.h"

#include "store/schema.h"
#include "store/upkeep/counters.h"

namespace allot::store {
namespace {

constexpr std::int64_t kRowsPerSlice = 500;
// What else counts as one row: reading so many in order, or freeing so much.
constexpr std::int64_t kReadsPerRow = 8;
constexpr std::int64_t kBytesPerRow = 4096;

constexpr std::chrono::days kBelievedOutright{1};
constexpr int kCatchUpRate = 10;
// An idle cluster's store is not written more often than this.
constexpr std::chrono::hours kWorthSaving{1};

Instant believed_time(Sql& sql, Instant before, Seconds keep, Instant now, Millis since_last_round) {
  // Until the first job that is still kept has ended, nothing is at stake.
  const auto first = sql.number<Millis>("SELECT ended FROM jobs WHERE ended >= ? ORDER BY ended LIMIT 1",
                                        Instant{before - keep});
  const Instant safe = std::max(before, first ? Instant{*first} : now);
  if (safe >= now - kBelievedOutright) return now;
  return std::min(now, safe + since_last_round * kCatchUpRate);
}

}  // namespace

Result<Pruner> Pruner::begin(Store& store, Seconds keep, Instant now, Millis since_last_round) {
  return guarded([&] {
    Sql& sql = *store.sql_;
    const auto saved = counter(sql, Counter::believed_time);
    const Instant before = saved ? Instant{Millis{*saved}} : now;
    const Instant believed = believed_time(sql, before, keep, now, since_last_round);
    if (!saved || believed < now || std::chrono::abs(believed - before) > kWorthSaving)
      set_counter(sql, Counter::believed_time, believed.time_since_epoch().count());
    return Pruner{store, {believed - keep, now}, now - believed};
  });
}

Result<> Pruner::forget_time(Store& store) {
  return guarded([&] {
    if (counter(*store.sql_, Counter::believed_time)) clear_counter(*store.sql_, Counter::believed_time);
  });
}

Result<> Pruner::slice(const InUse& in_use) {
  return guarded([&] {
    SQLite::Transaction transaction{sql().database()};
    has_removed_jobs_ = false;
    for (budget_ = kRowsPerSlice; budget_ > 0 && !is_done(); --budget_) phase_ = step(in_use);
    if (has_removed_jobs_) set_counter(sql(), Counter::next_id, number(store_->extent_.next_id));
    transaction.commit();
  });
}

Pruner::Phase Pruner::step(const InUse& in_use) {
  switch (phase_) {
    case Phase::choosing: return choose_submission();
    case Phase::examining: return examine_jobs();
    case Phase::removing: return in_use(submission_) ? Phase::choosing : remove_job();
    case Phase::events: return remove_event();
    case Phase::blobs: return remove_blob();
    case Phase::done: break;
  }
  return Phase::done;
}

Pruner::Phase Pruner::choose_submission() {
  const auto next =
      sql().number<JobId>("SELECT id FROM submissions WHERE id > ? ORDER BY id LIMIT 1", submission_);
  if (!next) return Phase::events;
  submission_ = *next;
  task_ = kSeveralTasks;
  return Phase::examining;
}

// From an array's last task, which is the likeliest to be too young.
Pruner::Phase Pruner::examine_jobs() {
  Rows rows = sql().query(
      "SELECT task, submitted, ended FROM jobs INDEXED BY jobs_by_submission"
      " WHERE submission = ? AND task <= ? ORDER BY task DESC",
      submission_, task_);
  for (; rows.next(); --budget_) {
    if (is_recent(Instant{rows.number<Millis>(1)})) return Phase::events;
    if (Instant{rows.number<Millis>(2)} >= kept_.start) return Phase::choosing;
    const bool is_next_task = std::exchange(task_, rows.number(0)) != rows.number(0);
    if (is_next_task && budget_ <= 0) return Phase::examining;
  }
  return Phase::removing;
}

// The row with an array's own id goes first, so that no dependency is judged by a part of the array.
Pruner::Phase Pruner::remove_job() {
  const auto job = sql().number<JobId>(
      "SELECT id FROM jobs WHERE id = ?1 UNION ALL SELECT id FROM jobs WHERE submission = ?1 LIMIT 1",
      submission_);
  if (!job) {
    sql().run("DELETE FROM submissions WHERE id = ?", submission_);
    set_counter(sql(), Counter::stray_blobs, 1);
    return Phase::choosing;
  }
  for (const char* some_details :
       {"DELETE FROM steps WHERE (job, attempt, step) IN (SELECT job, attempt, step FROM steps WHERE job = ? "
        "LIMIT ?)",
        "DELETE FROM samples WHERE rowid IN (SELECT rowid FROM samples WHERE job = ? LIMIT ?)"}) {
    sql().run(some_details, *job, budget_);
    budget_ -= sql().database().getChanges();
    if (budget_ <= 0) return Phase::removing;
  }
  sql().run("DELETE FROM jobs WHERE id = ?", *job);
  has_removed_jobs_ = true;
  return Phase::removing;
}

// The newest stays, so that no event's number is used again.
Pruner::Phase Pruner::remove_event() {
  Rows row = sql().query("SELECT id, time FROM events WHERE id > ? AND id < ? ORDER BY id LIMIT 1", event_,
                         store_->extent_.last_event);
  if (!row.next() || is_recent(Instant{row.number<Millis>(1)}))
    return counter(sql(), Counter::stray_blobs) ? Phase::blobs : Phase::done;
  event_ = row.number(0);
  sql().run("DELETE FROM events WHERE id = ? AND NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = events.job)",
            event_);
  return Phase::events;
}

// An index by blob would make this quick, and every submission slower.
bool Pruner::note_used_blobs() {
  const JobId before = noted_;
  Rows rows = sql().query("SELECT id, script, context FROM submissions WHERE id > ? ORDER BY id LIMIT ?",
                          noted_, kReadsPerRow);
  while (rows.next()) {
    noted_ = rows.number<JobId>(0);
    for (const int column : {1, 2}) {
      const auto blob = rows.number<std::uint64_t>(column);
      used_blobs_[blob / kBlobsPerPage].set(blob % kBlobsPerPage);
    }
  }
  return noted_ != before;
}

Pruner::Phase Pruner::remove_blob() {
  // Also those that have arrived since the last slice, which may share an old blob.
  if (note_used_blobs()) return Phase::blobs;
  Rows row = sql().query("SELECT id, length(bytes) FROM blobs WHERE id > ? ORDER BY id LIMIT 1", blob_);
  if (!row.next()) {
    clear_counter(sql(), Counter::stray_blobs);
    return Phase::done;
  }
  blob_ = row.number<std::uint64_t>(0);
  if (used_blobs_[blob_ / kBlobsPerPage].test(blob_ % kBlobsPerPage)) return Phase::blobs;
  budget_ -= row.number(1) / kBytesPerRow;
  sql().run("DELETE FROM blobs WHERE id = ?", blob_);
  return Phase::blobs;
}

}  // namespace allot::store
