// The model's structs as the bytes of a `record` column, and back.
//
// A record that cannot be decoded is logged, and costs no more than what it stood for.
#pragma once

#include "model/journal.h"
#include "store/damage.h"

namespace allot::store {

// These exist for the types that records.cpp lists.
template <class T>
[[nodiscard]] std::string encode(const T& value);
template <class T>
[[nodiscard]] std::optional<T> decode(std::string_view bytes);

// For the records that can be done without. `what` is one of them, as in "a step".
template <class T>
void decode_into(std::vector<T>& found, std::string_view bytes, std::string_view what) {
  if (auto value = decode<T>(bytes)) return found.push_back(std::move(*value));
  log_damage(what, "it is left out");
}

// A job's record leaves out its submission, which has a row of its own, unless the job has an edited one.
[[nodiscard]] std::string encode_job(const Job& job);

#define ALLOT_JOB_COLUMNS "submission, id, attempt, record"

// Puts jobs and their submissions together again. Consecutive jobs of one submission share it. In place of a
// damaged job it gives a stand-in.
class JobDecoder {
 public:
  explicit JobDecoder(Sql& sql) : sql_(sql) {}

  // The row has ALLOT_JOB_COLUMNS.
  [[nodiscard]] Job decode_job(const Rows& row) {
    return decode_job(row.number<JobId>(0), {row.number<JobId>(1), row.number<std::uint32_t>(2)},
                      row.bytes(3));
  }
  [[nodiscard]] Job decode_job(JobId submission, RunId run, std::string_view record);

  // Those given so far for jobs that the store has as unfinished.
  [[nodiscard]] const std::vector<Job>& unsaved_stand_ins() const { return unsaved_stand_ins_; }

 private:
  // Null if it is damaged.
  [[nodiscard]] std::shared_ptr<const Submission> submission_of(JobId id);

  Sql& sql_;
  std::vector<Job> unsaved_stand_ins_;
  std::shared_ptr<const Submission> last_;
};

// In order of id, so the batch script comes last.
[[nodiscard]] std::vector<Step> read_steps(Sql& sql, RunId run);
// Nothing if there is no such submission. Throws if it is damaged.
[[nodiscard]] std::optional<Payload> read_payload(Sql& sql, JobId submission);

}  // namespace allot::store
