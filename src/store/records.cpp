#include "store/records.h"

#include "base/codec.h"
#include "model/hosts/rules.h"

namespace allot::store {

template <class T>
std::string encode(const T& value) {
  return codec::encode(value);
}

template <class T>
std::optional<T> decode(std::string_view bytes) {
  auto value = codec::decode<T>(bytes);
  if (!value) return std::nullopt;
  return std::move(*value);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define ALLOT_STORED(Type)                  \
  template std::string encode(const Type&); \
  template std::optional<Type> decode(std::string_view)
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

std::shared_ptr<const Submission> JobDecoder::submission_of(JobId id) {
  if (last_ && last_->id == id) return last_;
  Rows rows = sql_.query("SELECT record FROM submissions WHERE id = ?", id);
  auto submission = rows.next() ? decode<Submission>(rows.bytes(0)) : std::nullopt;
  if (!submission || submission->id != id) return nullptr;
  last_ = std::make_shared<const Submission>(std::move(*submission));
  return last_;
}

Job JobDecoder::decode_job(JobId submission, RunId run, std::string_view record) {
  auto job = decode<Job>(record);
  if (job && !is_coherent(*job, submission, run)) job.reset();
  if (job && !job->submission) job->submission = submission_of(submission);
  if (job && job->submission) return std::move(*job);
  StandIn made = stand_in(sql_, run, std::move(job), submission_of(submission).get());
  if (made.ends_the_job) unsaved_stand_ins_.push_back(made.job);
  return std::move(made.job);
}

std::vector<Step> read_steps(Sql& sql, RunId run) {
  std::vector<Step> steps;
  Rows rows =
      sql.query("SELECT record FROM steps WHERE job = ? AND attempt = ? ORDER BY step", run.job, run.attempt);
  while (rows.next()) decode_into(steps, rows.bytes(0), "a step");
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
  auto context = decode<ProcessContext>(rows.bytes(2));
  if (!payload || !context) throw SQLite::Exception("its record in the store is damaged; submit it again");
  payload->script = rows.bytes(1);
  payload->context = std::move(*context);
  return payload;
}

}  // namespace allot::store
