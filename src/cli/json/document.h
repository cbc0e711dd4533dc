// One answer in Slurm's JSON: a list of records, and what is said about it.
#pragma once

#include <string>

#include "base/time.h"
#include "cli/json/option.h"
#include "cli/json/writer.h"

namespace allot::cli::json {

enum class Subject : std::uint8_t {
  queued_jobs,
  job_states,  // squeue --only-job-state
  accounted_jobs,
  steps,
  nodes,
  node_groups,  // sinfo
  partitions,
  reservations,
  licences,
};

// Prints its records as they are added. End it with finish() or abandon(). `request` must outlive it.
class Document {
 public:
  Document(const Request& request, Subject subject, std::string cluster);

  // `fill` gets a Writer, and writes the record's members.
  void add(const std::invocable<Writer&> auto& fill) {
    has_records_ = true;
    out_.object({}, [&] { fill(out_); });
  }

  void finish() { end({}); }
  // For a listing that broke off. One with no record prints nothing; any other ends as valid JSON, with
  // `error` under "errors".
  void abandon(std::string_view error) {
    if (has_records_) end(error);
  }

 private:
  void end(std::string_view error);
  void write_meta();

  const Request* request_;
  Subject subject_;
  std::string cluster_;
  Writer out_;
  bool has_records_ = false;
};

}  // namespace allot::cli::json
