#include "store/records.h"

#include "base/codec.h"
#include "model/hosts/rules.h"

namespace allot::store {

template <class T>
std::string encode(const T& value) {
  return codec::encode(value);
}

template <class T>
T decode(std::string_view bytes) {
  auto value = codec::decode<T>(bytes);
  if (!value) throw SQLite::Exception("a record is damaged");
  return std::move(*value);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define ALLOT_STORED(Type)                  \
  template std::string encode(const Type&); \
  template Type decode(std::string_view)
// NOLINTEND(bugprone-macro-parentheses)

ALLOT_STORED(Submission);
ALLOT_STORED(Payload);
ALLOT_STORED(ProcessContext);
ALLOT_STORED(Step);
ALLOT_STORED(NodeSamples);
ALLOT_STORED(NodeStatus);
ALLOT_STORED(ClaimedHardware);
ALLOT_STORED(SiteSource);
ALLOT_STORED(PolicyChange);
ALLOT_STORED(Person);
ALLOT_STORED(Consumption);
ALLOT_STORED(ForecastRecord);

std::string encode_job(const Job& job) {
  if (job.submission->edited) return encode(job);
  Job bare = job;
  bare.submission.reset();
  return encode(bare);
}

Job JobDecoder::decode_job(JobId submission, std::string_view record) {
  Job job = decode<Job>(record);
  if (job.submission) return job;
  if (!last_ || last_->id != submission) {
    Rows rows = sql_.query("SELECT record FROM submissions WHERE id = ?", submission);
    if (!rows.next()) throw SQLite::Exception("a job's submission is missing");
    last_ = std::make_shared<const Submission>(decode<Submission>(rows.bytes(0)));
  }
  job.submission = last_;
  return job;
}

std::vector<Step> read_steps(Sql& sql, RunId run) {
  std::vector<Step> steps;
  Rows rows =
      sql.query("SELECT record FROM steps WHERE job = ? AND attempt = ? ORDER BY step", run.job, run.attempt);
  while (rows.next()) steps.push_back(decode<Step>(rows.bytes(0)));
  return steps;
}

std::optional<Payload> read_payload(Sql& sql, JobId submission) {
  Rows rows = sql.query(
      "SELECT s.arguments, script.bytes, context.bytes FROM submissions AS s"
      " JOIN blobs AS script ON script.id = s.script JOIN blobs AS context ON context.id = s.context"
      " WHERE s.id = ?",
      submission);
  if (!rows.next()) return std::nullopt;
  auto payload = decode<Payload>(rows.bytes(0));
  payload.script = rows.bytes(1);
  payload.context = decode<ProcessContext>(rows.bytes(2));
  return payload;
}

}  // namespace allot::store
