// One round of removing old jobs from the store, in slices that are each one short transaction.
//
// A submission goes whole, with its jobs, steps, samples and token, once all its jobs ended long enough ago.
// Then go the events and the blobs that nothing refers to. The freed pages are used again, so the file stops
// growing. A round may be dropped between slices, and the next one does what is left.
//
// It uses the store's own connection, between commits.
#pragma once

#include <bitset>

#include "store/store.h"

namespace allot::store {

class Pruner {
 public:
  // Whether a submission must stay however old it is.
  using InUse = std::function<bool(JobId submission)>;

  // A clock that has jumped ahead must not cost the history. So one that is over a day past the last round's
  // is believed only gradually, at ten times `since_last_round`, which is by a clock that cannot be set.
  [[nodiscard]] static Result<Pruner> begin(Store& store, Seconds keep, Instant now, Millis since_last_round);
  // The next round will believe the clock outright.
  [[nodiscard]] static Result<> forget_time(Store& store);

  // How far the clock is ahead of what is believed.
  [[nodiscard]] Millis doubt() const { return doubt_; }
  [[nodiscard]] bool is_done() const { return phase_ == Phase::done; }

  // After a failure the round must be dropped.
  [[nodiscard]] Result<> slice(const InUse& in_use);

 private:
  enum class Phase : std::uint8_t { choosing, examining, removing, events, blobs, done };
  static constexpr std::uint64_t kBlobsPerPage = 4096;

  Pruner(Store& store, Window kept, Millis doubt) : store_(&store), kept_(kept), doubt_(doubt) {}

  [[nodiscard]] Sql& sql() const { return *store_->sql_; }
  // Rows are in order of time but for a clock's jumps, so one of these ends a search.
  [[nodiscard]] bool is_recent(Instant time) const { return time >= kept_.start && time <= kept_.end; }

  // Each of these does a little, and gives the next phase.
  [[nodiscard]] Phase step(const InUse& in_use);
  [[nodiscard]] Phase choose_submission();
  [[nodiscard]] Phase examine_jobs();
  [[nodiscard]] Phase remove_job();
  [[nodiscard]] Phase remove_event();
  [[nodiscard]] Phase remove_blob();
  // Whether there were submissions whose blobs had not been noted.
  [[nodiscard]] bool note_used_blobs();

  Store* store_;
  Window kept_;
  Millis doubt_;
  Phase phase_ = Phase::choosing;
  std::int64_t budget_ = 0;  // rows that this slice may still touch
  bool has_removed_jobs_ = false;

  // How far each search has got.
  JobId submission_{};
  std::int64_t task_ = 0;
  std::int64_t event_ = 0;
  JobId noted_{};
  std::uint64_t blob_ = 0;
  std::map<std::uint64_t, std::bitset<kBlobsPerPage>> used_blobs_;
};

}  // namespace allot::store
