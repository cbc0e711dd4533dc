// The model's structs as the bytes of a `record` column, and back. A damaged record throws, as sql.h does.
#pragma once

#include "model/journal.h"
#include "store/sql.h"

namespace allot::store {

// These exist for the types that records.cpp lists.
template <class T>
[[nodiscard]] std::string encode(const T& value);
template <class T>
[[nodiscard]] T decode(std::string_view bytes);

// A job's record leaves out its submission, which has a row of its own, unless the job has an edited one.
[[nodiscard]] std::string encode_job(const Job& job);

// Puts jobs and their submissions together again. Consecutive jobs of one submission share it.
class JobDecoder {
 public:
  explicit JobDecoder(Sql& sql) : sql_(sql) {}

  [[nodiscard]] Job decode_job(JobId submission, std::string_view record);

 private:
  Sql& sql_;
  std::shared_ptr<const Submission> last_;
};

// In order of id, so the batch script comes last.
[[nodiscard]] std::vector<Step> read_steps(Sql& sql, RunId run);
// Nothing if there is no such submission.
[[nodiscard]] std::optional<Payload> read_payload(Sql& sql, JobId submission);

}  // namespace allot::store
